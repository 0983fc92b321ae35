/* Maps the profile over the counters of an instrumented program, so that a count is in the file as
   soon as it is made and outlives any end of the process. docs/pgo.md describes the file.

   A process locks one of its program's sets of counters and goes on adding to it. The lock belongs
   to the open file, which the mapping alone keeps open, so it lasts exactly as long as the mapping.
   If all sets are taken, the process appends a spare one; the last to leave folds the spares in. */

typedef unsigned long word;

struct flock { short type, whence; long start, length; int process; };
extern struct _IO_FILE *stderr;
int fprintf(struct _IO_FILE *, const char *, ...), snprintf(char *, word, const char *, ...);
int open(const char *, int, ...), close(int), fcntl(int, int, ...), getpagesize(void);
int ftruncate(int, long), posix_fallocate(int, long, long), munmap(void *, word);
int getrlimit(int, word *);
long pread(int, void *, word, long), pwrite(int, const void *, word, long), lseek(int, long, int);
void *mmap(void *, word, int, int, int, long);
char *getenv(const char *), *getcwd(char *, word), *strerror(int);
int pthread_atfork(void (*)(void), void (*)(void), void (*)(void)), *__errno_location(void);

#define errno (*__errno_location())
#define EXPORT __attribute__((weak, visibility("hidden")))

/* These are the same on x86-64 and AArch64. */
enum { O_RDWR = 2, O_CREAT = 0100, O_CLOEXEC = 02000000, SEEK_END = 2, RLIMIT_FSIZE = 1 };
enum { EINTR = 4, EFBIG = 27, ENOSPC = 28 };
enum { F_OFD_SETLK = 37, F_OFD_SETLKW = 38, F_WRLCK = 1, F_UNLCK = 2 };
enum { READ_WRITE = 3, MAP_SHARED = 1, MAP_PRIVATE = 2, MAP_FIXED = 0x10, MAP_ANONYMOUS = 0x20 };
#define MAP_FAILED ((void *)-1)

#define MAGIC 0x00464f525042494aUL /* "JIBPROF" */
#define VERSION 1
#define TARGET_SLOTS 8
#define UNIT_HEADER (3 * sizeof(word))

struct header { word magic, version, length; };
struct block { word program, size, counters_start, unit_count; };
struct target { word address, identity; };
struct slot { word value, lead; };

/* What the compiler adds to each instrumented object. */
struct unit {
    struct unit *next;
    word hash, descriptor_size, counters_size, target_count;
    void *counters;
    const char *descriptor;
    const struct target *targets;
    const char *path;
};

/* Only the copy of this file that the linker picks is handed any units. */
static struct unit *units;
static word program;
static char path[4096];
static struct target no_targets[2], *targets = no_targets;
static int target_shift = 63;

/* Counts need not be atomic while this points to anything but zero. glibc knows since 2.32. */
EXPORT const char *__jib_profile_is_alone = "";
extern char __libc_single_threaded __attribute__((weak));

static word round_up(word size, word step) { return (size + step - 1) / step * step; }

static word mapped_size(const struct unit *unit) {
    return round_up(unit->counters_size, getpagesize());
}

/* Byte 0 guards the structure of the file, and a block's first byte guards its counters. */
static int lock(int file, int command, short type, word offset) {
    struct flock range = {type, 0, offset, 1, 0};
    while (fcntl(file, command, &range) != 0)
        if (errno != EINTR)
            return 0;
    return 1;
}

static int put(int file, const void *bytes, word size, word offset) {
    errno = ENOSPC;
    return pwrite(file, bytes, size, offset) == size;
}

/* Past the process's limit on the size of files, a write would kill it. */
static int may_grow_to(word size) {
    word limits[2];
    errno = EFBIG;
    return getrlimit(RLIMIT_FSIZE, limits) != 0 || size <= limits[0];
}

/* Waits for sole use of the file and reads its header. Like those below, it gives null or the
   reason for a failure. */
static const char *enter(int file, struct header *header) {
    if (file < 0 || !lock(file, F_OFD_SETLKW, F_WRLCK, 0))
        return strerror(errno);
    *header = (struct header){MAGIC, VERSION, sizeof *header};
    long size = lseek(file, 0, SEEK_END);
    if (size == 0)
        return may_grow_to(sizeof *header) && put(file, header, sizeof *header, 0) ? 0 : strerror(errno);
    if (pread(file, header, sizeof *header, 0) != sizeof *header || header->magic != MAGIC)
        return "it is not a Jib profile";
    if (header->version != VERSION)
        return "it has another format version";
    if (header->length > size)
        return "it is truncated";
    struct block block;
    for (word at = sizeof *header; at != header->length; at += block.size)
        if (at > header->length || pread(file, &block, sizeof block, at) != sizeof block ||
            block.size < sizeof block || block.size > size || block.counters_start > block.size)
            return "it is damaged";
    return 0;
}

static void leave(int file) {
    if (file >= 0) {
        lock(file, F_OFD_SETLK, F_UNLCK, 0);
        close(file);
    }
}

/* Appends a set of counters. Until the header says so, it is no part of the profile. */
static const char *append(int file, struct header *header, struct block *block, int is_spare) {
    word start = header->length, at = start + sizeof *block, counters_size = 0;
    for (struct unit *unit = units; unit; unit = unit->next) {
        counters_size += mapped_size(unit);
        at += is_spare ? 0 : UNIT_HEADER + round_up(unit->descriptor_size, 8);
    }
    word counters_start = round_up(at, getpagesize()) - start;
    *block = (struct block){program, counters_start + counters_size, counters_start, 0};
    header->length += block->size;
    /* A hole that the disk has no room for would kill the program at its first count. */
    if (!may_grow_to(header->length) || ftruncate(file, start) != 0 ||
        (errno = posix_fallocate(file, start, block->size)))
        return strerror(errno);
    at = start + sizeof *block;
    for (struct unit *unit = units; unit && !is_spare; unit = unit->next) {
        word sizes[3] = {unit->hash, unit->descriptor_size, mapped_size(unit)};
        if (!put(file, sizes, sizeof sizes, at) ||
            !put(file, unit->descriptor, unit->descriptor_size, at + sizeof sizes))
            return strerror(errno);
        at += sizeof sizes + round_up(unit->descriptor_size, 8);
        block->unit_count++;
    }
    if (!put(file, block, sizeof *block, start) || !put(file, header, sizeof *header, 0))
        return strerror(errno);
    return 0;
}

/* Locks a free set of this program's counters, or a new one, and maps it. */
static const char *claim(int file, struct header *header) {
    struct block block;
    word at = sizeof *header;
    int is_known = 0;
    for (; at < header->length; at += block.size) {
        pread(file, &block, sizeof block, at);
        is_known |= block.program == program;
        if (block.program == program && lock(file, F_OFD_SETLK, F_WRLCK, at))
            break;
    }
    if (at == header->length) {
        const char *failure = append(file, header, &block, is_known);
        if (failure || !lock(file, F_OFD_SETLK, F_WRLCK, at))
            return failure ? failure : strerror(errno);
    }
    word end = at + block.size;
    at += block.counters_start;
    for (struct unit *unit = units; unit; at += mapped_size(unit), unit = unit->next) {
        if (at + mapped_size(unit) > end)
            return "it is damaged";
        if (mmap(unit->counters, mapped_size(unit), READ_WRITE, MAP_SHARED | MAP_FIXED, file, at) ==
            MAP_FAILED)
            return strerror(errno);
    }
    return 0;
}

/* Gives up the set that is mapped; later counts go nowhere. */
static void release(void) {
    for (struct unit *unit = units; unit; unit = unit->next)
        mmap(unit->counters, mapped_size(unit), READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0);
}

/* Runs at the start, and in the child of a fork, which must not share its parent's set. */
static void connect(void) {
    int saved_errno = errno, file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct header header;
    const char *failure = enter(file, &header);
    if (failure || (failure = claim(file, &header))) {
        release();
        fprintf(stderr, "warning: cannot write the profile '%s': %s\n", path, failure);
    }
    leave(file);
    errno = saved_errno;
}

/* Moves the counts of one set into another. A word with its top bit set is a candidate value, and
   the next word is its lead over other values. */
static void fold(word *to, word *from, word count) {
    for (word i = 0; i < count; i++) {
        if (from[i] >> 63 && i + 1 < count) {
            word lead = from[i + 1];
            from[i + 1] = 0;
            if (to[i] == from[i])
                to[i + 1] += lead;
            else if (to[i + 1] >= lead)
                to[i + 1] -= lead;
            else
                to[i] = from[i], to[i + 1] = lead - to[i + 1];
            i++;
        } else if (from[i]) {
            to[i] += from[i];
            from[i] = 0;
        }
    }
}

/* The last block before `end`, or else the first set of `program`'s counters. */
static struct block *find(struct header *header, word end, const word *program) {
    char *at = (char *)(header + 1);
    for (struct block *block; at < (char *)header + end; at += block->size) {
        block = (struct block *)at;
        if (program ? block->program == *program : at + block->size == (char *)header + end)
            return block;
    }
    return 0;
}

/* Folds in the spare sets at the end of the file that nobody uses, and cuts them off. */
static void shrink(int file, struct header *header) {
    int is_released = 0;
    for (struct block *spare; (spare = find(header, header->length, 0)) && !spare->unit_count;) {
        if (!is_released++)
            release();
        struct block *first = find(header, header->length, &spare->program);
        word size = spare->size - spare->counters_start, start = (char *)spare - (char *)header;
        if (first == spare || first->size - first->counters_start != size ||
            !lock(file, F_OFD_SETLK, F_WRLCK, start) ||
            !lock(file, F_OFD_SETLK, F_WRLCK, (char *)first - (char *)header))
            return;
        fold((word *)((char *)first + first->counters_start),
             (word *)((char *)spare + spare->counters_start), size / sizeof(word));
        header->length = start;
        ftruncate(file, start);
    }
}

__attribute__((destructor(0))) static void finish(void) {
    if (!units)
        return;
    int file = open(path, O_RDWR | O_CLOEXEC);
    struct header header;
    if (!enter(file, &header)) {
        struct header *whole = mmap(0, header.length, READ_WRITE, MAP_SHARED, file, 0);
        if (whole != MAP_FAILED) {
            shrink(file, whole);
            munmap(whole, header.length);
        }
        /* The next process to enter must find these blocks free. */
        struct flock all_blocks = {F_UNLCK, 0, 1, 0, 0};
        fcntl(file, F_OFD_SETLK, &all_blocks);
    }
    leave(file);
}

/* Finds a function's entry, or an empty one if no instrumented object took its address. It is a
   macro since nothing here is inlined. */
#define FIND_TARGET(entry, wanted) \
    struct target *entry = targets + ((wanted) * 0x9e3779b97f4a7c15 >> target_shift); \
    while (entry->address != (wanted) && entry->address) \
        entry++

/* Counts a call in the first slot, from the target's own on, that is the target's or free. If there
   is none, the call counts against the holder of its own. Threads that race here only lose votes. */
EXPORT void __jib_profile_vote(struct slot *slots, word address) {
    FIND_TARGET(entry, address);
    word value = entry->identity | 1ul << 63, mask = TARGET_SLOTS - 1;
    for (word i = 0; i < TARGET_SLOTS; i++) {
        struct slot *slot = &slots[(value + i) & mask];
        if (slot->value == value || !slot->lead) {
            slot->value = value, slot->lead++;
            return;
        }
    }
    word lead = slots[value & mask].lead;
    slots[value & mask].lead = lead - (lead > 0);
}

static void index_targets(word count) {
    int bits = 1;
    while (1ul << bits < 4 * count)
        bits++;
    /* The room at the end spares a search from wrapping around. */
    word size = ((1ul << bits) + count) * sizeof *targets;
    struct target *table = mmap(0, size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (table == MAP_FAILED)
        return;
    targets = table, target_shift = 64 - bits;
    for (struct unit *unit = units; unit; unit = unit->next)
        for (const struct target *it = unit->targets; it < unit->targets + unit->target_count; it++)
            if (it->address) {
                FIND_TARGET(entry, it->address);
                *entry = *it;
            }
}

/* Called by each object's constructor of priority 0. */
EXPORT void __jib_profile_add(struct unit *unit) {
    unit->next = units;
    units = unit;
}

__attribute__((constructor(1))) static void start(void) {
    if (!units)
        return;
    word target_count = 0;
    program = getpagesize();
    for (struct unit *unit = units; unit; unit = unit->next) {
        program = (program ^ unit->hash) * 0x9e3779b97f4a7c15 | 1;
        target_count += unit->target_count;
    }
    index_targets(target_count);
    if (&__libc_single_threaded)
        __jib_profile_is_alone = &__libc_single_threaded;

    /* The program may change its directory before it forks or ends. */
    const char *name = getenv("JIB_PROFILE_FILE");
    name = name && *name ? name : units->path;
    char directory[sizeof path];
    if (*name == '/' || !getcwd(directory, sizeof directory) ||
        snprintf(path, sizeof path, "%s/%s", directory, name) >= sizeof path)
        snprintf(path, sizeof path, "%s", name);
    connect();
    pthread_atfork(0, 0, connect);
}
