/* Compresses a file with small and large blocks, and expands it with both decoders. */

#include "input.h"
#include <bzlib.h>

/* The library asks for this when it is built without stdio. */
void bz_internal_error(int code) {
    exit(code);
}

static void round_trip(char *file, unsigned size, int block, int use_small_decoder) {
    unsigned length = 2 * size, restored_size = size;
    char *packed = malloc(length), *restored = malloc(size);
    require(BZ2_bzBuffToBuffCompress(packed, &length, file, size, block, 0, 30) == BZ_OK, "pack");
    int status =
        BZ2_bzBuffToBuffDecompress(restored, &restored_size, packed, length, use_small_decoder, 0);
    require(status == BZ_OK && restored_size == size, "unpack");
    require(memcmp(file, restored, size) == 0, "the same bytes");
    printf("block %d: %u bytes, hash %016lx\n", block, length, hash_bytes(0, packed, length));
    free(packed);
    free(restored);
}

int main(int argc, char **argv) {
    unsigned size = (unsigned)read_arguments(argc, argv) * 100000;
    char *file = (char *)random_file(size);
    round_trip(file, size, 9, 0);
    round_trip(file, size / 2, 1, 1);

    /* Repetitive input takes the fallback sort. */
    for (unsigned at = 100; at < size / 8; at++)
        file[at] = file[at - 100];
    round_trip(file, size / 8, 5, 0);
}
