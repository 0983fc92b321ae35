// Mixes the notes of a tune from a sampled instrument, as the sound drivers of old games do. The
// inner loop is unrolled by Duff's device, which jumps into its middle for the odd samples.
//
// usage: mixer [seconds [voices]]
// train: 20 6
// time: 500 16

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 44100, BLOCK = 512, WAVE = 8192, MAX_VOICES = 32 };

struct voice {
    int position, end, volume;
};

static int16_t wave[WAVE];

// Adds `count` samples, which is at least one, to the block from `at` on.
static void add(int32_t block[BLOCK], int at, int from, int count, int volume) {
    int rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { block[at++] += wave[from++] * volume;
    case 3:      block[at++] += wave[from++] * volume;
    case 2:      block[at++] += wave[from++] * volume;
    case 1:      block[at++] += wave[from++] * volume;
            } while (--rounds > 0);
    }
}

static void strike(struct voice *voice, unsigned *seed) {
    *seed = *seed * 1103515245 + 12345;
    voice->position = (*seed >> 8) % (WAVE / 2);
    voice->end = voice->position + 1 + (*seed >> 16) % (WAVE / 2);
    voice->volume = 16 + (*seed >> 26);
}

int main(int argc, char **argv) {
    int seconds = argc > 1 ? atoi(argv[1]) : 1, count = argc > 2 ? atoi(argv[2]) : 4;
    for (int i = 0; i < WAVE; i++)
        wave[i] = (abs(i % 100 - 50) - 25) * (WAVE - i) / 8;
    struct voice voices[MAX_VOICES] = {0};
    unsigned seed = count, checksum = 0;
    long clipped = 0;
    for (long played = 0; played < (long)seconds * RATE; played += BLOCK) {
        int32_t block[BLOCK] = {0};
        for (int v = 0; v < count; v++)
            for (int at = 0; at < BLOCK;) {
                struct voice *voice = &voices[v];
                if (voice->position == voice->end)
                    strike(voice, &seed);
                int left = voice->end - voice->position, length = left < BLOCK - at ? left : BLOCK - at;
                add(block, at, voice->position, length, voice->volume);
                voice->position += length;
                at += length;
            }
        for (int i = 0; i < BLOCK; i++) {
            int sample = block[i] >> 7;
            clipped += sample < INT16_MIN || sample > INT16_MAX;
            checksum += sample < INT16_MIN ? INT16_MIN : sample > INT16_MAX ? INT16_MAX : sample;
        }
    }
    printf("%ld samples clipped, checksum %08x\n", clipped, checksum);
}
