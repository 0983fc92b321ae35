// Groups points by the k-means algorithm, in integers.
//
// usage: clusters [points [groups]]
// train: 10000 10
// time: 60000 24

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define DIMENSIONS 16
#define ROUNDS 20

typedef struct {
    short at[DIMENSIONS];
    int group;
} Point;

static int squared_distance(const short a[DIMENSIONS], const short b[DIMENSIONS]) {
    int sum = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        sum += (a[d] - b[d]) * (a[d] - b[d]);
    return sum;
}

static long assign(size_t n, Point points[n], int k, short centres[k][DIMENSIONS]) {
    long spread = 0;
    for (size_t i = 0; i < n; i++) {
        int least = INT_MAX;
        for (int group = 0; group < k; group++) {
            int distance = squared_distance(points[i].at, centres[group]);
            if (distance < least) {
                least = distance;
                points[i].group = group;
            }
        }
        spread += least;
    }
    return spread;
}

static void recentre(size_t n, const Point points[n], int k, short centres[k][DIMENSIONS]) {
    int sums[k][DIMENSIONS], members[k];
    for (int group = 0; group < k; group++) {
        members[group] = 0;
        for (int d = 0; d < DIMENSIONS; d++)
            sums[group][d] = 0;
    }
    for (size_t i = 0; i < n; i++) {
        members[points[i].group]++;
        for (int d = 0; d < DIMENSIONS; d++)
            sums[points[i].group][d] += points[i].at[d];
    }
    for (int group = 0; group < k; group++)
        for (int d = 0; d < DIMENSIONS && members[group] > 0; d++)
            centres[group][d] = sums[group][d] / members[group];
}

int main(int argc, char **argv) {
    size_t n = argc > 1 ? atol(argv[1]) : 150;
    int k = argc > 2 ? atoi(argv[2]) : 4;
    Point *points = malloc(n * sizeof(Point));
    unsigned seed = 5;
    for (size_t i = 0; i < n; i++) {
        unsigned home = (seed >> 16) % k + 1;
        for (int d = 0; d < DIMENSIONS; d++) {
            seed = seed * 1103515245 + 12345;
            points[i].at[d] = home * (d + 3) * 7919 % 1000 + (seed >> 22);
        }
    }
    short centres[k][DIMENSIONS];
    for (int group = 0; group < k; group++)
        for (int d = 0; d < DIMENSIONS; d++)
            centres[group][d] = points[group].at[d];
    for (int round = 0; round < ROUNDS; round++) {
        long spread = assign(n, points, k, centres);
        recentre(n, points, k, centres);
        if (round % 5 == 0)
            printf("round %d: mean squared distance %ld\n", round, spread / (long)n);
    }
    free(points);
}
