int next(void);
void set(int a, int b) {
    a + b = 3;
    int *p = &next();
    (void)p;
}
