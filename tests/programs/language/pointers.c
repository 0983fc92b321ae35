/* Pointer arithmetic, function pointers, and objects with static storage. */
#include "show.h"

struct triple { int a, b, c; };
static struct triple triples[4] = {[2] = {1, 2, 3}};
static int *inner = &triples[2].b;
static const char *words[] = {"zero", "one" + 1};

static int twice(int x) { return 2 * x; }
static int (*pick(int which))(int) { return which ? twice : 0; }
static int count(void) { static int calls = 10; return calls++; }

int missing(void) __attribute__((weak));
int also_twice(int) __attribute__((alias("twice")));
__attribute__((aligned(1024))) static void aligned(void) {}
static int started;
__attribute__((constructor)) static void start(void) { started = 1; }

int main(void) {
    struct triple *end = triples + 4, *p = end - OPAQUE(unsigned, 2);
    SHOW(end - p), SHOW(p - end), SHOW(p < end), SHOW(p->c), SHOW(inner[-1]), SHOW(1[inner]);
    SHOW((p += -1) - triples), SHOW((p + OPAQUE(signed char, -1)) == triples), SHOW((++p)->a);
    SHOW_TEXT(words[1]), SHOW(*(int *)(unsigned long)inner), SHOW((long)(char *)OPAQUE(int, -1));
    SHOW((**pick(1))(4)), SHOW(!pick(0)), SHOW(count()), SHOW(count());
    SHOW(missing ? missing() : -1), SHOW(also_twice(3)), SHOW(started);

    _Alignas(64) char line[3];
    SHOW(OPAQUE(long, (long)line) % 64), SHOW(OPAQUE(long, (long)aligned) % 1024);
}
