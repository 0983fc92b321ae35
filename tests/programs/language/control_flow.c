/* Every statement, with jumps into and out of loops and switches. */
#include "show.h"

static int duff(int count) {
    int total = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { total += 1;
    case 3:      total += 10;
    case 2:      total += 100;
    case 1:      total += 1000;
            } while (--rounds > 0);
    }
    return total;
}

static int classify(long x) {
    switch (x) {
    default: return 0;
    case 'a' ... 'z': return 1;
    case -5000000000 ... -1: return 2;
    case 1000 ... 2000: x = 3; __attribute__((fallthrough));
    case 4: break;
    }
    return x;
}

static int into_loop(int i) {
    int steps = 0;
    if (i % 2)
        goto middle;
    while (i < 10) {
        steps += 100;
    middle:
        if (++i % 3 == 0)
            continue;
        steps++;
    }
    return steps;
}

static int dead_arm_with_label(int enter) {
    if (enter)
        goto inside;
    if (0) {
    inside:
        return 1;
    }
    return 2;
}

static int trace;
static int note(int digit, int result) { trace = trace * 10 + digit; return result; }

int main(void) {
    SHOW(duff(1)), SHOW(duff(4)), SHOW(duff(7));
    SHOW(classify('q')), SHOW(classify(-1)), SHOW(classify(2000)), SHOW(classify(2001)), SHOW(classify(4));
    SHOW(into_loop(0)), SHOW(into_loop(7)), SHOW(dead_arm_with_label(0)), SHOW(dead_arm_with_label(1));
    SHOW(note(1, 0) && note(2, 1) || !note(3, 0) && (note(4, 1) || note(5, 1))), SHOW(trace);

    int sum = 0, i = 0;
    do {
        switch (i) {
        case 1: continue;
        case 2: break;
        case 5: goto done;
        }
        for (;;)
            if (++sum % 4 == 0)
                break;
    } while (++i);
done:
    SHOW(sum), SHOW(i);
}
