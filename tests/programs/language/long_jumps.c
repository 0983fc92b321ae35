/* Locals that were not changed, and volatile ones, survive longjmp(). */
#include "show.h"
#include <setjmp.h>

static jmp_buf back;

static long descend(int n, long a, long b) {
    if (n == 0)
        longjmp(back, a % 5 + 1);
    return descend(n - 1, b, a + b) + a;
}

int main(void) {
    long a = OPAQUE(long, 3), b = a * 7, c = b * b;
    double d = c / 2.0;
    volatile int visits = 0;
    int code = setjmp(back);
    SHOW(code), SHOW(a + b + c), SHOW_FLOAT(d);
    if (++visits < 3) {
        long x = a * visits, y = x * b, z = y + c;
        SHOW(descend(9, x, y) + z);
    }
}
