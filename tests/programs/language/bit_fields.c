/* Bit-fields of every width class, also packed across units, leave their neighbours alone. */
#include "show.h"

struct flags { unsigned a : 3; int b : 5; _Bool c : 1; unsigned : 0; long d : 40; unsigned long e : 64; };
struct __attribute__((packed)) tight { unsigned char a : 3; long b : 63; unsigned c : 22; unsigned char end; };
struct beside { unsigned char before; int field : 17; unsigned char after; };

static struct flags fixed = {9 % 8, -3, 1, -1234567890123 % 500000000000, -1ul};

int main(void) {
    struct flags f = fixed;
    int n = OPAQUE(int, 29);
    SHOW(f.a), SHOW(f.b), SHOW(f.c), SHOW(f.d), SHOW(f.e);
    SHOW(f.a = n), SHOW(f.b = n), SHOW(f.c = n - 1), SHOW(f.a - 6 < 0);
    SHOW(f.a += 3), SHOW(f.a--), SHOW(f.a), SHOW(f.b *= 7), SHOW(f.d >>= 3), SHOW(f.c);

    struct tight t = {5, -n, 0x3abcde, 77};
    SHOW(sizeof t), SHOW(t.a), SHOW(t.b), SHOW(t.c);
    t.b = 0x2aaaaaaaaaaaaaaa + n, t.c++;
    SHOW(t.a), SHOW(t.b), SHOW(t.c), SHOW(t.end);

    volatile struct beside v = {.before = 1, .after = 2};
    v.field = -n;
    SHOW(v.before), SHOW(v.field), SHOW(v.after);
}
