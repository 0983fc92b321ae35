/* Variadic definitions, past the last register of each bank. */
#include "show.h"
#include <stdarg.h>

int vprintf(const char *, va_list);

struct mixed { double d; int n; };
struct floats { float x, y, z; };
struct large { long cells[5]; };

static void print_twice(const char *format, ...) {
    va_list list, copy;
    va_start(list, format);
    va_copy(copy, list);
    vprintf(format, list);
    vprintf(format, copy);
    va_end(copy);
    va_end(list);
}

static double next(char kind, va_list *list) {
    switch (kind) {
    case 'i': return va_arg(*list, int);
    case 'd': return va_arg(*list, double);
    case 'w': return va_arg(*list, __int128) >> 64;
    case 'f': return va_arg(*list, struct floats).z;
    case 'l': return va_arg(*list, struct large).cells[4];
    default: {
        struct mixed m = va_arg(*list, struct mixed);
        return m.d * m.n;
    }
    }
}

static double fold(float total, const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    while (*kinds)
        total = total * 2 + next(*kinds++, &list);
    va_end(list);
    return total;
}

int main(void) {
    struct mixed m = {1.5, 4};
    struct floats f = {1, 2, 3};
    struct large l = {{[4] = 7}};
    __int128 w = (__int128)5 << 64;
    print_twice("%d %s %g %c %ld %d %d %d %d %g %g %g %g %g %g %g %g\n", 1, "two", 3.0f, '4', 5l, 6, 7, 8, 9,
                .1, .2, .3, .4, .5, .6, .7, .8);
    SHOW_FLOAT(fold(1, "iwmfldmfwimfdiw", 1, w, m, f, l, 2.0, m, f, w, 3, m, f, 4.0, 5, w));
}
