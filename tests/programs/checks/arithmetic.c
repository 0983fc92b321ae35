/* Overflow, division and shifts, in each width and form. */
#include "cases.h"

int main(int argc, char **argv) {
    int most = OPAQUE(int, 2147483647), least = -most - 1, zero = OPAQUE(int, 0);
    long large = OPAQUE(long, 1l << 62);
    unsigned short narrow = OPAQUE(int, 65535);
    _Atomic int atomic = most;
    struct { int bits : 32; } field = {least};

    CASE(add) return most + 1; // trap add: 27: signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'
    CASE(unused) (void)(1 + most); // trap unused: signed integer overflow: 1 + 2147483647 cannot be represented in type 'int'
    CASE(subtract) return zero - least; // trap subtract: signed integer overflow: 0 - -2147483648 cannot be represented in type 'int'
    CASE(negate) return -least; // trap negate: signed integer overflow: -(-2147483648) cannot be represented in type 'int'
    CASE(multiply) return large * 2; // trap multiply: signed integer overflow: 4611686018427387904 * 2 cannot be represented in type 'long'
    CASE(wide_negation) return -((__int128)large << 65); // trap wide_negation: signed integer overflow: -(-170141183460469231731687303715884105728) cannot be represented in type '__int128'
    CASE(wide) return (__int128)large * large * 8; // trap wide: signed integer overflow: 21267647932558653966460912964485513216 * 8 cannot be represented in type '__int128'
    CASE(promoted) return narrow * narrow; // trap promoted: signed integer overflow: 65535 * 65535 cannot be represented in type 'int' (narrow unsigned operands are promoted to 'int')
    CASE(increment) most++; // trap increment: signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'
    CASE(field) --field.bits; // trap field: signed integer overflow: -2147483648 - 1 cannot be represented in type 'int'
    CASE(compound) most *= 3; // trap compound: signed integer overflow: 2147483647 * 3 cannot be represented in type 'int'
    CASE(atomic) atomic += 2; // trap atomic: signed integer overflow: 2147483647 + 2 cannot be represented in type 'int'
    CASE(quotient) return least / (zero - 1); // trap quotient: signed integer overflow: -2147483648 / -1 cannot be represented in type 'int'
    CASE(remainder) return least % -1; // trap remainder: signed integer overflow: -2147483648 % -1 cannot be represented in type 'int'
    CASE(divide) return most / zero; // trap divide: division by zero
    CASE(modulo) return 7u % zero; // trap modulo: division by zero
    CASE(left) return 1 << (zero + 32); // trap left: shift count 32 is out of range for a 32-bit type
    CASE(right) return large >> (zero - 1); // trap right: shift count -1 is out of range for a 64-bit type
    CASE(long-count) return 1u << large; // trap long-count: shift count 4611686018427387904 is out of range for a 32-bit type
}
