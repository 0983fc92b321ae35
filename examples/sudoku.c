// Makes sudokus: takes clues out of a full grid for as long as the solution stays unique.
//
// usage: sudoku [puzzles [seed]]
// train: 40 2
// time: 230 6

#include <stdio.h>
#include <stdlib.h>

struct grid {
    int cell[9][9];
    int in_row[9], in_column[9], in_box[3][3]; // Bit d says that digit d is taken.
};

static long guesses;

static void toggle(struct grid *grid, int r, int c, int digit) {
    grid->cell[r][c] ^= digit;
    grid->in_row[r] ^= 1 << digit;
    grid->in_column[c] ^= 1 << digit;
    grid->in_box[r / 3][c / 3] ^= 1 << digit;
}

static int count_bits(int set) {
    int count = 0;
    for (; set; set &= set - 1)
        count++;
    return count;
}

static int count_solutions(struct grid *grid, int enough) {
    int fewest = 10, row = 0, column = 0, options = 0;
    for (int r = 0; r < 9 && fewest > 1; r++)
        for (int c = 0; c < 9; c++) {
            if (grid->cell[r][c])
                continue;
            int open = 0x3fe & ~(grid->in_row[r] | grid->in_column[c] | grid->in_box[r / 3][c / 3]);
            int count = count_bits(open);
            if (count < fewest)
                fewest = count, row = r, column = c, options = open;
        }
    if (fewest == 10)
        return 1;
    int found = 0;
    for (int digit = 1; digit <= 9 && found < enough; digit++)
        if (options >> digit & 1) {
            guesses++;
            toggle(grid, row, column, digit);
            found += count_solutions(grid, enough - found);
            toggle(grid, row, column, digit);
        }
    return found;
}

static void shuffle(int n, int items[n], unsigned *seed) {
    for (int i = 0; i < n; i++) {
        *seed = *seed * 1103515245 + 12345;
        int j = (*seed >> 16) % (i + 1);
        items[i] = j < i ? items[j] : i;
        items[j] = i;
    }
}

static int make_puzzle(struct grid *grid, unsigned *seed) {
    int digits[9], order[81], clues = 81;
    shuffle(9, digits, seed);
    shuffle(81, order, seed);
    *grid = (struct grid){0};
    for (int r = 0; r < 9; r++)
        for (int c = 0; c < 9; c++)
            toggle(grid, r, c, 1 + digits[(r * 3 + r / 3 + c) % 9]);
    for (int i = 0; i < 81; i++) {
        int r = order[i] / 9, c = order[i] % 9, digit = grid->cell[r][c];
        toggle(grid, r, c, digit);
        if (count_solutions(grid, 2) == 1)
            clues--;
        else
            toggle(grid, r, c, digit);
    }
    return clues;
}

int main(int argc, char **argv) {
    int puzzles = argc > 1 ? atoi(argv[1]) : 1, fewest = 82;
    unsigned seed = argc > 2 ? atoi(argv[2]) : 1;
    struct grid best = {0}, grid;
    while (puzzles-- > 0) {
        int clues = make_puzzle(&grid, &seed);
        if (clues < fewest)
            fewest = clues, best = grid;
    }
    printf("%d clues, after %ld guesses\n", fewest, guesses);
    for (int r = 0; r < 9; r++)
        for (int c = 0; c < 9; c++)
            printf("%c%c", ".123456789"[best.cell[r][c]], c < 8 ? ' ' : '\n');
}
