// Counts the ways to place queens so that none attacks another, and shows the first.
//
// usage: queens [size]
// train: 11
// time: 13

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX 16

static int size, column_of[MAX];
static bool column_taken[MAX], rising_taken[2 * MAX], falling_taken[2 * MAX];
static long solutions;

static void show(void) {
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++)
            printf("%c%c", column == column_of[row] ? 'Q' : '.', column + 1 < size ? ' ' : '\n');
}

static void mark(int row, int column, bool taken) {
    column_taken[column] = rising_taken[row + column] = falling_taken[row - column + size] = taken;
}

static void place(int row) {
    if (row == size) {
        if (solutions++ == 0)
            show();
        return;
    }
    for (int column = 0; column < size; column++) {
        if (column_taken[column] || rising_taken[row + column] || falling_taken[row - column + size])
            continue;
        column_of[row] = column;
        mark(row, column, true);
        place(row + 1);
        mark(row, column, false);
    }
}

int main(int argc, char **argv) {
    size = argc > 1 ? atoi(argv[1]) : 7;
    place(0);
    printf("%ld solutions\n", solutions);
}
