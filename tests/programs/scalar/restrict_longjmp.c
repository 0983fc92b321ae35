// What was stored through a `restrict` parameter is there when a callee leaves by `longjmp`.
// out: 1 4
#include <setjmp.h>
#include <stdio.h>

static jmp_buf back;
int stored, counted;
volatile int last = 3;

__attribute__((noinline)) static void leave_at(int i) {
    if (i == last) longjmp(back, 1);
}

__attribute__((noinline)) void store_twice(int *restrict p) {
    *p = 1;
    leave_at(3);
    *p = 2;
}

__attribute__((noinline)) void count(int *restrict p, int n) {
    for (int i = 0; i < n; i++) {
        *p += 1;
        leave_at(i);
    }
}

int main(void) {
    if (!setjmp(back)) store_twice(&stored);
    if (!setjmp(back)) count(&counted, last + 5);
    printf("%d %d\n", stored, counted);
}
