// Finds the edges in a noisy picture: a Gaussian blur, the Sobel operator and a threshold.
//
// usage: edge_detect [width [height [frames]]]
// train: 320 240 6
// time: 1280 720 7

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const int gauss[5][5] = {
    {1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1},
};

static int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

static void draw(int h, int w, uint8_t image[h][w], int frame) {
    uint32_t noise = frame + 1;
    int cx = w / 2 + frame * 3, cy = h / 2, radius = h / 3;
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            noise = noise * 1664525 + 1013904223;
            int inside = (x - cx) * (x - cx) + (y - cy) * (y - cy) < radius * radius;
            image[y][x] = (inside ? 190 : 40) + (noise >> 27);
        }
}

static void blur(int h, int w, uint8_t out[h][w], uint8_t in[h][w]) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int sum = 0;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++)
                    sum += gauss[dy + 2][dx + 2] *
                           in[clamp(y + dy, 0, h - 1)][clamp(x + dx, 0, w - 1)];
            out[y][x] = (sum + 128) / 256;
        }
}

static void sobel(int h, int w, uint8_t out[h][w], uint8_t in[h][w]) {
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++) {
            int gx = in[y - 1][x + 1] + 2 * in[y][x + 1] + in[y + 1][x + 1] - in[y - 1][x - 1] -
                     2 * in[y][x - 1] - in[y + 1][x - 1];
            int gy = in[y + 1][x - 1] + 2 * in[y + 1][x] + in[y + 1][x + 1] - in[y - 1][x - 1] -
                     2 * in[y - 1][x] - in[y - 1][x + 1];
            out[y][x] = clamp(abs(gx) + abs(gy), 0, 255);
        }
}

static int count_above(int h, int w, uint8_t image[h][w], int threshold) {
    int count = 0;
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            if (image[y][x] > threshold)
                count++;
    return count;
}

int main(int argc, char **argv) {
    int w = argc > 1 ? atoi(argv[1]) : 72;
    int h = argc > 2 ? atoi(argv[2]) : 48;
    int frames = argc > 3 ? atoi(argv[3]) : 2;
    uint8_t (*image)[w] = calloc(h, w), (*smooth)[w] = calloc(h, w), (*edges)[w] = calloc(h, w);
    for (int frame = 0; frame < frames; frame++) {
        draw(h, w, image, frame);
        blur(h, w, smooth, image);
        sobel(h, w, edges, smooth);
        printf("frame %d: %d edge pixels\n", frame, count_above(h, w, edges, 100));
    }
    for (int row = 0; row < 16; row++) {
        for (int column = 0; column < 48; column++)
            putchar(" .+#"[edges[row * h / 16][column * w / 48] / 64]);
        puts("|");
    }
    free(image);
    free(smooth);
    free(edges);
}
