// A test ahead of a loop stands in for its checks, and when it fails the original traps exactly.
// out: 367502164 783080600 0
// out: 2864950058 0
// out: 4 3969 1 1
// out: 1885691822
// remark: a test ahead of the loop
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static

struct grid {
    int width, height, *cells;
};

KERNEL unsigned stride(int n, const int a[n], int first, int count, int step) {
    unsigned hash = 0;
    for (int i = 0; i < count; i++)
        hash = hash * 31 + a[first + i * step]; // trap past: index 101 out of bounds for length 100
    return hash;
}

KERNEL unsigned backwards(int n, const int a[n], int from, int to) {
    unsigned hash = 0;
    for (int i = from; i >= to; i--)
        hash = hash * 31 + a[i]; // trap before: index -1 out of bounds for length 100
    return hash;
}

// The cells may be the grid's own members, so that the bound changes on the way.
KERNEL void fill(struct grid *grid, int value) {
    for (int y = 0; y < grid->height; y++)
        for (int x = 0; x < grid->width; x++)
            grid->cells[y * grid->width + x] = value;
}

KERNEL void smooth(int h, int w, unsigned char to[h][w], unsigned char from[h][w]) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int total = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) {
                    int row = y + dy < 0 ? 0 : y + dy >= h ? h - 1 : y + dy;
                    int column = x + dx < 0 ? 0 : x + dx >= w ? w - 1 : x + dx;
                    total += from[row][column];
                }
            to[y][x] = total / 9;
        }
}

int main(int argc, char **argv) {
    int a[100];
    for (int i = 0; i < 100; i++)
        a[i] = i * i;
    printf("%u %u %u\n", stride(100, a, 2, 33, 3), stride(100, a, 99, 50, -2), stride(100, a, 500, 0, 1));
    printf("%u %u\n", backwards(100, a, 99, 0), backwards(100, a, -5, 0));

    struct grid grid = {9, 7, a};
    fill(&grid, 4);
    grid.cells = &grid.width;
    fill(&grid, 1);
    printf("%d %d %d %d\n", a[62], a[63], grid.width, grid.height);

    unsigned char from[5 * 70], to[5 * 70];
    unsigned hash = 0;
    for (int w = 1; w <= 70; w++) {
        for (int i = 0; i < 5 * w; i++)
            from[i] = i * i + w;
        smooth(1 + w % 5, w, (void *)to, (void *)from);
        for (int i = 0; i < (1 + w % 5) * w; i++)
            hash = hash * 31 + to[i];
    }
    printf("%u\n", hash);
    if (argc > 1 && !strcmp(argv[1], "past"))
        stride(100, a, 2, 40, 3);
    if (argc > 1 && !strcmp(argv[1], "before"))
        backwards(100, a, 99, -3);
}
