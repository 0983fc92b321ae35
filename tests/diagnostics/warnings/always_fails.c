int table[10];
int faults(int x) {
    int *end = &table[10];
    return table[10] + x / 0 + (x << 32) + (2147483647 + 1) + *end;
}
