char a[] = {[1000000000000] = 1};
void fill(void) {
    char b[] = {[0 ... 100000000] = 1};
    (void)b;
}
