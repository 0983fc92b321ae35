/* What Jib defines and C does not. No other compiler is an oracle here. */
#include "show.h"

struct large { long cells[4]; };

static int trace;
static int note(int digit) { return trace = trace * 10 + digit, digit; }
static int three(int a, int b, int c) { return a + b + c; }
static long first_cell(struct large l, int unused) { return l.cells[0]; }

static int no_result(int x) { if (x) return x; }
static struct large no_record(void) {}

__attribute__((noinline)) static void dirty_stack(void) {
    volatile long junk[32];
    for (int i = 0; i < 32; i++)
        junk[i] = -1;
}

__attribute__((noinline)) static int skipped(int x) {
    switch (x) {
        volatile int bypassed;
    case 1: return bypassed;
    }
    volatile int self = self + 1;
    return self;
}

int main(void) {
    int cells[4], i = 1;
    cells[note(1)] = three(note(2), note(3), note(4)) - note(5);
    SHOW(trace), SHOW(i++ * 10 + i++), SHOW(i + (i = 10)), SHOW(i += (i = 2));
    int grid[3][3] = {[2][1] = 8};
    trace = 0;
    SHOW(note(1)[grid[note(2)]]), SHOW(note(1)[(note(4), grid[2])]), SHOW(trace);
    struct large l = {{7}};
    SHOW(first_cell(l, l.cells[0]++));

    for (int round = 0; round < 2; round++) {
        int unset;
        SHOW(unset++);
    }
    dirty_stack(), SHOW(skipped(1));
    dirty_stack(), SHOW(skipped(2));
    dirty_stack(), SHOW(no_result(0)), SHOW(no_record().cells[3]);

    double huge = OPAQUE(double, 1e30);
    SHOW((int)huge), SHOW((long)-huge), SHOW((unsigned)-huge), SHOW((signed char)huge), SHOW((int)(0 * (huge / 0)));
}
