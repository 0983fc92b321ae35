// Compresses a made-up log file with hash chains, and checks that it unpacks to the same bytes.
//
// usage: lz_pack [kilobytes [effort]]
// train: 1500 16
// time: 10000 24

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 1 << 16, HASH_BITS = 15, MIN_MATCH = 4, MAX_MATCH = MIN_MATCH + 127, MAX_LITERALS = 128 };

struct matcher {
    int latest[1 << HASH_BITS];
    int previous[WINDOW];
};

static unsigned hash(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word * 2654435761u >> (32 - HASH_BITS);
}

static void remember(struct matcher *matcher, const uint8_t *data, int at) {
    int *latest = &matcher->latest[hash(data + at)];
    matcher->previous[at % WINDOW] = *latest;
    *latest = at;
}

static int longest_match(const struct matcher *matcher, int n, const uint8_t data[n], int at, int effort, int *from) {
    int best = 0, limit = n - at < MAX_MATCH ? n - at : MAX_MATCH;
    int candidate = matcher->latest[hash(&data[at])];
    for (; candidate >= 0 && at - candidate < WINDOW && effort > 0; effort--) {
        int length = 0;
        while (length < limit && data[candidate + length] == data[at + length])
            length++;
        if (length > best)
            best = length, *from = candidate;
        candidate = matcher->previous[candidate % WINDOW];
    }
    return best;
}

static uint8_t *put_literals(uint8_t *out, const uint8_t *bytes, int count) {
    while (count > 0) {
        int run = count < MAX_LITERALS ? count : MAX_LITERALS;
        *out++ = run - 1;
        memcpy(out, bytes, run);
        out += run, bytes += run, count -= run;
    }
    return out;
}

static int pack(int n, const uint8_t data[n], uint8_t *packed, int effort) {
    static struct matcher matcher;
    memset(&matcher, -1, sizeof matcher);
    uint8_t *out = packed;
    int pending = 0;
    for (int at = 0; at + MIN_MATCH <= n;) {
        int from = 0, length = longest_match(&matcher, n, data, at, effort, &from);
        if (length < MIN_MATCH) {
            remember(&matcher, data, at++);
            continue;
        }
        out = put_literals(out, data + pending, at - pending);
        *out++ = 128 + length - MIN_MATCH;
        *out++ = at - from;
        *out++ = (at - from) >> 8;
        for (pending = at + length; at < pending; at++)
            if (at + MIN_MATCH <= n)
                remember(&matcher, data, at);
    }
    return put_literals(out, data + pending, n - pending) - packed;
}

static int unpack(int size, const uint8_t packed[size], int capacity, uint8_t data[capacity]) {
    int n = 0;
    for (int at = 0; at < size;) {
        int token = packed[at++];
        if (token < 128) {
            for (int i = 0; i <= token; i++)
                data[n++] = packed[at++];
            continue;
        }
        int distance = packed[at] | packed[at + 1] << 8;
        at += 2;
        for (int i = 0; i < token - 128 + MIN_MATCH; i++, n++)
            data[n] = data[n - distance];
    }
    return n;
}

static void write_log(int n, uint8_t data[n]) {
    static const char *const words[] = {"GET /index.html ", "POST /login ", "200 ", "404 not found ", "user=", "\n", "cache hit ", "ms "};
    unsigned seed = n;
    for (int at = 0; at < n;) {
        seed = seed * 1103515245 + 12345;
        for (const char *c = words[seed >> 29]; *c && at < n; c++)
            data[at++] = *c;
        for (unsigned number = (seed >> 8) % 3 ? 0 : seed >> 12 & 0x3fff; number && at < n; number /= 10)
            data[at++] = '0' + number % 10;
    }
}

int main(int argc, char **argv) {
    int n = 1024 * (argc > 1 ? atoi(argv[1]) : 12), effort = argc > 2 ? atoi(argv[2]) : 8;
    uint8_t *data = malloc(n), *packed = malloc(n + n / 64), *again = malloc(n);
    write_log(n, data);
    int size = pack(n, data, packed, effort);
    int same = unpack(size, packed, n, again) == n && memcmp(data, again, n) == 0;
    printf("%d bytes pack into %d, and come back %s\n", n, size, same ? "the same" : "changed");
    free(data), free(packed), free(again);
}
