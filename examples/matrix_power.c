// Counts the walks of a given length in a random graph, by powers of its adjacency matrix.
//
// usage: matrix_power [vertices [length [seed]]]
// train: 120 50 7
// time: 360 100 3

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MODULUS = 1009 };

static void multiply(int n, int product[n][n], int a[n][n], int b[n][n]) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            product[i][j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                product[i][j] += a[i][k] * b[k][j];
        for (int j = 0; j < n; j++)
            product[i][j] %= MODULUS;
    }
}

static void power(int n, int result[n][n], int base[n][n], int exponent) {
    int (*scratch)[n] = malloc(sizeof(int[n][n]));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            result[i][j] = i == j;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2) {
            multiply(n, scratch, result, base);
            memcpy(result, scratch, sizeof(int[n][n]));
        }
        multiply(n, scratch, base, base);
        memcpy(base, scratch, sizeof(int[n][n]));
    }
    free(scratch);
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 30;
    int length = argc > 2 ? atoi(argv[2]) : 20;
    unsigned seed = argc > 3 ? atoi(argv[3]) : 1;
    int (*edges)[n] = malloc(sizeof(int[n][n]));
    int (*walks)[n] = malloc(sizeof(int[n][n]));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            seed = seed * 1103515245 + 12345;
            edges[i][j] = (seed >> 16) % 4 == 0;
        }
    power(n, walks, edges, length);
    long closed = 0, all = 0;
    for (int i = 0; i < n; i++) {
        closed += walks[i][i];
        for (int j = 0; j < n; j++)
            all += walks[i][j];
    }
    printf("walks of length %d, modulo %d: %ld closed, %ld in all\n", length, MODULUS,
           closed % MODULUS, all % MODULUS);
    free(edges);
    free(walks);
}
