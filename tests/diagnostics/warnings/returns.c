int sign(int x) {
    if (x < 0) return -1;
    if (x > 0) return;
}
void nothing(void) { return 1; }
int *dangling(void) {
    int local = 0;
    return &local;
}
