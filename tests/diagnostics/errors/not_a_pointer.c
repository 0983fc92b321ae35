int use(int n, int *a, double d) { return *n + n[0] + a[d] + n(); }
