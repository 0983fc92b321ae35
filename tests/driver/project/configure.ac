AC_INIT([demo], [1])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
AC_PROG_CPP
AC_SYS_LARGEFILE
AC_C_BIGENDIAN
AC_C_INLINE
AC_C_FLEXIBLE_ARRAY_MEMBER
AC_CHECK_HEADERS([no_such_header.h])
AC_CHECK_FUNCS([strdup memcpy no_such_function])
AC_CHECK_DECLS([strlen, no_such_function])
AC_CHECK_MEMBERS([struct stat.st_mtim, struct stat.st_nothing])
AC_CHECK_SIZEOF([long])
AC_SEARCH_LIBS([pow], [m])
AC_CONFIG_FILES([config.mk])
AC_OUTPUT
