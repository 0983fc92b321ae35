extern int calls;

int next(int x) {
    calls++;
    return x + 2;
}
