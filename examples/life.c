// Conway's game of life on a bounded board.
//
// usage: life [generations [seed]]
// train: 200 3
// time: 2200 8

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROWS 200
#define COLUMNS 320

// A border of dead cells spares the edges a special case.
static unsigned char board[ROWS + 2][COLUMNS + 2], next[ROWS + 2][COLUMNS + 2];

static void step(void) {
    for (int r = 1; r <= ROWS; r++)
        for (int c = 1; c <= COLUMNS; c++) {
            int neighbours = board[r - 1][c - 1] + board[r - 1][c] + board[r - 1][c + 1] +
                             board[r][c - 1] + board[r][c + 1] + board[r + 1][c - 1] +
                             board[r + 1][c] + board[r + 1][c + 1];
            next[r][c] = neighbours == 3 || (neighbours == 2 && board[r][c]);
        }
    memcpy(board, next, sizeof board);
}

static int population(void) {
    int alive = 0;
    for (int r = 1; r <= ROWS; r++)
        for (int c = 1; c <= COLUMNS; c++)
            alive += board[r][c];
    return alive;
}

int main(int argc, char **argv) {
    int generations = argc > 1 ? atoi(argv[1]) : 8;
    unsigned seed = argc > 2 ? atoi(argv[2]) : 1;
    for (int r = 1; r <= ROWS; r++)
        for (int c = 1; c <= COLUMNS; c++) {
            seed = seed * 1103515245 + 12345;
            board[r][c] = (seed >> 16) % 3 == 0;
        }
    for (int generation = 1; generation <= generations; generation++) {
        step();
        if ((generation & (generation - 1)) == 0)
            printf("generation %d: %d alive\n", generation, population());
    }
    for (int r = 1; r <= 12; r++) {
        for (int c = 1; c <= 60; c++)
            putchar(board[r][c] ? 'O' : '.');
        putchar('\n');
    }
}
