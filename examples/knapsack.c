// Two classics of dynamic programming: the most valuable load, and the ways to make change.
//
// usage: knapsack [items [capacity]]
// train: 300 50000
// time: 2000 150000

#include <stdio.h>
#include <stdlib.h>

struct item {
    int weight, value;
};

static int best_value(int count, const struct item items[count], int capacity) {
    int (*best)[capacity + 1] = calloc(1, sizeof *best);
    for (int i = 0; i < count; i++)
        for (int room = capacity; room >= items[i].weight; room--) {
            int with = (*best)[room - items[i].weight] + items[i].value;
            if (with > (*best)[room])
                (*best)[room] = with;
        }
    int value = (*best)[capacity];
    free(best);
    return value;
}

static void count_change(int kinds, const int coins[kinds], int size, int ways[size]) {
    const int modulus = 1000000007;
    ways[0] = 1;
    for (int k = 0; k < kinds; k++)
        for (int amount = coins[k]; amount < size; amount++)
            ways[amount] = (ways[amount] + ways[amount - coins[k]]) % modulus;
}

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 40, capacity = argc > 2 ? atoi(argv[2]) : 3000;
    struct item items[count];
    unsigned seed = count;
    for (int i = 0; i < count; i++) {
        seed = seed * 1103515245 + 12345;
        items[i].weight = 1 + (seed >> 16) % 500;
        items[i].value = items[i].weight * 3 + (seed >> 8) % 200;
    }
    printf("the best load is worth %d\n", best_value(count, items, capacity));

    int kinds = count / 8, coins[kinds];
    for (int k = 0; k < kinds; k++)
        coins[k] = (k + 1) * (k + 1);
    int *ways = calloc(capacity + 1, sizeof *ways);
    count_change(kinds, coins, capacity + 1, ways);
    printf("%d ways, modulo 10^9 + 7, to pay %d with square coins\n", ways[capacity], capacity);
    free(ways);
}
