void *aligned(double address) { return __builtin_assume_aligned(address, 8); }
