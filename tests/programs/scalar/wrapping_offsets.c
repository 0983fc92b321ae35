/* An offset in unsigned arithmetic may wrap, and then names the same bytes as a small one. */
// out: 0 0 0 0
int printf(const char *, ...);

static unsigned cells[64];

#define CELL(index) (*(unsigned *)((char *)cells + (index) * sizeof *cells))
#define MINUS_ONE (-sizeof *cells / sizeof *cells)

__attribute__((noinline)) static void by_constant(unsigned long unused) {
    for (unsigned long i = 1; i < 64; i++)
        CELL(i) = CELL(i + MINUS_ONE) + 1;
}

__attribute__((noinline)) static void by_variable(unsigned long back) {
    for (unsigned long i = 1; i < 64; i++)
        CELL(i) = CELL(i + back) + 1;
}

__attribute__((noinline)) static void by_stride(unsigned long back) {
    for (unsigned long i = 1; i < 64; i++)
        CELL(i) = CELL(i * (MINUS_ONE + 2) + back) + 1;
}

__attribute__((noinline)) static void by_copy(unsigned long back) {
    for (unsigned long i = 0; i < 63; i++)
        CELL(i + MINUS_ONE + 2) = CELL(i);
    for (unsigned i = 0; i < 64; i++)
        cells[i] += i;
}

static int mistakes(void (*fill)(unsigned long)) {
    volatile unsigned long back = MINUS_ONE;
    int count = 0;
    for (unsigned i = 0; i < 64; i++)
        cells[i] = 7 * i;
    fill(back);
    for (unsigned i = 0; i < 64; i++)
        count += cells[i] != i;
    return count;
}

int main(void) {
    printf("%d %d %d %d\n", mistakes(by_constant), mistakes(by_variable), mistakes(by_stride),
           mistakes(by_copy));
}
