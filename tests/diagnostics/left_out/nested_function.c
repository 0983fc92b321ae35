int outer(void) {
    int inner(void) { return 1; }
    return 0;
}
