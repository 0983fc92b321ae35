// A call may go to the `inline` definition or to the external one, but not to half of each.
// gcc: inline_definition.other.c
// out: 1
int printf(const char *, ...);
int calls;

__attribute__((noinline)) inline int next(int x) { return x + 1; }

int main(int argc, char **argv) {
    calls = 0;
    int was_external = next(argc) == argc + 2;
    printf("%d\n", calls == was_external);
}
