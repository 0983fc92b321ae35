// Accesses that look unrelated but touch the same bytes. Each assertion fails if a load is reused,
// or a store dropped, across the access in between.

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

static volatile int zero;

OPAQUE int through_another_type(int *i, float *f) {
    *i = 1;
    *f = 0;
    return *i;
}

struct pair { int first[4], second[4]; };

OPAQUE int past_a_decayed_member(struct pair *p, int i) {
    p->second[0] = 1;
    *(p->first + i) = 2;
    return p->second[0];
}

OPAQUE int after_the_index_wraps(char *bytes, unsigned char i) {
    bytes[0] = 1;
    bytes[(unsigned char)(i + 1)] = 2;
    return bytes[0];
}

OPAQUE int from_the_previous_round(int *a, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        a[i + 1] = a[i] + 1;
        sum += a[i];
    }
    return sum;
}

static int *kept;
OPAQUE void keep(int *p) { kept = p; }
OPAQUE void bump_kept(void) { ++*kept; }

OPAQUE int after_it_got_away(void) {
    int local = 1;
    keep(&local);
    local = 5;
    bump_kept();
    return local;
}

OPAQUE int through_an_integer(void) {
    int local[2] = {1, 2};
    volatile uintptr_t address = (uintptr_t)local;
    *(int *)(address + sizeof(int)) = 7;
    return local[1];
}

OPAQUE int *same(int *p) { return p; }

OPAQUE int through_a_result(void) {
    int local = 1;
    *same(&local) = 3;
    return local;
}

static int comparisons;
static int compare(const void *a, const void *b) {
    comparisons++;
    return *(const int *)a - *(const int *)b;
}

OPAQUE int in_a_callback(void) {
    int numbers[2] = {2, 1};
    comparisons = 0;
    qsort(numbers, 2, sizeof(int), compare);
    return comparisons > 0 && numbers[0] == 1;
}

static int depth;
OPAQUE static void pong(int n);
OPAQUE static void ping(int n) { if (n) pong(n - 1); }
OPAQUE static void pong(int n) { depth++; ping(n); }

OPAQUE void swap_roles(int *a, int *b, int n) {
    if (n) swap_roles(b, a, n - 1);
    else *a = 9;
}

struct big { long words[8]; };
OPAQUE long spoil(struct big copy) { return copy.words[zero]++; }

OPAQUE int either_array(int which) {
    int a[2] = {1, 1}, b[2] = {2, 2};
    int *current = a, *other = b;
    for (int i = 0; i < which; i++) {
        int *swapped = current;
        current = other;
        other = swapped;
    }
    current[1] = 5;
    return 10 * a[1] + b[1];
}

int main(void) {
    union { int i; float f; } both;
    assert(through_another_type(&both.i, &both.f) == 0);
    struct pair pair;
    assert(past_a_decayed_member(&pair, 4 + zero) == 2);
    char bytes[256];
    assert(after_the_index_wraps(bytes, 255 + zero) == 2);
    int run[6] = {1};
    assert(from_the_previous_round(run, 5 + zero) == 15);
    assert(after_it_got_away() == 6);
    assert(through_an_integer() == 7);
    assert(through_a_result() == 3);
    assert(in_a_callback());
    assert(either_array(2 + zero) == 52 && either_array(3 + zero) == 15);

    depth = 0;
    ping(3);
    assert(depth == 3);

    int left = 0, right = 0;
    swap_roles(&left, &right, 1 + zero);
    assert(left == 0 && right == 9);

    struct big big = {{1}};
    assert(spoil(big) == 1);
    big.words[0] = 4;
    assert(spoil(big) == 4 && spoil(big) == 4);

    int scanned = 0;
    assert(sscanf("12", "%d", &scanned) == 1 && scanned == 12);

    errno = 0;
    assert(isnan(sqrt(zero - 1.0)) && errno == EDOM);
    errno = 0;
    assert(sqrt(zero + 4.0) == 2 && errno == 0);

    struct { int a, b, c, d; } shifted = {1, 2, 3, 4 + zero};
    memmove(&shifted.b, &shifted.a, 3 * sizeof(int));
    assert(shifted.a == 1 && shifted.b == 1 && shifted.c == 2 && shifted.d == 3);
}
