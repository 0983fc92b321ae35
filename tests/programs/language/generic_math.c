/* tgmath.h, and records with a long double that is never computed with. */
// out: 4 8 8 8 4
// out: 1.5 8 6 0.75
// out: 0 0 7
#include <stdio.h>
#include <tgmath.h>

struct aligned_cell {
    union { long double widest; long number; } value;
    int tag;
};

int main(void) {
    volatile float f = 2.25f;
    int exponent;
    printf("%zu %zu %zu %zu %zu\n", sizeof sqrt(f), sizeof sqrt(4), sizeof pow(f, 2),
           sizeof fma(f, f, 1.0), sizeof ldexp(f, 2));
    printf("%g %g %g %g\n", sqrt(f), pow(2, 3), fabs(-6), frexp(12.0f, &exponent));

    struct aligned_cell empty = {0}, tagged = {.value.number = 1, .value.widest = 0, 7};
    printf("%ld %ld %d\n", empty.value.number, tagged.value.number, tagged.tag);
}
