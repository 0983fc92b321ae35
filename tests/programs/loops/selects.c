// Without their branches, these loops still store, load and fail only what the source does.
// out: 3 8 4611686018427387903 73
// out: 1 4 64
// out: yYzZ[[\\]]^^__``aAbB -1 200
// flags: --threshold=if-conversion-miss-cost=300
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static

KERNEL int keep_small(int n, const int from[n], int room, int to[room]) {
    int kept = 0;
    for (int i = 0; i < n; i++)
        if (from[i] < 50)
            to[kept++] = from[i]; // trap full: index 3 out of bounds for length 3
    return kept;
}

KERNEL long triple_odd(int n, const long a[n]) {
    long mixed = 0;
    for (int i = 0; i < n; i++)
        mixed ^= a[i] % 2 ? 3 * a[i] + 1 : a[i] / 2; // trap triple: signed integer overflow: 3 * 9223372036854775807 cannot be represented in type 'long'
    return mixed;
}

KERNEL int sum_present(int n, int *const cells[n]) {
    int total = 0;
    for (int i = 0; i < n; i++)
        if (cells[i])
            total += *cells[i];
    return total;
}

KERNEL int bits_in(unsigned long bits) {
    int count = 0;
    do
        count++;
    while (bits &= bits - 1);
    return count;
}

int main(int argc, char **argv) {
    int from[] = {70, 3, 90, 41, 8, 99, 77, 12}, to[3], *cells[] = {0, from, 0, 0, from + 1};
    long numbers[] = {7, LONG_MAX - 1, 12, 5, LONG_MAX};
    int kept = keep_small(7, from, 3, to);
    printf("%d %d %ld %d\n", kept, to[2], triple_odd(4, numbers), sum_present(5, cells));
    printf("%d %d %d\n", bits_in(0), bits_in(0x8100000000000012), bits_in(-1));
    for (int c = 'Y'; c < 'c'; c++)
        printf("%c%c", tolower(c), toupper(c));
    printf(" %d %d\n", tolower(EOF), toupper(200));
    if (argc > 1 && !strcmp(argv[1], "full"))
        keep_small(8, from, 3, to);
    if (argc > 1 && !strcmp(argv[1], "triple"))
        triple_odd(5, numbers);
}
