// Vector code gives what scalar code does, for every length, overlap and position of a fault.
// out: 78bc410ad9e96863
// remark: loop vectorised
// remark: with checks tested in all lanes
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static

KERNEL void add(int n, int to[n], const int a[n], const int b[n]) {
    for (int i = 0; i < n; i++)
        to[i] = a[i] + b[i]; // trap add: signed integer overflow: 2147483647 + 20 cannot be represented in type 'int'
}

KERNEL int sum(int n, const int a[n]) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += a[i]; // trap sum: signed integer overflow: 2147483571 + 5000 cannot be represented in type 'int'
    return total;
}

KERNEL long dot(int n, const short a[n], const unsigned char b[n]) {
    long total = 0;
    for (int i = n - 1; i >= 0; i--)
        total += a[i] * b[i];
    return total;
}

KERNEL int widest(int n, const int a[n]) {
    int most = INT_MIN;
    for (int i = 0; i < n; i++)
        if (a[i] > most)
            most = a[i];
    return most;
}

KERNEL void brighten(int n, unsigned char pixels[n], int by) {
    for (int i = 0; i < n; i++) {
        int level = pixels[i] * 3 / 2 + by;
        pixels[i] = level < 0 ? 0 : level > 255 ? 255 : level;
    }
}

// The lanes take neighbouring columns, so that no sum is reordered.
KERNEL void multiply(int n, float to[n][n], float a[n][n], float b[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float total = 0;
            for (int k = 0; k < n; k++)
                total += a[i][k] * b[k][j];
            to[i][j] = total;
        }
}

static unsigned long hash;
static void mix(const void *start, size_t size) {
    for (const unsigned char *byte = start; size--; byte++)
        hash = hash * 1000003 + *byte;
}

int main(int argc, char **argv) {
    int a[200], b[200];
    short samples[200];
    unsigned char pixels[200];
    static float x[37 * 37], y[37 * 37], z[37 * 37];
    for (int n = 1; n < 70; n++)
        for (int distance = -9; distance <= 9; distance++) {
            for (int i = 0; i < 200; i++)
                a[i] = i * i % 97 - 40, b[i] = i, samples[i] = i * 331 - 32768, pixels[i] = i * 7;
            add(n, a + 50 + distance, a + 50, b);
            brighten(n, pixels + 9 + distance, 20 * distance);
            long results[] = {sum(n, a + 50), dot(n, samples, pixels), widest(n, a + 50)};
            mix(a, sizeof a), mix(pixels, sizeof pixels), mix(results, sizeof results);
        }
    for (int i = 0; i < 37 * 37; i++)
        x[i] = 1.0f / (i + 1), y[i] = i % 11 - 5.3f;
    for (int n = 1; n <= 37; n += 6)
        multiply(n, (void *)z, (void *)x, (void *)y), mix(z, sizeof z);
    printf("%lx\n", hash);

    // The sum overflows half-way and would be back in range at the end.
    a[20] = INT_MAX, a[21] = 5000, a[22] = -INT_MAX;
    if (argc > 1 && !strcmp(argv[1], "add"))
        add(64, a + 100, a, b);
    if (argc > 1 && !strcmp(argv[1], "sum"))
        sum(64, a);
}
