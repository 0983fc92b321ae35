// The address of a thread's variable belongs in no table, whichever name it goes by.
// out: 11 22 33
int printf(const char *, ...);

_Thread_local int one = 1, two = 2, three = 3;
extern _Thread_local int first __attribute__((alias("one")));
extern _Thread_local int second __attribute__((alias("two")));
extern _Thread_local int third __attribute__((alias("three")));

__attribute__((noinline)) void repeat_digit(int which) {
    int *chosen;
    switch (which) {
    case 0: chosen = &second; break;
    case 1: chosen = &first; break;
    case 2: chosen = &third; break;
    default: return;
    }
    *chosen *= 11;
}

int main(void) {
    for (volatile int which = 0; which < 4; which++)
        repeat_digit(which);
    printf("%d %d %d\n", one, two, three);
}
