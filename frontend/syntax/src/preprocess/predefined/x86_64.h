/* The predefined macros of x86-64. */

#define __x86_64 1
#define __x86_64__ 1
#define __amd64 1
#define __amd64__ 1
#define __WCHAR_MIN__ (-__WCHAR_MAX__ - 1)

#define __LDBL_MANT_DIG__ 64
#define __LDBL_DIG__ 18
#define __LDBL_DECIMAL_DIG__ 21
#define __LDBL_MIN_EXP__ (-16381)
#define __LDBL_MIN_10_EXP__ (-4931)
#define __LDBL_MAX_EXP__ 16384
#define __LDBL_MAX_10_EXP__ 4932
#define __LDBL_MAX__ 0x1.fffffffffffffffep+16383L
#define __LDBL_MIN__ 0x1p-16382L
#define __LDBL_EPSILON__ 0x1p-63L
#define __LDBL_DENORM_MIN__ 0x1p-16445L
#define __LDBL_HAS_DENORM__ 1
#define __LDBL_HAS_INFINITY__ 1
#define __LDBL_HAS_QUIET_NAN__ 1
