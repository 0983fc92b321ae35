// An address that is computed as an integer may lie in another object than the one it started from.
// out: 2 2 2
#include <stdint.h>
#include <stdio.h>

int from[100], to[100];

__attribute__((noinline)) static int strided(uintptr_t distance) {
    to[3] = -1;
    for (int i = 0; i < 32; i++) *(int *)((uintptr_t)&from[3 * i] + distance) = i + 1;
    return to[3];
}

__attribute__((noinline)) static int dense(uintptr_t distance) {
    to[1] = -1;
    for (int i = 0; i < 64; i++) *(int *)((uintptr_t)&from[i] + distance) = i + 1;
    return to[1];
}

__attribute__((noinline)) static int filled(uintptr_t distance) {
    to[1] = -1;
    for (int i = 0; i < 64; i++) *(char *)((uintptr_t)&((char *)from)[i] + distance) = 2;
    return to[1] & 255;
}

int main(void) {
    volatile uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
    printf("%d %d %d\n", strided(distance), dense(distance), filled(distance));
}
