/* What looks close to a fault but raises no alarm. */
#include "show.h"
#include <stdlib.h>

struct old { int count; int items[1]; };
struct zero { int count; int items[0]; };

static int at_least(int a[static 2]) { return a[3]; }
static int moved(int a[2]) { a += 2; return a[-1]; }

int main(void) {
    int a[4] = {1, 2, 3, 4}, m[2][3], four = OPAQUE(int, 4), *plain = a;
    SHOW(&a[four] - a), SHOW(&m[four / 2][0] - m[0]), SHOW((a + 1)[-1]), SHOW(plain[3]);
    SHOW(at_least(a)), SHOW(moved(a)), SHOW(four << 29), SHOW(-four << 1), SHOW(0u - four);

    struct old *old = calloc(1, 64);
    struct zero *zero = (struct zero *)old;
    old->items[four] = 5;
    SHOW(zero->items[four]), SHOW(sizeof a[100]), SHOW(four > 4 && a[four]);
}
