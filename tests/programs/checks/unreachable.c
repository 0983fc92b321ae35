/* Control reaches what was declared unreachable. */
#include "cases.h"

static _Noreturn void leaves(int really) {
    if (really)
        __builtin_abort();
} // trap noreturn: a noreturn function returned

int main(int argc, char **argv) {
    CASE(builtin) __builtin_unreachable(); // trap builtin: execution reached __builtin_unreachable()
    CASE(noreturn) leaves(OPAQUE(int, 0));
}
