// An inline definition may call the external function of its own name, by a label or a built-in.
// out: 12 -1
// out: 34
// out: def 3
int printf(const char *, ...);

#define WRAPPER extern inline __attribute__((gnu_inline))

int real_atoi(const char *) __asm__("atoi");
WRAPPER __attribute__((always_inline)) int atoi(const char *text) {
    return *text ? real_atoi(text) : -1;
}

long real_atol(const char *) __asm__("atol");
WRAPPER long atol(const char *text) { return real_atol(text); }

WRAPPER char *strchr(const char *text, int wanted) { return __builtin_strchr(text, wanted); }

WRAPPER __attribute__((always_inline)) char *strrchr(const char *text, int wanted) {
    return __builtin_strrchr(text, wanted) + 1;
}

const char *volatile texts[] = {"12", "", "34", "abcdef", "1.2.3"};

int main(void) {
    printf("%d %d\n", atoi(texts[0]), atoi(texts[1]));
    printf("%ld\n", atol(texts[2]));
    printf("%s %s\n", strchr(texts[3], 'd'), strrchr(texts[4], '.'));
}
