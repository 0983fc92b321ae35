/* Repeatable input for the workloads, each of which is run as `PROGRAM SEED SCALE`. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_state;

static inline uint32_t random_below(uint32_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 33) % limit;
}

static inline void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

/* Seeds the generator and returns the scale. */
static inline int read_arguments(int argc, char **argv) {
    require(argc == 3, "usage: PROGRAM SEED SCALE");
    random_state = strtoull(argv[1], NULL, 10);
    return atoi(argv[2]);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    for (const unsigned char *byte = data; size--; byte++)
        hash = (hash ^ *byte) * 1099511628211u;
    return hash;
}

/* Writes one of 4096 words, the early ones far more often, and returns its length. */
static inline size_t random_word(char word[static 13]) {
    static const char syllables[][4] = {"the", "an", "in", "er",  "on", "re",  "st", "qua",
                                        "ing", "lo", "mi", "ter", "ou", "sch", "a",  "ly"};
    size_t length = 0;
    for (uint32_t code = 1 + random_below(1 + random_below(1 + random_below(4096))); code; code /= 16)
        length += strlen(strcpy(word + length, syllables[code % 16]));
    return length;
}

/* What files hold: prose, log lines, tables of slowly changing numbers, runs and noise. */
static inline unsigned char *random_file(size_t size) {
    enum { LONGEST_PIECE = 64 };
    char *file = malloc(size + LONGEST_PIECE);
    require(file != NULL, "malloc");
    uint32_t kind = 0, sample = 0;
    for (size_t at = 0; at < size;) {
        if (random_below(400) == 0)
            kind = random_below(10);
        if (kind < 5) {
            at += random_word(file + at);
            file[at++] = random_below(12) ? ' ' : '\n';
        } else if (kind < 7) {
            sample += random_below(90);
            at += (size_t)sprintf(file + at, "%010u GET /item/%u 200\n", sample, random_below(300));
        } else if (kind == 7) {
            sample += random_below(7) - 3;
            memcpy(file + at, &sample, sizeof sample);
            at += sizeof sample;
        } else if (kind == 8) {
            size_t length = random_below(LONGEST_PIECE / 4);
            memset(file + at, (int)random_below(3), length);
            at += length;
        } else {
            file[at++] = (char)random_below(256);
        }
    }
    return (unsigned char *)file;
}
