// Each way to the call knows something else about `label`.
// remark: callsite_splitting.c:19:9: remark: call
// out: (none) -1
// out: second -3
#include <stdio.h>

__attribute__((noinline)) static void report(const char *label, int value) {
    printf("%s %d\n", label ? label : "(none)", value);
}

const char *labels[] = {NULL, "first", "second"};
int values[] = {-1, 2, -3};

int main(void) {
    for (int i = 0; i < 3; i++) {
        const char *label = labels[i];
        int value = values[i];
        if (!label || value < 0)
        report(label, value);
    }
}
