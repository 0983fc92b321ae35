// A program may have functions of its own that are named like those of the library.
// gcc: own_library_names.other.c
// out: 1 1 1
int printf(const char *, ...);
unsigned long random(void);
int rand(int low, int high);
int getchar(const int *text);

int main(void) {
    int wide = 0x20ac;
    printf("%d %d %d\n", random() >> 40 != 0, rand(-5, 5) < 0, getchar(&wide) > 255);
}
