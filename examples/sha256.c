// SHA-256 (FIPS 180-4) of a short text, and of a long stream.
//
// usage: sha256 [kilobytes]
// train: 8000
// time: 70000

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t state[8];
    uint8_t block[64];
    uint64_t length;
} Sha256;

static uint32_t initial[8], constants[64];

// The first 32 bits of the fraction of a square or cube root, found bit by bit.
static uint32_t root_fraction(int n, int degree) {
    uint64_t root = 0;
    for (int bit = 35; bit >= 0; bit--) {
        unsigned __int128 guess = root | 1ull << bit, power = 1;
        for (int i = 0; i < degree; i++)
            power *= guess;
        if (power <= (unsigned __int128)n << 32 * degree)
            root = guess;
    }
    return root;
}

static void make_constants(void) {
    for (int n = 2, found = 0; found < 64; n++) {
        int divisor = 2;
        while (n % divisor)
            divisor++;
        if (divisor < n)
            continue;
        if (found < 8)
            initial[found] = root_fraction(n, 2);
        constants[found++] = root_fraction(n, 3);
    }
}

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

static void compress(uint32_t state[8], const uint8_t block[64]) {
    uint32_t w[64];
    for (int i = 0; i < 16; i++)
        w[i] = (uint32_t)block[4 * i] << 24 | block[4 * i + 1] << 16 | block[4 * i + 2] << 8 | block[4 * i + 3];
    for (int i = 16; i < 64; i++) {
        uint32_t s0 = rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3;
        uint32_t s1 = rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10;
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
        uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
        uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void start(Sha256 *hash) {
    memcpy(hash->state, initial, sizeof initial);
    hash->length = 0;
}

static void update(Sha256 *hash, const void *data, size_t size) {
    for (const uint8_t *bytes = data; size > 0;) {
        size_t used = hash->length % 64, taken = size < 64 - used ? size : 64 - used;
        memcpy(hash->block + used, bytes, taken);
        hash->length += taken, bytes += taken, size -= taken;
        if (used + taken == 64)
            compress(hash->state, hash->block);
    }
}

static void finish(Sha256 *hash, const char *name) {
    uint8_t bits[8];
    for (int i = 0; i < 8; i++)
        bits[i] = hash->length * 8 >> (56 - 8 * i);
    update(hash, "\x80", 1);
    while (hash->length % 64 != 56)
        update(hash, "", 1);
    update(hash, bits, 8);
    for (int i = 0; i < 8; i++)
        printf("%08x", hash->state[i]);
    printf("  %s\n", name);
}

int main(int argc, char **argv) {
    make_constants();
    Sha256 hash;
    start(&hash);
    update(&hash, "abc", 3);
    finish(&hash, "abc");
    uint8_t chunk[1024];
    for (int i = 0; i < 1024; i++)
        chunk[i] = i * i;
    start(&hash);
    for (int left = argc > 1 ? atoi(argv[1]) : 20; left > 0; left--)
        update(&hash, chunk, sizeof chunk);
    finish(&hash, "stream");
}
