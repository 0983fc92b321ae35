// The linker and the loader act on what is put in the sections that they know.
// out: before
// out: constructor
// out: 1 note, 7
// out: after
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <string.h>

#define IN(name) __attribute__((used, section(name))) static

static void before(void) { puts("before"); }
static void constructor(void) { puts("constructor"); }
static void after(void) { puts("after"); }
IN(".preinit_array") void (*const first)(void) = before;
IN(".init_array.00200") void (*second)(void) = constructor;
IN(".fini_array") void (*const last)(void) = after;

IN(".note.jib") const struct {
    int name_size, size, type;
    char name[4];
} note = {4, 0, 1, "Jib"};

IN("own") volatile int total = 4;

static int count_notes(struct dl_phdr_info *object, size_t size, void *count) {
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        char *start = (char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && memmem(start, segment->p_memsz, &note, sizeof note))
            ++*(int *)count;
    }
    return 0;
}

int main(void) {
    int notes = 0;
    dl_iterate_phdr(count_notes, &notes);
    total += 3;
    printf("%d note, %d\n", notes, total);
}
