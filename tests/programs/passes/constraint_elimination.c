// The midpoint stays between two cursors, and every caller keeps `at` below the length.
// remark: [constraint-elimination]
// remark: the way this loop variable changes
// out: 3 13
#include <stdio.h>

__attribute__((noinline, checks_proved)) int rank(int n, const int sorted[n], int wanted) {
    int low = 0, high = n;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

__attribute__((noinline, checks_proved)) static int element(int n, const int all[n], int at) {
    return all[at];
}

__attribute__((noinline)) int successor(int n, const int sorted[n], int value) {
    int at = rank(n, sorted, value);
    return at < n ? element(n, sorted, at) : -1;
}

int main(void) {
    int primes[] = {2, 3, 5, 7, 11, 13};
    printf("%d %d\n", rank(6, primes, 6), successor(6, primes, 12));
}
