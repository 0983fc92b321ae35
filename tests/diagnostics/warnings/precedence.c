int test(int flags, int x) { return (flags & 4 == 0) + (0 < x < 10) + (1 << x + 1); }
