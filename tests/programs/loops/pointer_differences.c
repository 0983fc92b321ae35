// An address keeps its own object when other pointers occur in its index or in the loop's counter.
// out: 88573 4 4 7
#include <stdint.h>
#include <stdio.h>

unsigned char first[64], second[64];
static unsigned char hidden[256];

__attribute__((noinline)) static unsigned counted_from_distance(long n) {
    unsigned sum = 0;
    long k = 0;
    for (uintptr_t i = (uintptr_t)first - (uintptr_t)second, end = i + n; i != end; i++, k++) {
        first[k] = sum + 1;
        sum = sum * 3 + first[9];
    }
    return sum;
}

__attribute__((noinline)) static int strided(char *p, char *q, long n) {
    hidden[12] = 0;
    for (long i = 0; i < n; i++) (hidden + (p - q))[i * 3] = i + 1;
    return hidden[12];
}

__attribute__((noinline)) static int dense(char *p, char *q, long n) {
    hidden[6] = 0;
    for (long i = 0; i < n; i++) (hidden + (p - q))[i] = i + 1;
    return hidden[6];
}

__attribute__((noinline)) static int filled(char *p, char *q, long n) {
    hidden[6] = 0;
    for (long i = 0; i < n; i++) (hidden + (p - q))[i] = 7;
    return hidden[6];
}

int main(void) {
    char text[8], *volatile p = text + 3, *volatile q = text;
    volatile long n = 20;
    printf("%u %d %d %d\n", counted_from_distance(n), strided(p, q, n), dense(p, q, 4 * n),
           filled(p, q, n));
}
