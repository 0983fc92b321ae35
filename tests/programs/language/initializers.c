/* Initialisers that override one another, and constants that need more than arithmetic. */
#include "show.h"
#include <string.h>

struct point { int x, y; };
struct line { struct point from, to; };
struct label { struct line line; char text[4]; };
struct tagged { struct label label; };
union word { struct { char low, high; } bytes; int whole; };

static unsigned long length = strlen("four");
static __int128 widened = (__int128)(char *)-1;

int main(void) {
    struct line line = {{1, 2}, {3, 4}};
    struct label label = {line, "abc"};

    struct label braces = {.line = line, .line.to = {9}};
    SHOW(braces.line.from.y), SHOW(braces.line.to.x), SHOW(braces.line.to.y);
// out: braces.line.from.y = 2
// out: braces.line.to.x = 9
// out: braces.line.to.y = 0

    struct tagged nested = {label, .label.line.from = line.to, .label.text = "z"};
    SHOW(nested.label.line.from.x), SHOW(nested.label.line.to.y), SHOW(nested.label.text[2]);
// out: nested.label.line.from.x = 3
// out: nested.label.line.to.y = 4
// out: nested.label.text[2] = 0

    union word words[] = {[0].whole = -1, [0] = 5};
    SHOW(words[0].bytes.low), SHOW(words[0].bytes.high);
// out: words[0].bytes.low = 5
// out: words[0].bytes.high = 0

    SHOW(length), SHOW(widened == (__int128)OPAQUE(char *, (char *)-1));
// out: length = 4
// out: widened == (__int128)OPAQUE(char *, (char *)-1) = 1
}
