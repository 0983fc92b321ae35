// Lets a cluster of stars move under gravity, and watches its energy.
//
// usage: orbits [stars [steps]]
// train: 60 1000
// time: 150 4000

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SOFTENING 0.01

struct star {
    double position[3], velocity[3], mass;
};

static void advance(int n, struct star stars[n], double dt) {
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            double apart[3], squared = SOFTENING;
            for (int k = 0; k < 3; k++) {
                apart[k] = stars[i].position[k] - stars[j].position[k];
                squared += apart[k] * apart[k];
            }
            double pull = dt / (squared * sqrt(squared));
            for (int k = 0; k < 3; k++) {
                stars[i].velocity[k] -= apart[k] * stars[j].mass * pull;
                stars[j].velocity[k] += apart[k] * stars[i].mass * pull;
            }
        }
    for (struct star *star = stars; star < stars + n; star++)
        for (int k = 0; k < 3; k++)
            star->position[k] += dt * star->velocity[k];
}

static double energy(int n, const struct star stars[n]) {
    double total = 0;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 3; k++)
            total += 0.5 * stars[i].mass * stars[i].velocity[k] * stars[i].velocity[k];
        for (int j = 0; j < i; j++) {
            double squared = SOFTENING;
            for (int k = 0; k < 3; k++) {
                double apart = stars[i].position[k] - stars[j].position[k];
                squared += apart * apart;
            }
            total -= stars[i].mass * stars[j].mass / sqrt(squared);
        }
    }
    return total;
}

static double uniform(void) {
    static unsigned seed = 7;
    seed = seed * 1664525 + 1013904223;
    return seed / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 10, steps = argc > 2 ? atoi(argv[2]) : 200;
    struct star *stars = malloc(n * sizeof *stars);
    for (int i = 0; i < n; i++) {
        stars[i].mass = (0.5 + uniform()) / n;
        for (int k = 0; k < 3; k++) {
            stars[i].position[k] = 2 * uniform() - 1;
            stars[i].velocity[k] = uniform() - 0.5;
        }
    }
    for (int step = 0; step <= steps; step++) {
        if (step % (steps / 4) == 0)
            printf("step %d: energy %.9f\n", step, energy(n, stars));
        advance(n, stars, 0.001);
    }
    free(stars);
}
