void fill(int n) {
    goto inside;
    int a[n];
inside:
    a[0] = 1;
}
