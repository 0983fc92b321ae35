__attribute__((no_checks("bonds"))) void fast(void) {}
int odd __attribute__((aligned(3)));
void other(void) __attribute__((alias("absent")));
