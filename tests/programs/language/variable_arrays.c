/* Variable-length arrays and alloca(): sizes, strides, and that their memory is given back. */
#include "show.h"
#include <alloca.h>
#include <setjmp.h>
#include <string.h>

enum { MEGABYTE = 1 << 20, ROUNDS = 5000 };

static long trace(int n, int m, long matrix[n][m]) {
    long total = 0, (*row)[m] = matrix;
    for (int i = 0; i < n; i++, row++)
        total += (*row)[i];
    return total * (row - matrix);
}

static int depth(int n) {
    int digits[n + 1];
    digits[n] = n;
    return n ? depth(n - 1) * 2 + digits[n] : 0;
}

static int borrow(int size) {
    volatile char *memory = alloca(size);
    return memory[size - 1] = 1;
}

static int outlasts_array(int n) {
    char *kept;
    {
        volatile char array[n];
        kept = memset(alloca(n), array[0] = 1, n);
    }
    return *(volatile char *)memset(alloca(4 * n), 2, 4 * n) + ((volatile char *)kept)[0];
}

static jmp_buf back;

static void escape(int size) {
    volatile char array[size];
    longjmp(back, array[0] = 1);
}

int main(void) {
    int n = OPAQUE(int, 3), size = OPAQUE(int, MEGABYTE);
    long matrix[n][n + 1];
    typedef short plane[n][2][n];
    n = 99;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            matrix[i][j] = 10 * i + j;
    SHOW(sizeof matrix), SHOW(sizeof matrix[0]), SHOW(sizeof(plane)), SHOW(sizeof(int[n++])), SHOW(n);
    SHOW(trace(3, 4, matrix)), SHOW(depth(10)), SHOW(outlasts_array(n));

    _Alignas(256) char aligned[n];
    char *first = strcpy(alloca(5), "left"), *second = strcpy(alloca(6), "right");
    SHOW((long)aligned % 256), SHOW((long)second % 16), SHOW_TEXT(first), SHOW_TEXT(second);

    volatile int count = 0;
    for (int i = 0; i < ROUNDS; i++) {
        volatile char array[size];
        array[0] = i % 2;
        if (array[0])
            continue;
        count += borrow(size);
    }
    {
    again:;
        volatile char array[size];
        if ((array[0] = ++count < 2 * ROUNDS))
            goto again;
    }
    setjmp(back);
    if (++count < 3 * ROUNDS)
        escape(size);
    SHOW(count), SHOW(matrix[2][3]), SHOW_TEXT(first);
}
