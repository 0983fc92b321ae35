/* Of two faults the earlier one is reported, after all the output before it. */
#include "cases.h"

int main(void) {
    int a[3] = {1, 2, 3}, total = OPAQUE(int, 2147483641);
    for (int i = 0; i < 5; i++) {
        printf("%d\n", i);
        total = a[i] + (total + i * i); // trap: 31: signed integer overflow: 2147483645 + 4 cannot be represented in type 'int'
    }
    return total;
}
// out: 0
// out: 1
// out: 2
