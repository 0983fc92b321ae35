/* Prints what the compiler's own headers and predefined macros say. */
#include <stdio.h>

#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>

#define INTEGER(x) printf(#x " %lld %zu %d\n", (long long)(x), sizeof(x), (__typeof__(x))-1 < 0)
#define FLOATING(x) printf(#x " %a %zu\n", (double)(x), sizeof(x))
#define RANGE(type) INTEGER(type##_MIN), INTEGER(type##_MAX)
#define FORMAT(type) INTEGER(type##_MANT_DIG), INTEGER(type##_DIG), INTEGER(type##_DECIMAL_DIG), \
    RANGE_OF(type, EXP), RANGE_OF(type, 10_EXP)
#define RANGE_OF(type, what) INTEGER(type##_MIN_##what), INTEGER(type##_MAX_##what)
#define VALUES(type) FLOATING(type##_MIN), FLOATING(type##_MAX), FLOATING(type##_EPSILON), \
    FLOATING(type##_TRUE_MIN)

int main(void) {
    RANGE(CHAR), RANGE(SCHAR), RANGE(SHRT), RANGE(INT), RANGE(LONG), RANGE(LLONG), RANGE(WCHAR);
    INTEGER(UCHAR_MAX), INTEGER(USHRT_MAX), INTEGER(UINT_MAX), INTEGER(ULONG_MAX);
    INTEGER(ULLONG_MAX), INTEGER(MB_LEN_MAX), INTEGER(PATH_MAX), INTEGER(__SIZE_MAX__);
    INTEGER(__UINT64_C(1)), INTEGER(__INT_FAST16_MAX__), INTEGER(__UINT16_MAX__);
    FORMAT(FLT), FORMAT(DBL), FORMAT(LDBL), VALUES(FLT), VALUES(DBL), INTEGER(DECIMAL_DIG);
    INTEGER((size_t)1), INTEGER((ptrdiff_t)1), INTEGER((wchar_t)1), INTEGER(true and not false);
    INTEGER(sizeof(max_align_t)), INTEGER(alignof(max_align_t)), INTEGER(sizeof(va_list));

    atomic_int counter = 5;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    int expected = 0;
    INTEGER(atomic_fetch_add(&counter, 3)), INTEGER(atomic_fetch_sub(&counter, 1));
    INTEGER(atomic_compare_exchange_strong(&counter, &expected, 9)), INTEGER(expected);
    INTEGER(atomic_exchange(&counter, 2)), INTEGER(atomic_load(&counter));
    INTEGER(atomic_flag_test_and_set(&flag)), INTEGER(atomic_flag_test_and_set(&flag));
}
