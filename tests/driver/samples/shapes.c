#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum colour { RED, GREEN = 5, BLUE = -2 };
typedef struct { double x, y; } point;

struct shape {
    const char *name;
    point corners[2];
    enum colour colour;
    unsigned sides : 5;
    int tilt : 4;
    bool is_filled;
    union { int whole; float part; };
    struct shape *next;
    double (*measure)(struct shape);
};

int table[4] = {10, 20, 30, 40};
_Thread_local int depth = 7;

static double area(struct shape copy) {
    double width = copy.corners[1].x - copy.corners[0].x; // area starts
    double height = copy.corners[1].y - copy.corners[0].y;
    return width * height;
}

static inline int pick(int index) {
    return table[index]; // fails
}

static inline int pick_next(int index) {
    return pick(index + 1) * 2; // calls pick
}

__attribute__((noinline)) int sum(int count) {
    static int calls;
    _Alignas(64) long aligned = 99;
    int squares[count], total = 0;
    calls++;
    for (int i = 0; i < count; i++) {
        int total_before = total;
        squares[i] = i * i;
        total = total_before + pick_next(i); // calls pick_next
    }
    return total + squares[0] + (int)aligned; // sum ends
}

int main(int argc, char **argv) {
    struct shape box = {"box", {{1, 2}, {4, 6}}, BLUE, 4, -3, true, {.whole = 8}, NULL, area};
    double size = box.measure(box); // measures
    printf("%g\n", size);
    printf("%d\n", sum(argc > 1 ? atoi(argv[1]) : 3)); // calls sum
    return 0;
}
