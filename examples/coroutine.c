// Two coroutines made with goto: one unpacks run-length data that arrives in packets, and the other
// counts the words in it. Each resumes in the middle of its loops.
//
// usage: coroutine [kilobytes [packet-size]]
// train: 2000 200
// time: 80000 512

#include <stdio.h>
#include <stdlib.h>

enum { RUN = 255, BUFFER = 256 };

struct unpacker {
    enum { AT_START, AT_COUNT, AT_BYTE, IN_RUN } place;
    int left, byte;
};

// Stops when the input is used up or the output is full, and returns the number of bytes written.
static int unpack(struct unpacker *u, int n, const unsigned char in[n], int *used, char out[BUFFER]) {
    int at = *used, written = 0;
    switch (u->place) {
    case AT_START: break;
    case AT_COUNT: goto count;
    case AT_BYTE: goto byte;
    case IN_RUN: goto run;
    }
    for (;;) {
        if (at == n || written == BUFFER) {
            u->place = AT_START;
            goto yield;
        }
        if (in[at] != RUN) {
            out[written++] = in[at++];
            continue;
        }
        at++;
    count:
        if (at == n) {
            u->place = AT_COUNT;
            goto yield;
        }
        u->left = in[at++];
    byte:
        if (at == n) {
            u->place = AT_BYTE;
            goto yield;
        }
        u->byte = in[at++];
        while (u->left > 0) {
        run:
            if (written == BUFFER) {
                u->place = IN_RUN;
                goto yield;
            }
            out[written++] = u->byte;
            u->left--;
        }
    }
yield:
    *used = at;
    return written;
}

struct counter {
    int length, words, longest, lines;
};

static void count_words(struct counter *c, int n, const char text[n]) {
    int i = 0;
    if (c->length > 0)
        goto in_word;
    while (i < n) {
        if (text[i] < 'a') {
            c->lines += text[i++] == '\n';
            continue;
        }
        c->words++;
        do {
            c->length++;
            i++;
        in_word:
            if (i == n)
                return;
        } while (text[i] >= 'a');
        if (c->length > c->longest)
            c->longest = c->length;
        c->length = 0;
    }
}

int main(int argc, char **argv) {
    int size = 1024 * (argc > 1 ? atoi(argv[1]) : 16), packet = argc > 2 ? atoi(argv[2]) : 37;
    enum { PERIOD = 60000 };
    static unsigned char stream[2 * PERIOD];
    unsigned seed = packet;
    for (int i = 0; i < PERIOD; i++) {
        seed = seed * 1103515245 + 12345;
        int roll = seed >> 24;
        if (roll < 12 && i + 2 < PERIOD) {
            stream[i++] = RUN;
            stream[i++] = 3 + (seed >> 10) % 20;
        }
        stream[i] = roll % 7 == 0 ? ' ' : roll == 200 ? '\n' : 'a' + roll % 26;
    }
    for (int i = 0; i < PERIOD; i++)
        stream[PERIOD + i] = stream[i];
    struct unpacker unpacker = {0};
    struct counter counter = {0};
    long total = 0;
    for (int sent = 0; sent < size; sent += packet) {
        char text[BUFFER];
        int used = 0, length;
        while ((length = unpack(&unpacker, packet, stream + sent % PERIOD, &used, text)) > 0) {
            count_words(&counter, length, text);
            total += length;
        }
    }
    printf("%ld bytes, %d lines, %d words, the longest of %d letters\n", total, counter.lines,
           counter.words, counter.longest);
}
