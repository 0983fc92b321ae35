/* The default dialect has C23's words, as long as the program has no use of its own for them. */
// flags: newer_words.own.c
// out: 1 0 1 1 12
int printf(const char *, ...), own_meanings(void);

static_assert(sizeof(bool) == 1);

static bool is_null(const void *pointer) { return pointer == nullptr; }

int main(void) {
    static_assert(0b11 == 3, "binary");
    bool yes = 256, *no = &(bool){false};
    typeof(yes) also = (bool)0.5 == true;
    printf("%d %d %d %d %d\n", yes, *no, also, is_null(nullptr), own_meanings());
}
