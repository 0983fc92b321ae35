// The linker redirects calls between files, so they must reach it even in an optimised build.
// flags: wrapped_calls.other.c -Wl,--wrap=answer
// out: 101
#include <stdio.h>

int answer(void);
int __real_answer(void);
int __wrap_answer(void) { return __real_answer() + 100; }

int main(void) { printf("%d\n", answer()); }
