/* The stack that holds variable-length arrays and the memory of alloca().

   Each thread maps its own on first use. It grows upwards. Compiled code frees memory by storing
   an earlier top, which is null if it was read before the first allocation. */

typedef unsigned long size_t;

struct rlimit { size_t current, maximum; };

int getrlimit(int, struct rlimit *);
void *mmap(void *, size_t, int, int, int, long);
int munmap(void *, size_t);
int pthread_once(int *, void (*)(void));
int pthread_key_create(unsigned *, void (*)(void *));
int pthread_key_delete(unsigned);
int pthread_setspecific(unsigned, const void *);
int fflush(void *);
int dprintf(int, const char *, ...);
_Noreturn void abort(void);

enum { RLIMIT_STACK = 3, READ_WRITE = 3, PRIVATE_ANONYMOUS_NORESERVE = 0x4022 };

/* Pages cost nothing until they are touched, so the stack is generous. */
#define SMALLEST (64ul << 20)
#define LARGEST (4ul << 30)

__attribute__((weak, visibility("hidden"))) _Thread_local char *__jib_stack_top;
static _Thread_local char *base;
static _Thread_local size_t capacity;

static int key_once, has_key;
static unsigned key;

static void unmap(void *unused) {
    munmap(base, capacity);
    __jib_stack_top = base = 0;
    capacity = 0;
}

static void create_key(void) {
    has_key = pthread_key_create(&key, unmap) == 0;
}

/* A thread that outlives an unloaded library must not call into it. */
__attribute__((destructor)) static void delete_key(void) {
    if (has_key)
        pthread_key_delete(key);
    has_key = 0;
}

static void map(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    size_t size = limit.current < SMALLEST ? SMALLEST : limit.current > LARGEST ? LARGEST : limit.current;
    char *memory = mmap(0, size, READ_WRITE, PRIVATE_ANONYMOUS_NORESERVE, -1, 0);
    if (memory == (char *)-1)
        return;
    base = memory;
    capacity = size;
    pthread_once(&key_once, create_key);
    if (has_key)
        pthread_setspecific(key, memory);
}

__attribute__((weak, visibility("hidden"))) void *__jib_stack_allocate(size_t size, size_t alignment) {
    if (!base)
        map();
    size_t top = (size_t)(__jib_stack_top ? __jib_stack_top : base);
    size_t used = ((top + alignment - 1) & -alignment) - (size_t)base;
    if (!base || used > capacity || size > capacity - used) {
        fflush(0);
        dprintf(2, "runtime error: no room on the stack for a variable-length array of %zu bytes\n", size);
        abort();
    }
    __jib_stack_top = base + used + size;
    return base + used;
}
