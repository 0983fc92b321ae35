// Renders shiny spheres on a chequered floor, and shows the picture as text.
//
// usage: ray_tracer [width [height]]
// train: 480 300
// time: 2000 1200

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float x, y, z;
} Vec;

typedef struct {
    Vec centre;
    float radius, shade, shine;
} Sphere;

static const Sphere scene[] = {
    {{0, -1000, 0}, 1000, 0.8f, 0.1f}, {{0, 1, 6}, 1, 0.9f, 0.6f},       {{-2.2f, 0.7f, 5}, 0.7f, 0.6f, 0.3f},
    {{2, 0.5f, 4.5f}, 0.5f, 1, 0.2f},  {{3.5f, 1.5f, 9}, 1.5f, 0.4f, 0.8f}, {{-0.8f, 0.3f, 3.5f}, 0.3f, 1, 0},
};

static Vec add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vec subtract(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vec scale(Vec a, float by) { return (Vec){a.x * by, a.y * by, a.z * by}; }
static float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec unit(Vec a) { return scale(a, 1 / sqrtf(dot(a, a))); }

static const Sphere *first_hit(Vec from, Vec direction, float *distance) {
    const Sphere *nearest = NULL;
    *distance = 100;
    for (size_t i = 0; i < sizeof scene / sizeof *scene; i++) {
        Vec to_centre = subtract(scene[i].centre, from);
        float along = dot(to_centre, direction);
        float squared = along * along - dot(to_centre, to_centre) + scene[i].radius * scene[i].radius;
        if (squared < 0)
            continue;
        float t = along - sqrtf(squared);
        if (t > 0.01f && t < *distance) {
            *distance = t;
            nearest = &scene[i];
        }
    }
    return nearest;
}

static float trace(Vec from, Vec direction, int bounces) {
    float distance;
    const Sphere *sphere = first_hit(from, direction, &distance);
    if (!sphere)
        return 0.05f + 0.2f * fabsf(direction.y);
    Vec point = add(from, scale(direction, distance));
    Vec normal = unit(subtract(point, sphere->centre));
    Vec to_light = unit(subtract((Vec){-6, 9, -2}, point));
    float light = dot(normal, to_light), shade = sphere->shade;
    if (light < 0 || first_hit(point, to_light, &distance))
        light = 0;
    if (sphere == scene && ((int)(point.x + 200) + (int)(point.z + 200)) % 2)
        shade /= 3;
    float own = shade * (0.15f + 0.85f * light);
    if (bounces == 0 || sphere->shine == 0)
        return own;
    Vec mirrored = subtract(direction, scale(normal, 2 * dot(direction, normal)));
    return own * (1 - sphere->shine) + sphere->shine * trace(point, mirrored, bounces - 1);
}

int main(int argc, char **argv) {
    int width = argc > 1 ? atoi(argv[1]) : 72, height = argc > 2 ? atoi(argv[2]) : 48;
    enum { ROWS = 24, COLUMNS = 72 };
    float sum[ROWS][COLUMNS] = {0};
    int count[ROWS][COLUMNS] = {0};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            Vec direction = unit((Vec){1.2f * x / width - 0.6f, 0.3f - 0.8f * y / height, 1});
            int row = y * ROWS / height, column = x * COLUMNS / width;
            sum[row][column] += trace((Vec){0, 1.4f, 0}, direction, 4);
            count[row][column]++;
        }
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            putchar(" .:-=+*#%@@"[count[row][column] ? (int)(10 * sum[row][column] / count[row][column]) : 0]);
        puts("|");
    }
}
