int is_zero(int x) {
    if (x = 0) return 1;
    if ((x = 1)) return 2;
    x == 3;
    return x;
}
