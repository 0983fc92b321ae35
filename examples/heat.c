// Finds the steady temperature of a plate with one hot edge, by Jacobi iteration.
//
// usage: heat [size [steps]]
// train: 100 400
// time: 300 3000

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void relax(int n, double next[n][n], double now[n][n]) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            next[i][j] = 0.25 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
}

static double largest_change(int n, double a[n][n], double b[n][n]) {
    double largest = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double change = fabs(a[i][j] - b[i][j]);
            if (change > largest)
                largest = change;
        }
    return largest;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 24;
    int steps = argc > 2 ? atoi(argv[2]) : 200;
    double (*plate)[n] = calloc(n, sizeof *plate), (*other)[n] = calloc(n, sizeof *other);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            plate[i][j] = other[i][j] = i == 0 ? 100 : 20;
    for (int step = 2; step <= steps; step += 2) {
        relax(n, other, plate);
        relax(n, plate, other);
        if (step % 100 == 0 && largest_change(n, plate, other) < 1e-6)
            break;
    }
    for (int i = 1; i < n; i += n / 6) {
        for (int j = 1; j < n; j += n / 6)
            printf("%8.3f", plate[i][j]);
        putchar('\n');
    }
    printf("last change %.6f\n", largest_change(n, plate, other));
    free(plate);
    free(other);
}
