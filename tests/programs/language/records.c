/* Records as values: assignment, arguments, results, conditionals and temporaries. */
#include "show.h"

struct pair { int x, y; };
struct odd { unsigned char bytes[7]; };
struct mixed { float f; long n; };
struct large { long cells[9]; };
union word { float f; unsigned bits; };

static struct pair swap(struct pair p) { return (struct pair){p.y, p.x}; }
static struct odd bump(struct odd o) { o.bytes[6]++; return o; }
static struct mixed scale(struct mixed m) { m.f *= m.n; return m; }

static struct large shared = {{1, 2, 3, 4, 5, 6, 7, 8, 9}};

static struct large reversed(struct large in) {
    struct large out;
    shared.cells[0] = -1;
    for (int i = 0; i < 9; i++)
        out.cells[i] = in.cells[8 - i];
    return out;
}

static struct large rotated(const struct large *in) {
    return (struct large){{in->cells[1], in->cells[0]}};
}

int main(void) {
    struct pair a = {1, 2}, b, c;
    c = b = swap(a);
    SHOW(b.x), SHOW(c.y), SHOW((OPAQUE(int, 0) ? a : c).x), SHOW((b.x++, b).x), SHOW((c = a).y);
    a = (struct pair){a.y, a.x};
    SHOW(a.x), SHOW(a.y), SHOW(({ struct pair inner = swap(a); inner; }).y);
    SHOW(bump(bump((struct odd){"abcdef"})).bytes[6]), SHOW_FLOAT(scale((struct mixed){1.5, 3}).f);
    SHOW((union word){.f = 1}.bits);

    shared = reversed(shared);
    SHOW(shared.cells[0]), SHOW(shared.cells[8]);
    shared = rotated(&shared);
    SHOW(shared.cells[0]), SHOW(shared.cells[1]), SHOW(shared.cells[8]);

    volatile struct pair device = a;
    volatile struct large buffer = shared;
    b = device, device = swap(b), shared = buffer;
    SHOW(b.x), SHOW(device.x), SHOW(shared.cells[1]);

    for (int i = 0; i < 2; i++) {
        struct large fresh = {{[3] = i}};
        SHOW(fresh.cells[3] + fresh.cells[4]++);
    }
}
