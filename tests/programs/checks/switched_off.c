/* Checks are turned off one by one, for the file and for a function; the others stay. */
#include "cases.h"
// flags: -fwrapv -fno-checks=parameter-bounds,trailing-bounds
// out: -2147483648 -2147483648 0 -2147483648
// out: 4 4 4

struct name { int length; int text[2]; };

static int old_style(int a[1]) { return a[3]; }

__attribute__((no_checks("bounds"))) static int flat(int (*m)[2], int i, int divisor) {
    return m[0][i] / divisor; // trap division: division by zero
}

int main(int argc, char **argv) {
    int most = OPAQUE(int, 2147483647), least = most + 1, minus = OPAQUE(int, -1), a[4] = {1, 2, 3, 4};
    printf("%d %d %d %d\n", least, least / minus, least % minus, -least);
    printf("%d %d %d\n", old_style(a), ((struct name *)a)->text[1 - minus], flat((void *)a, 3, 1));
    CASE(division) return flat((void *)a, 0, 0);
    CASE(bounds) return a[minus]; // trap bounds: index -1 out of bounds for length 4
}
