// A loop that may stop early, or that skips elements, reads nothing that the source would not: the
// page after the data is unreadable, though the stated length covers it.
// out: 19900 19900 3300
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline)) static

KERNEL long until_negative(int n, const int a[n]) {
    long total = 0;
    for (int i = 0; i < n && a[i] >= 0; i++)
        total++;
    return total;
}

KERNEL long where_wanted(int n, const int a[n], const char wanted[n]) {
    long total = 0;
    for (int i = 0; i < n; i++)
        if (wanted[i])
            total += a[i] >= 0;
    return total;
}

KERNEL long every_third(int n, const int *a) {
    long total = 0;
    for (int i = 0; i < n; i++)
        total += a[3 * i] != 0;
    return total;
}

int main(void) {
    long page = sysconf(_SC_PAGESIZE), totals[3] = {0};
    char *memory = mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + page, page, PROT_NONE);
    int *end = (int *)(memory + page);
    for (int i = 1; i <= 200; i++)
        end[-i] = i == 1 ? -1 : i;
    for (int length = 1; length <= 200; length++) {
        char wanted[300] = {0};
        for (int i = 0; i < length; i++)
            wanted[i] = 1;
        totals[0] += until_negative(300, end - length);
        totals[1] += where_wanted(300, end - length, wanted);
        if (length % 3 == 1 && length > 1 && length < 200)
            totals[2] += every_third(length / 3 + 1, end - length) > 0 ? 50 : 0;
    }
    printf("%ld %ld %ld\n", totals[0], totals[1], totals[2]);
}
