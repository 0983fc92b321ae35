// What the callers pass, what a table holds and what is ever stored all bound an index.
// remark: [ipsccp]
// remark: all calls of this function
// remark: all values that this variable ever holds
// out: 24 7
#include <stdio.h>

static const unsigned char order[4] = {2, 0, 3, 1};
static int weights[4], latest;

__attribute__((noinline, checks_proved)) static int weight(int position) {
    return weights[order[position]];
}

__attribute__((noinline, checks_proved)) static int latest_weight(void) {
    return weights[latest];
}

__attribute__((noinline)) void put(unsigned key, int value) {
    latest = key % 4;
    weights[latest] = value;
}

int main(int argc, char **argv) {
    int sum = 0;
    for (int key = 0; key < 4; key++)
        put(key + argc, key + 3 + argc);
    for (int position = 0; position < 3 + argc; position++)
        sum += weight(position & 3);
    printf("%d %d\n", sum + 2, latest_weight());
}
