/* 128-bit integers in arithmetic, conversions, calls and switches. */
#include "show.h"

typedef unsigned __int128 u128;
#define SHOW_WIDE(x) printf("%s = %016lx%016lx\n", #x, (long)((u128)(x) >> 64), (long)(x))

static __int128 late(int a, int b, int c, int d, int e, __int128 x, int f, int g, __int128 y) {
    return x * (a + b + c + d + e + f + g) - y;
}

static int kind(__int128 x) {
    switch (x) {
    case 1: return 1;
    case (__int128)1 << 64 | 1: return 2;
    default: return 3;
    }
}

int main(void) {
    u128 a = OPAQUE(unsigned long, 0xfedcba9876543210), square = a * a;
    __int128 n = -(__int128)(square >> 3);
    int count = OPAQUE(int, 70), table[3] = {4, 5, 6};

    SHOW_WIDE(square), SHOW_WIDE(square + square), SHOW_WIDE(n >> count), SHOW_WIDE(a << count);
    SHOW_WIDE(square / 1000003), SHOW_WIDE(square % a), SHOW_WIDE(n / count), SHOW_WIDE(n % -count);
    SHOW_WIDE(n * 3), SHOW_WIDE(-n), SHOW_WIDE(~n), SHOW(n < 0), SHOW(square > a), SHOW(!n);
    SHOW_FLOAT(square), SHOW_FLOAT((float)n), SHOW_WIDE((__int128)(count * -1e30));
    SHOW_WIDE(late(1, 2, 3, 4, 5, a, 6, 7, n));
    SHOW(kind(a / a)), SHOW(kind((a / a) << 64 | 1)), SHOW(kind(n)), SHOW(table[a / a]);
}
