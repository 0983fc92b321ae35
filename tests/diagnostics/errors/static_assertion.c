_Static_assert(sizeof(long) == 4, "a 32-bit target is assumed");
