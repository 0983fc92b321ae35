/* Atomic objects and thread-local ones, between real threads. */
#include "show.h"
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 20000 };

static _Atomic int counter;
static _Atomic short narrow;
static _Atomic double total;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static long guarded;
static _Thread_local int own = 5;

static void *work(void *size) {
    int scratch[(long)size];
    for (int i = 0; i < ROUNDS; i++) {
        scratch[0] = own++;
        counter++, narrow += 3, total += 0.5;
        while (atomic_flag_test_and_set(&lock))
            sched_yield();
        guarded += scratch[0];
        atomic_flag_clear(&lock);
    }
    return 0;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], 0, work, (void *)1);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], 0);
    SHOW(counter), SHOW(narrow), SHOW_FLOAT(total), SHOW(guarded), SHOW(own);

    int expected = 1, plain = 12, cells[4];
    SHOW(atomic_compare_exchange_strong(&counter, &expected, 2)), SHOW(expected);
    SHOW(atomic_compare_exchange_strong(&counter, &expected, 2)), SHOW(counter *= 21);
    SHOW(atomic_exchange(&counter, 6)), SHOW(atomic_fetch_or(&counter, 9)), SHOW(counter--);
    SHOW(__sync_fetch_and_nand(&plain, 6)), SHOW(__atomic_add_fetch(&plain, 1, __ATOMIC_RELAXED));

    int *_Atomic cursor = cells;
    _Atomic struct point { short x, y; } shared = (struct point){1, 2};
    struct point copy = shared;
    SHOW((cursor += 3) - cells), SHOW(copy.y);
}
