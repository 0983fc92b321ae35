/* Compresses a file at several levels and with each strategy, and expands it again in pieces. */

#include "input.h"
#include <zlib.h>

enum { GZIP_WINDOW = 15 + 16, PIECE = 30000 };

static size_t pack(unsigned char *file, size_t size, unsigned char *packed, size_t room, int level,
                   int strategy) {
    z_stream stream = {.next_in = file, .avail_in = size, .next_out = packed, .avail_out = room};
    require(deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, 8, strategy) == Z_OK, "init");
    require(deflate(&stream, Z_FINISH) == Z_STREAM_END, "deflate");
    deflateEnd(&stream);
    return stream.total_out;
}

static void verify(unsigned char *packed, size_t length, const unsigned char *file, size_t size) {
    z_stream stream = {.next_in = packed, .avail_in = length};
    require(inflateInit2(&stream, GZIP_WINDOW) == Z_OK, "init");
    for (int status = Z_OK; status != Z_STREAM_END;) {
        unsigned char piece[PIECE];
        size_t start = stream.total_out;
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        require(status == Z_OK || status == Z_STREAM_END, "inflate");
        require(memcmp(piece, file + start, stream.total_out - start) == 0, "the same bytes");
    }
    require(stream.total_out == size, "the same length");
    inflateEnd(&stream);
}

int main(int argc, char **argv) {
    size_t size = (size_t)read_arguments(argc, argv) * 100000, room = 2 * size;
    unsigned char *file = random_file(size), *packed = malloc(room);
    printf("crc32 %08lx, adler32 %08lx\n", crc32(0, file, size), adler32(1, file, size));

    static const struct { int level, strategy; } settings[] = {
        {0}, {1}, {3}, {6}, {8}, {6, Z_FILTERED}, {6, Z_HUFFMAN_ONLY}, {6, Z_RLE}, {4, Z_FIXED},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        size_t length = pack(file, size, packed, room, settings[i].level, settings[i].strategy);
        verify(packed, length, file, size);
        printf("level %d, strategy %d: %zu bytes, hash %016lx\n", settings[i].level,
               settings[i].strategy, length, hash_bytes(0, packed, length));
    }
}
