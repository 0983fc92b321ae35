// A move within one local array keeps its meaning when the array is cut into pieces.
#include <assert.h>
#include <string.h>

enum { LENGTH = 40, STEP = 10 };

// Inlining makes scalar replacement run again, once the calls have become block operations.
static int same(int x) { return x; }

__attribute__((noinline)) int move_up(const int *in, int *out) {
    int line[LENGTH];
    memcpy(line, in, sizeof line);
    memmove(line + STEP, line, (LENGTH - STEP) * sizeof(int));
    memcpy(out, line, sizeof line);
    return same(line[0]);
}

__attribute__((noinline)) int move_down(const int *in, int *out) {
    int line[LENGTH];
    memcpy(line, in, sizeof line);
    memmove(line, line + STEP, (LENGTH - STEP) * sizeof(int));
    memcpy(out, line, sizeof line);
    return same(line[LENGTH - 1]);
}

int main(int argc, char **argv) {
    int in[LENGTH], out[LENGTH];
    for (int i = 0; i < LENGTH; i++) in[i] = i + argc;
    assert(move_up(in, out) == in[0]);
    for (int i = 0; i < LENGTH; i++) assert(out[i] == in[i < STEP ? i : i - STEP]);
    assert(move_down(in, out) == in[LENGTH - 1]);
    for (int i = 0; i < LENGTH; i++) assert(out[i] == in[i < LENGTH - STEP ? i + STEP : i]);
}
