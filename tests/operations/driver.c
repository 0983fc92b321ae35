// Makes the calls that a script lists. For each it writes whether a check failed, and the result.

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

extern void (*const cases[])(const void *args, void *result);

static jmp_buf after_call;

void __jib_check_failed(void) { longjmp(after_call, 1); }
void __jib_wide_check_failed(void) { longjmp(after_call, 1); }

static int traps(size_t which, const void *args, void *result) {
    if (_setjmp(after_call))
        return 1;
    cases[which](args, result);
    return 0;
}

int main(int argc, char **argv) {
    FILE *script = fopen(argv[1], "rb"), *results = fopen(argv[2], "wb");
    struct { size_t which, args_size, result_size; } call;
    // The odd addresses show that nothing relies on alignment.
    static _Alignas(16) char args[1024], result[1024];
    while (fread(&call, sizeof call, 1, script) && fread(args + 1, call.args_size, 1, script)) {
        memset(result + 1, 0xa5, call.result_size);
        result[0] = traps(call.which, args + 1, result + 1);
        fwrite(result, 1 + call.result_size, 1, results);
    }
    return fclose(results);
}
