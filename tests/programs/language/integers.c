/* Promotions, conversions and every integer operator, on values that are not constants. */
#include "show.h"

int main(void) {
    signed char c = OPAQUE(int, -100);
    unsigned char uc = OPAQUE(int, 200);
    short s = OPAQUE(int, -30000);
    unsigned u = OPAQUE(unsigned, 4000000000u);
    int i = OPAQUE(int, -7);
    long l = OPAQUE(long, -5000000000);
    _Bool b = OPAQUE(int, 256);

    SHOW(c + uc), SHOW(c * s), SHOW(u + i), SHOW(u + l), SHOW(i < u), SHOW(l < u);
    SHOW(i / 2), SHOW(i % 2), SHOW(u / i), SHOW(u % 7), SHOW(l / i), SHOW(l % i);
    SHOW(i >> 1), SHOW(u >> 31), SHOW(uc << 24), SHOW(l >> uc / 8), SHOW(1 << -l % 33);
    SHOW(~uc), SHOW(-u), SHOW(!c), SHOW(c & uc), SHOW(c | uc), SHOW(s ^ u);
    SHOW((signed char)u), SHOW((unsigned short)l), SHOW((unsigned long)i >> 60), SHOW((_Bool)l);
    SHOW(c -= 100), SHOW(uc += 100), SHOW(s *= 3), SHOW(uc >>= 2), SHOW(i /= u), SHOW(u *= 1.0 / 4);
    SHOW(b), SHOW(b++), SHOW(b), SHOW(--b), SHOW(--b), SHOW(b += 2), SHOW(b &= 2);
    c = 127;
    SHOW(c++), SHOW(c), SHOW(--c);
}
