// Whether the search found something is known on each way out of it.
// remark: [jump-threading]
// out: 7 is at 2
// out: 5 is missing
#include <stdio.h>

int numbers[6] = {3, 1, 7, 9, 4, 8}, count = 6;

__attribute__((noinline)) void look_for(int wanted) {
    int at = -1;
    for (int i = 0; i < count; i++)
        if (numbers[i] == wanted) {
            at = i;
            break;
        }
    if (at >= 0)
        printf("%d is at %d\n", wanted, at);
    else
        printf("%d is missing\n", wanted);
}

int main(void) {
    look_for(7);
    look_for(5);
}
