/* Bit counting, and overflow tests on mixed types. */
#include "show.h"

#define TRY(op, type, a, b) ({ type r; int over = __builtin_##op##_overflow(a, b, &r); \
    printf("%s(%s, %s) as %s: %d %lld\n", #op, #a, #b, #type, over, (long long)r); })
#define TRY_ALL(type, a, b) (TRY(add, type, a, b), TRY(sub, type, a, b), TRY(mul, type, a, b))

int main(void) {
    int exponent;
    if (__builtin_frexp(12.0, &exponent) != 0.75 || exponent != 4 || !__builtin_isalpha('a'))
        return 1;
    unsigned x = OPAQUE(unsigned, 0x00f0a000);
    SHOW(__builtin_clz(x)), SHOW(__builtin_ctzl(x)), SHOW(__builtin_popcount(x)), SHOW(__builtin_ffs(x));
    SHOW(__builtin_bswap16(x)), SHOW(__builtin_bswap32(x)), SHOW(__builtin_bswap64(x));

    int most = OPAQUE(int, 0x7fffffff), minus = OPAQUE(int, -2);
    unsigned long top = OPAQUE(unsigned long, -1);
    unsigned __int128 huge = (unsigned __int128)top << 64;
    TRY_ALL(int, most, minus), TRY_ALL(unsigned, most, minus), TRY_ALL(signed char, minus, 127);
    TRY_ALL(unsigned long, top, minus), TRY_ALL(long, top, top), TRY_ALL(unsigned long, top, 2ul);
    TRY_ALL(unsigned __int128, huge, minus), TRY_ALL(__int128, minus, huge / 2), TRY_ALL(int, minus, huge >> 98);
}
