// The profiles beside this file were recorded from it, one by each version of the format, and must
// go on fitting it. Change neither: a release that fails here has lost its users' profiles.

int printf(const char *, ...), atoi(const char *);

struct range { long low, high; };

static int twice(int x) { return 2 * x; }
static int negated(int x) { return -x; }
static int never(int x) { return x; }
int (*steps[])(int) = {twice, negated, never};

static int classify(int x, const struct range *range, double scale) {
    if (x < range->low || x >= range->high && !(x & 1))
        return x * scale > 100.0 ? 1 : 2;
    switch (x % 5) {
    case 0:
        x++;
    case 1:
    case 3:
        return x;
    case 4:
        break;
    default:
        goto rest;
    }
    do
        x >>= 1;
    while (x > 3);
rest:
    while (x--)
        if (x % 7 == 0)
            break;
    return x;
}

int main(int argc, char **argv) {
    int rounds = atoi(argv[1]), modulus = atoi(argv[2]), sum = 0;
    struct range range = {10, 900};
    for (int i = 0; i < rounds; i++) {
        if (i == 500)
            continue;
        sum = (sum + steps[i % 10 == 0](classify(i, &range, 0.5))) % modulus;
    }
    printf("%d\n", sum);
}
