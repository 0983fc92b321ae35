/* The predefined macros of AArch64. */

#define __aarch64__ 1
#define __AARCH64EL__ 1
#define __ARM_64BIT_STATE 1
#define __ARM_ARCH 8
#define __ARM_ARCH_ISA_A64 1
#define __ARM_PCS_AAPCS64 1
#define __ARM_FEATURE_UNALIGNED 1
#define __WCHAR_UNSIGNED__ 1
#define __WCHAR_MIN__ 0U

#define __LDBL_MANT_DIG__ 113
#define __LDBL_DIG__ 33
#define __LDBL_DECIMAL_DIG__ 36
#define __LDBL_MIN_EXP__ (-16381)
#define __LDBL_MIN_10_EXP__ (-4931)
#define __LDBL_MAX_EXP__ 16384
#define __LDBL_MAX_10_EXP__ 4932
#define __LDBL_MAX__ 0x1.ffffffffffffffffffffffffffffp+16383L
#define __LDBL_MIN__ 0x1p-16382L
#define __LDBL_EPSILON__ 0x1p-112L
#define __LDBL_DENORM_MIN__ 0x1p-16494L
#define __LDBL_HAS_DENORM__ 1
#define __LDBL_HAS_INFINITY__ 1
#define __LDBL_HAS_QUIET_NAN__ 1
