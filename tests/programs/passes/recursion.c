// Recursions that are inlined into themselves keep their results, their effects and their first trap.
// out: 6765 1021 1023 1365
int printf(const char *, ...);

static int fibonacci(int n, int one) {
    if (n < 2)
        return n * one;
    return fibonacci(n - 1, one) + fibonacci(n - 2, one); // trap overflow: signed integer overflow: 1597000000 + 987000000 cannot be represented in type 'int'
}

static int ackermann(int m, int n) {
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

static int moves, visits;

static void hanoi(int n, int from, int to, int spare) {
    if (n == 0)
        return;
    hanoi(n - 1, from, spare, to);
    moves++;
    hanoi(n - 1, spare, to, from);
}

// Its equal calls must not be merged.
static int visit(int depth) {
    visits++;
    return depth ? visit(depth - 1) + visit(depth - 1) + visit(depth - 1) + visit(depth - 1) : 0;
}

int main(int argc, char **argv) {
    hanoi(9 + argc, 0, 1, 2);
    visit(4 + argc);
    printf("%d %d %d %d\n", fibonacci(20, argc > 1 ? 1000000 : 1), ackermann(3, 6 + argc), moves, visits);
}
