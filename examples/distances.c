// All shortest distances in a network, by the Floyd-Warshall algorithm, and the network's centre.
//
// usage: distances [nodes]
// train: 250
// time: 750

#include <stdio.h>
#include <stdlib.h>

#define MAX_NODES 1000
#define FAR 100000000

static int nodes;
static int distance[MAX_NODES][MAX_NODES];

static void connect_at_random(void) {
    unsigned seed = nodes;
    for (int from = 0; from < nodes; from++) {
        for (int to = 0; to < nodes; to++) {
            seed = seed * 1664525 + 1013904223;
            distance[from][to] = (seed >> 8) % nodes < 6 ? 1 + (seed >> 25) : FAR;
        }
        distance[from][(from + 1) % nodes] = 100;
        distance[from][from] = 0;
    }
}

static void shorten(void) {
    for (int via = 0; via < nodes; via++)
        for (int from = 0; from < nodes; from++) {
            int first_leg = distance[from][via];
            for (int to = 0; to < nodes; to++) {
                int detour = first_leg + distance[via][to];
                distance[from][to] = detour < distance[from][to] ? detour : distance[from][to];
            }
        }
}

int main(int argc, char **argv) {
    nodes = argc > 1 ? atoi(argv[1]) : 45;
    connect_at_random();
    shorten();
    int centre = 0, radius = FAR;
    long total = 0;
    for (int from = 0; from < nodes; from++) {
        int farthest = 0;
        for (int to = 0; to < nodes; to++) {
            total += distance[from][to];
            if (distance[from][to] > farthest)
                farthest = distance[from][to];
        }
        if (farthest < radius)
            centre = from, radius = farthest;
    }
    printf("node %d reaches all within %d; the mean distance is %.2f\n", centre, radius,
           (double)total / nodes / nodes);
}
