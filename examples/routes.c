// Plans routes on a road map: fewest turns by breadth-first search, least time by Dijkstra's
// algorithm.
//
// usage: routes [side [trips]]
// train: 120 5
// time: 300 22

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#if __has_attribute(counted_by)
#define COUNTED_BY(member) __attribute__((counted_by(member)))
#else
#define COUNTED_BY(member)
#endif

struct road {
    int to, minutes;
};

struct town {
    int road_count;
    struct road roads[6];
};

struct map {
    int size;
    struct town towns[] COUNTED_BY(size);
};

struct queue {
    int capacity, size;
    struct road entries[] COUNTED_BY(capacity);
};

static unsigned seed = 42;

static int random_below(int limit) {
    seed = seed * 1664525 + 1013904223;
    return (seed >> 8) % limit;
}

static void add_road(struct map *map, int a, int b, int minutes) {
    struct town *from = &map->towns[a], *to = &map->towns[b];
    from->roads[from->road_count++] = (struct road){b, minutes};
    to->roads[to->road_count++] = (struct road){a, minutes};
}

static struct map *make_map(int side) {
    struct map *map = calloc(1, sizeof *map + side * side * sizeof(struct town));
    map->size = side * side;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            int here = y * side + x;
            if (x + 1 < side)
                add_road(map, here, here + 1, 1 + random_below(30));
            if (y + 1 < side && (x == 0 || random_below(5)))
                add_road(map, here, here + side, 1 + random_below(30));
            if (x + 1 < side && y + 1 < side && !random_below(4))
                add_road(map, here, here + side + 1, 1 + random_below(40));
        }
    return map;
}

static void push(struct queue *queue, struct road entry) {
    int at = queue->size++;
    while (at > 0 && queue->entries[(at - 1) / 2].minutes > entry.minutes) {
        queue->entries[at] = queue->entries[(at - 1) / 2];
        at = (at - 1) / 2;
    }
    queue->entries[at] = entry;
}

static struct road pop(struct queue *queue) {
    struct road first = queue->entries[0], last = queue->entries[--queue->size];
    int at = 0;
    for (int child = 1; child < queue->size; at = child, child = 2 * child + 1) {
        if (child + 1 < queue->size && queue->entries[child + 1].minutes < queue->entries[child].minutes)
            child++;
        if (last.minutes <= queue->entries[child].minutes)
            break;
        queue->entries[at] = queue->entries[child];
    }
    queue->entries[at] = last;
    return first;
}

static void least_time(const struct map *map, int start, int n, int minutes[n]) {
    struct queue *queue = malloc(sizeof *queue + 6 * n * sizeof(struct road));
    queue->capacity = 6 * n;
    queue->size = 0;
    for (int i = 0; i < n; i++)
        minutes[i] = INT_MAX;
    minutes[start] = 0;
    push(queue, (struct road){start, 0});
    while (queue->size > 0) {
        struct road reached = pop(queue);
        if (reached.minutes > minutes[reached.to])
            continue;
        const struct town *town = &map->towns[reached.to];
        for (int i = 0; i < town->road_count; i++) {
            struct road next = {town->roads[i].to, reached.minutes + town->roads[i].minutes};
            if (next.minutes < minutes[next.to]) {
                minutes[next.to] = next.minutes;
                push(queue, next);
            }
        }
    }
    free(queue);
}

static void fewest_roads(const struct map *map, int start, int n, int roads[n], int waiting[n]) {
    for (int i = 0; i < n; i++)
        roads[i] = -1;
    int head = 0, tail = 0;
    roads[start] = 0;
    waiting[tail++] = start;
    while (head < tail) {
        int here = waiting[head++];
        for (int i = 0; i < map->towns[here].road_count; i++) {
            int next = map->towns[here].roads[i].to;
            if (roads[next] < 0) {
                roads[next] = roads[here] + 1;
                waiting[tail++] = next;
            }
        }
    }
}

int main(int argc, char **argv) {
    int side = argc > 1 ? atoi(argv[1]) : 20, trips = argc > 2 ? atoi(argv[2]) : 4;
    struct map *map = make_map(side);
    int n = map->size;
    int *minutes = malloc(n * sizeof(int)), *roads = malloc(n * sizeof(int));
    int *waiting = malloc(n * sizeof(int));
    for (int trip = 0; trip < trips; trip++) {
        int start = random_below(n);
        int goal = random_below(n);
        least_time(map, start, n, minutes);
        fewest_roads(map, start, n, roads, waiting);
        printf("%d to %d: %d minutes, or %d roads\n", start, goal, minutes[goal], roads[goal]);
    }
    free(minutes);
    free(roads);
    free(waiting);
    free(map);
}
