// A loop after setjmp loses its checks, but what was known before the call is not trusted after it.
// remark: overflow check in 'i++' removed
// out: 6
#include <setjmp.h>
#include <stdio.h>

static jmp_buf again;
int table[4] = {0, 1, 2, 3};

int main(void) {
    int at = 0;
    if (setjmp(again))
        return table[at]; // trap: index 9 out of bounds for length 4
    int sum = 0;
    for (int i = 0; i < 4; i++)
        sum += table[i];
    printf("%d\n", sum);
    at = 9;
    longjmp(again, 1);
}
