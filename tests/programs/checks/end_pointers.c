/* An index may equal the length where only the address is wanted, and not where it is accessed. */
#include "cases.h"
#include <stdatomic.h>
#include <stdckdint.h>

struct pair { int first[2], second; };
struct view { int count; int *items __attribute__((counted_by(count))); };
struct halves { short low, high; };

int a[2], m[2][3], cube[2][3][4];
struct pair pairs[2];
struct view views[2];
atomic_int counters[2];
_Atomic struct halves words[2];

int main(int argc, char **argv) {
    int two = OPAQUE(int, 2);
    printf("%td %td %td\n", &*&a[two] - a, &*m[two] - m[0], &(&a[two])[0] - a);
    printf("%td %td\n", *cube[two] - cube[0][0], (&pairs[two])->first - pairs->first);
    printf("%d %zu\n", (&a[two])[-1], sizeof *&a[two]);

    CASE(star) return *&a[two]; // trap star: index 2 out of bounds for length 2
    CASE(write) *&a[two] = 1; // trap write: index 2 out of bounds for length 2
    CASE(zero) return (&a[two])[0]; // trap zero: index 2 out of bounds for length 2
    CASE(row) return *m[two]; // trap row: index 2 out of bounds for length 2
    CASE(cell) return m[two][0]; // trap cell: index 2 out of bounds for length 2
    CASE(start) return *&m[two][0]; // trap start: index 2 out of bounds for length 2
    CASE(plane) return **cube[two]; // trap plane: index 2 out of bounds for length 2
    CASE(arrow) return (&pairs[two])->second; // trap arrow: index 2 out of bounds for length 2
    CASE(member) return *pairs[two].first; // trap member: index 2 out of bounds for length 2
    CASE(count) return views[two].items[0]; // trap count: index 2 out of bounds for length 2
    CASE(atomic) atomic_fetch_add(&counters[two], 1); // trap atomic: index 2 out of bounds for length 2
    CASE(record) words[two] = (struct halves){0}; // trap record: index 2 out of bounds for length 2
    CASE(result) ckd_add(&a[two], 1, 2); // trap result: index 2 out of bounds for length 2
}

// out: 2 6 2
// out: 24 6
// out: 0 4
