#include <assert.h>
#include <stdlib.h>
enum side { LEFT, RIGHT };
int exhaustive(enum side side) {
    switch (side) {
    case LEFT: return 1;
    case RIGHT: return 2;
    }
}
int endless(int n) {
    for (;;)
        if (n-- == 0) return n;
}
int stops(int n) {
    if (n) return n;
    assert(0);
}
int set_later(int n, int unused) {
    int previous;
    (void)unused;
    for (int i = 0; i < n; i++) {
        if (i > 0 && previous == i) abort();
        previous = i;
    }
    unsigned char mask = ~0x80;
    return sizeof(int) == 8 ? n << 32 : mask;
}

_Noreturn void throw_error(void);
_Noreturn void throw_in_comma(void) { (void)(throw_error(), 0); }
