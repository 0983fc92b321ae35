// Makes a thumbnail of each picture in an album of grey, colour and transparent ones, by bilinear
// interpolation in fixed point.
//
// usage: thumbnails [pictures [width]]
// train: 12 200
// time: 300 480

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum format { GREY, RGB, RGBA };
enum { SIDE = 720, MAX_BYTES = SIDE * SIDE * 4, ONE = 256 };

struct picture {
    enum format format;
    int width, height;
    uint8_t samples[MAX_BYTES];
};

static int channels_of(enum format format) {
    switch (format) {
    case GREY: return 1;
    case RGB: return 3;
    default: return 4;
    }
}

static void scale(const struct picture *from, struct picture *to, int channels) {
    int width = to->width, height = to->height, stride = from->width * channels;
    int x_step = (from->width - 1) * ONE / width, y_step = (from->height - 1) * ONE / height;
    uint8_t *out = to->samples;
    for (int y = 0; y < height; y++) {
        const uint8_t *upper = &from->samples[y * y_step / ONE * stride], *lower = upper + stride;
        int down = y * y_step % ONE;
        for (int x = 0; x < width; x++) {
            int left = x * x_step / ONE * channels, across = x * x_step % ONE;
            for (int c = 0; c < channels; c++) {
                int top = upper[left + c] * (ONE - across) + upper[left + channels + c] * across;
                int bottom = lower[left + c] * (ONE - across) + lower[left + channels + c] * across;
                *out++ = (top * (ONE - down) + bottom * down) / (ONE * ONE);
            }
        }
    }
}

static int make_thumbnail(const struct picture *from, struct picture *to, int width) {
    int channels = channels_of(from->format);
    to->format = from->format;
    to->width = width;
    to->height = from->height * width / from->width;
    scale(from, to, channels);
    return to->width * to->height * channels;
}

int main(int argc, char **argv) {
    int pictures = argc > 1 ? atoi(argv[1]) : 6, width = argc > 2 ? atoi(argv[2]) : 64;
    if (width < 1 || width > SIDE) {
        fprintf(stderr, "thumbnails: the width must be from 1 to %d\n", SIDE);
        return 1;
    }
    static struct picture picture, thumbnail;
    for (unsigned i = 0; i < MAX_BYTES; i++)
        picture.samples[i] = i / 7 + (i * 2654435761u >> 28);
    unsigned seed = width, checksum = 0;
    long bytes = 0;
    for (int i = 0; i < pictures; i++) {
        seed = seed * 1103515245 + 12345;
        picture.format = i % 3;
        picture.width = SIDE - (seed >> 16) % 100;
        picture.height = SIDE / 2 + (seed >> 8) % 200;
        int size = make_thumbnail(&picture, &thumbnail, width);
        for (int at = 0; at < size; at += 97)
            checksum = checksum * 31 + thumbnail.samples[at];
        bytes += size;
    }
    printf("%d thumbnails take %ld bytes, with checksum %08x\n", pictures, bytes, checksum);
}
