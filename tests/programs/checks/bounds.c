/* Every kind of array whose type states a length. */
#include "cases.h"

struct record { int first[2]; int last[3]; };
struct counted { short count; int items[] __attribute__((counted_by(count))); };

int global[5];

static int sized(int n, int a[n], int i) {
    n = 1000;
    return a[i]; // trap parameter: 12: index 4 out of bounds for length 4
}

static int negative(int n, int a[n]) {
    return a[0]; // trap negative-length: index 0 out of bounds for length 0
}

static int unsigned_length(unsigned n, char a[n], int i) {
    return a[i]; // trap unsigned-length: index -2 out of bounds for length 4294967295
}

static int grid(int rows, long columns, int m[rows][columns], int i, int j) {
    return m[i][j]; // trap inner-parameter: index 4 out of bounds for length 2
}

int main(int argc, char **argv) {
    int four = OPAQUE(int, 4), a[4] = {0}, m[3][4] = {0}, (*row)[4] = m, variable[four][four + 1];
    struct record record = {0}, *pointer = &record;
    struct counted *counted = (struct counted *)global;
    counted->count = 3;
    a[four - 1] = sized(4, a, 3) + grid(3, 4, m, 2, 3) + counted->items[2] + pointer->last[2];

    CASE(write) a[four] = 1; // trap write: 17: index 4 out of bounds for length 4
    CASE(unused) a[four]; // trap unused: index 4 out of bounds for length 4
    CASE(swapped) return four[a]; // trap swapped: index 4 out of bounds for length 4
    CASE(below) return global[-four]; // trap below: index -4 out of bounds for length 5
    CASE(unsigned) return a[3u - four]; // trap unsigned: index 4294967295 out of bounds for length 4
    CASE(long) return a[(long)four << 32]; // trap long: index 17179869184 out of bounds for length 4
    CASE(wide) return a[(__int128)four << 64]; // trap wide: index 73786976294838206464 out of bounds for length 4
    CASE(string) return "abc"[four]; // trap string: index 4 out of bounds for length 4
    CASE(outer) return m[four - 1][0]; // trap outer: index 3 out of bounds for length 3
    CASE(inner) return m[0][four]; // trap inner: index 4 out of bounds for length 4
    CASE(row) return (*row)[four]; // trap row: index 4 out of bounds for length 4
    CASE(end) return &a[four + 1] != 0; // trap end: index 5 out of bounds for length 4
    CASE(variable) return variable[0][four + 1]; // trap variable: index 5 out of bounds for length 5
    CASE(member) return record.first[four / 2]; // trap member: index 2 out of bounds for length 2
    CASE(trailing) return pointer->last[four]; // trap trailing: index 4 out of bounds for length 3
    CASE(counted) return counted->items[four - 1]; // trap counted: index 3 out of bounds for length 3
    CASE(parameter) return sized(4, a, four);
    CASE(negative-length) return negative(-four, a);
    CASE(unsigned-length) return unsigned_length(-1, "", 2 - four);
    CASE(inner-parameter) return grid(3, 2, (void *)m, 0, four);
}
