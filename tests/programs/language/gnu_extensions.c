/* The extensions that real programs use. */
#include "show.h"

#define FIND(array, wanted) ({                                \
    __label__ found;                                          \
    int at = 0;                                               \
    for (; at < sizeof array / sizeof *array; at++)           \
        if (array[at] == (wanted))                            \
            goto found;                                       \
    at = -1;                                                  \
found:                                                        \
    at;                                                       \
})

static int interpret(const unsigned char *code) {
    static void *const handlers[] = {&&halt, &&increment, &&twice};
    int value = 0;
    goto *handlers[*code++];
increment:
    value++;
    goto *handlers[*code++];
twice:
    value *= 2;
    goto *handlers[*code++];
halt:
    return value;
}

static int early(int x) { return 1 + ({ if (x) return -1; 41; }); }

static void say(int *value) { SHOW(*value); }

static int cleanups(int leave) {
    __attribute__((cleanup(say))) int outer = 1;
    for (int i = 0; i < 3; i++) {
        __attribute__((cleanup(say))) int inner = 10 + i;
        if (i == 0)
            continue;
        if (leave)
            return outer++;
        break;
    }
    return 0;
}

int renamed(int) __asm__("abs");
int old_style(a, f) short a; float f; { return a * f; }

int main(void) {
    int table[] = {[0 ... 2] = 7, [4] = 9}, calls = 0;
    __auto_type pointer = &table[4];
    typeof(*pointer) copy = *pointer;
    SHOW(FIND(table, 9)), SHOW(FIND(table, 8)), SHOW(copy), SHOW(++calls ?: 5), SHOW(--calls ?: 5);
    SHOW(interpret((unsigned char[]){1, 2, 2, 1, 2, 0})), SHOW(early(0)), SHOW(early(1));
    SHOW(cleanups(0)), SHOW(cleanups(1)), SHOW(renamed(-3)), SHOW(old_style(3, 2.5));
    SHOW((char *)((void *)table + 4) - (char *)table);
    __asm__ volatile("" ::: "memory");
    __asm__(".p2align 5");
    __asm__("# padding\n\tnop; nop");
    if (__builtin_expect(calls == 0 && copy, 0))
        SHOW(__builtin_expect(copy, 1));
}
