// Loops that go wrong if a value is read before the store that sets it, or if a count wraps.
// out: stale pointer 3000, stale divisor 1000, stale in lanes 1000, no rounds 0, rare ways 100 101
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
enum { N = 1000 };

int first[4096], second[4096], third[4096];

KERNEL int stale_pointer(int **table, int **head, int *values, int n) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++) {
        table[i] = values + i;
        sum += **head;
    }
    return sum;
}

KERNEL void stale_divisor(int n, int k) {
    for (int i = 0; i < n; i++) {
        first[i] = second[i] + 1u;
        third[i] = second[i] ^ (1000 / first[k]);
    }
}

KERNEL int stale_in_lanes(long *table, long *head, long address, int n) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++) {
        table[i] = address;
        sum += *(int *)*head;
    }
    return sum;
}

KERNEL long no_rounds(long n, int *out) {
    long rounds = 0;
    for (long i = 5; i < n; i++, rounds++)
        out[i] = i < n - 1 ? out[i + 1] : 2;
    return rounds;
}

// Neither way of the inner test is one that a vector round takes.
KERNEL void rare_ways(const int *restrict in, int *restrict out, int n, int m) {
    for (int i = 0; i < n; i++) {
        unsigned x = in[i], y = x * 3 + 100;
        if (x & 1) {
            y = 101;
            if (__builtin_expect(m > 0, 0)) {
                int j = 0;
                do y = y * 5 + x;
                while (++j < m);
            }
        }
        out[i] = y;
    }
}

KERNEL int partly_checked_sum(const int *checked, const unsigned *wrapping, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        sum = sum + wrapping[i];
        sum += checked[i]; // trap sum: signed integer overflow: -2141192193 + -2145386495 cannot be represented in type 'int'
    }
    return sum;
}

KERNEL void no_limit(long limit, int length, int out[length]) {
    long k = 0;
    for (long i = 0; i < limit; i += 3, k++)
        out[k] = 1; // trap limit: index 1000 out of bounds for length 1000
}

int main(int argc, char **argv) {
    volatile int n = N, zero = 0;
    volatile long least = LONG_MIN, most = LONG_MAX;
    if (argc > 1 && !strcmp(argv[1], "sum")) {
        for (int i = 0; i < 8; i++)
            first[i] = 1 << 20;
        second[20] = INT_MAX - (2 << 20);
        first[20] = -second[20];
        return partly_checked_sum(first, (unsigned *)second, n);
    }
    if (argc > 1)
        no_limit(most, n, first);

    static int *pointers[N];
    static long addresses[N];
    int values[N] = {3};
    printf("stale pointer %d, ", stale_pointer(pointers, pointers + zero, values, n));
    stale_divisor(n, zero);
    printf("stale divisor %d, ", third[5]);
    printf("stale in lanes %d, ", stale_in_lanes(addresses, addresses + zero, (long)first, n));
    printf("no rounds %ld, ", no_rounds(least, first));
    for (int i = 0; i < N; i++)
        first[i] = i;
    rare_ways(first, second, n, zero);
    printf("rare ways %d %d\n", second[0], second[1]);
}
