// The loop can be entered at either half. With one entry, its counter is known to stay in bounds.
// remark: [fix-irreducible]
// out: 1 -2 3 -4 5
// out: -1 2 -3 4 -5
#include <stdio.h>

__attribute__((noinline)) void alternate(int n, const short numbers[n], int starts_negative) {
    int i = 0;
    if (n <= 0)
        return;
    if (starts_negative)
        goto negative;
    for (;;) {
        printf(i ? " %d" : "%d", numbers[i]);
        if (++i == n)
            break;
    negative:
        printf(i ? " %d" : "%d", -numbers[i]);
        if (++i == n)
            break;
    }
    putchar('\n');
}

int main(void) {
    short numbers[] = {1, 2, 3, 4, 5};
    alternate(5, numbers, 0);
    alternate(5, numbers, 1);
}
