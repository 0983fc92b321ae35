// Decompresses a gzip file (RFC 1951 and 1952) and verifies its checksum.
//
// usage: gunzip [file [repeats]]
// train: data/licence.gz 100
// time: data/numbers.gz 300

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BITS = 15, MAX_SYMBOLS = 288, MAX_INPUT = 1 << 20, MAX_OUTPUT = 1 << 22 };

static uint8_t input[MAX_INPUT], output[MAX_OUTPUT];
static int input_size, input_at, output_size;
static uint32_t bit_buffer;
static int bit_count;

// A canonical code: how many codes have each length, and the symbols in the order of their codes.
struct huffman {
    short count[MAX_BITS + 1];
    short symbol[MAX_SYMBOLS];
};

static _Noreturn void fail(const char *reason) {
    fprintf(stderr, "gunzip: %s\n", reason);
    exit(1);
}

static int bits(int wanted) {
    while (bit_count < wanted) {
        if (input_at == input_size)
            fail("the file ends too soon");
        bit_buffer |= (uint32_t)input[input_at++] << bit_count;
        bit_count += 8;
    }
    int value = bit_buffer & ((1u << wanted) - 1);
    bit_buffer >>= wanted;
    bit_count -= wanted;
    return value;
}

static void build(struct huffman *code, int n, const uint8_t lengths[n]) {
    short next[MAX_BITS + 2] = {0};
    for (int length = 0; length <= MAX_BITS; length++)
        code->count[length] = 0;
    for (int i = 0; i < n; i++)
        code->count[lengths[i]]++;
    for (int length = 1; length <= MAX_BITS; length++)
        next[length + 1] = next[length] + code->count[length];
    for (int i = 0; i < n; i++)
        if (lengths[i])
            code->symbol[next[lengths[i]]++] = i;
}

static int decode(const struct huffman *code) {
    int rank = 0, shorter = 0;
    for (int length = 1; length <= MAX_BITS; length++) {
        rank = rank * 2 + bits(1);
        if (rank < code->count[length])
            return code->symbol[shorter + rank];
        rank -= code->count[length];
        shorter += code->count[length];
    }
    fail("bad code");
}

static void read_tables(struct huffman *literals, struct huffman *distances) {
    static const uint8_t order[19] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[MAX_SYMBOLS + 32] = {0};
    int literal_count = bits(5) + 257, distance_count = bits(5) + 1, header_count = bits(4) + 4;
    for (int i = 0; i < header_count; i++)
        lengths[order[i]] = bits(3);
    build(literals, 19, lengths);
    for (int i = 0; i < literal_count + distance_count;) {
        int symbol = decode(literals);
        int length = symbol < 16 ? symbol : symbol == 16 && i > 0 ? lengths[i - 1] : 0;
        int run = symbol < 16 ? 1 : symbol == 16 ? 3 + bits(2) : symbol == 17 ? 3 + bits(3) : 11 + bits(7);
        if (i + run > literal_count + distance_count)
            fail("bad table");
        while (run-- > 0)
            lengths[i++] = length;
    }
    build(literals, literal_count, lengths);
    build(distances, distance_count, lengths + literal_count);
}

static void fixed_tables(struct huffman *literals, struct huffman *distances) {
    uint8_t lengths[MAX_SYMBOLS];
    for (int i = 0; i < MAX_SYMBOLS; i++)
        lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : 8;
    build(literals, MAX_SYMBOLS, lengths);
    for (int i = 0; i < 30; i++)
        lengths[i] = 5;
    build(distances, 30, lengths);
}

// After the first few, symbols come in groups, each with one more extra bit than the last.
static int expand(int symbol, int group) {
    if (symbol < 2 * group)
        return symbol;
    int extra = symbol / group - 1;
    return ((group + symbol % group) << extra) + bits(extra);
}

static void inflate_block(const struct huffman *literals, const struct huffman *distances) {
    for (int symbol; (symbol = decode(literals)) != 256;) {
        if (symbol < 256) {
            output[output_size++] = symbol;
            continue;
        }
        int length = symbol == 285 ? 258 : 3 + expand(symbol - 257, 4);
        int distance = 1 + expand(decode(distances), 2);
        if (distance > output_size)
            fail("a match starts before the data");
        for (; length > 0; length--, output_size++)
            output[output_size] = output[output_size - distance];
    }
}

static void skip_header(void) {
    if (bits(16) != 0x8b1f || bits(8) != 8)
        fail("not a gzip file");
    int flags = bits(8);
    for (int i = 0; i < 6; i++)
        bits(8);
    for (int extra = flags & 4 ? bits(16) : 0; extra > 0; extra--)
        bits(8);
    for (int text = 8; text <= 16; text *= 2)
        while (flags & text && bits(8))
            continue;
    if (flags & 2)
        bits(16);
}

static uint32_t crc32(int n, const uint8_t bytes[n]) {
    static uint32_t table[256];
    for (uint32_t i = table[255] ? 256 : 0; i < 256; i++) {
        table[i] = i;
        for (int k = 0; k < 8; k++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    uint32_t crc = -1;
    for (int i = 0; i < n; i++)
        crc = table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
    return ~crc;
}

static uint32_t gunzip(void) {
    input_at = output_size = bit_count = bit_buffer = 0;
    skip_header();
    for (int last = 0; !last;) {
        struct huffman literals, distances;
        last = bits(1);
        int kind = bits(2);
        if (kind == 0) {
            bits(bit_count);
            int length = bits(16);
            for (bits(16); length > 0; length--)
                output[output_size++] = bits(8);
        } else if (kind == 3) {
            fail("bad block");
        } else {
            (kind == 1 ? fixed_tables : read_tables)(&literals, &distances);
            inflate_block(&literals, &distances);
        }
    }
    bits(bit_count);
    uint32_t stored = bits(16);
    stored |= (uint32_t)bits(16) << 16;
    if (stored != crc32(output_size, output))
        fail("wrong checksum");
    return stored;
}

int main(int argc, char **argv) {
    FILE *file = fopen(argc > 1 ? argv[1] : "data/licence.gz", "rb");
    if (!file)
        fail("cannot open the file; try examples/data/licence.gz");
    input_size = fread(input, 1, sizeof input, file);
    fclose(file);
    uint32_t checksum = 0;
    for (int repeats = argc > 2 ? atoi(argv[2]) : 1; repeats > 0; repeats--)
        checksum = gunzip();
    printf("%d bytes give %d, with checksum %08x\n", input_size, output_size, checksum);
}
