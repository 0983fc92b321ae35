// A comment `// KIND: TEXT` says that this line has such a remark, whose message, notes or help
// hold the text.

#define SQUARE(x) ((x) * (x))

struct bag {
    int count;
    int items[] __attribute__((counted_by(count)));
};

int table[100];
int bytes[256];
int next_index(void);

int guarded(int i) {
    if (i < 0 || i >= 100)
        return 0;
    return table[i]; // check-removed: bounds check in 'table[i]' removed
}

int unguarded(int i) {
    return table[i]; // check-kept: test 'i >= 0 && i < 100' once
}

int twice(int i) {
    table[i] = 1; // check-kept: 'i' is a parameter
    return table[i]; // check-removed: 'table[i]'
}

int called(void) {
    return table[next_index()]; // check-kept: is the result of 'next_index'
}

int gathered(unsigned *indices) {
    return bytes[*indices]; // check-kept: mask it: '*indices & 255'
}

int member(struct bag *bag, int i) {
    return bag->items[i]; // check-kept: i < bag->count
}

int cell(int rows, int columns, int grid[rows][columns], int j) {
    if (rows <= 0)
        return 0;
    return grid[0][j]; // check-removed: 'grid[0]' removed // check-kept: j < columns
}

int first(int n, int a[n]) {
    return a[0]; // check-kept: test '0 < n' once
}

int square(int x) {
    return SQUARE(x); // check-kept: in 'SQUARE(x)' // check-kept: compute in 'long'
}

int quotient(int a, int b) {
    return a / (b - a); // check-kept: division check in 'a / (b - a)'
}

unsigned shifted(unsigned x, int n) {
    return x << n; // check-kept: 'n & 31'
}

void clear(int n, int m, int a[n]) {
    for (int i = 0; i < m; i++) // check-removed: overflow check in 'i++' // vectorized: rounds at once
        a[i] = i; // check-moved: a test ahead of the loop
}

int total(int n, int a[n]) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i]; // check-vectorized: 'sum += a[i]' tested in all lanes
    return sum;
}

long drain(void) {
    long sum = 0;
    for (int i = 0; i < 1000; i++) // not-vectorized: it calls a function
        sum += (long)next_index() << 30; // check-kept: 'sum' is a result that the loop carries
    return sum;
}

int pushed(struct bag *bag) {
    return table[++bag->count]; // check-kept: in '++bag->count' // check-kept: an unsigned type // check-kept: put '++bag->count' in a variable 'x'
}

int strided(int n, int step) {
    int at = 0;
    while (next_index())
        table[at++] = n; // check-kept: imply 'at >= 0 && at < 100' // check-kept: a variable that the loop changes here
    return (n + 1) * -step; // check-kept: in '(n + 1) * -step' // check-kept: in '-step'
}

int last_digit(const char *text) {
    int last = 0;
    for (; *text; text++)
        last = table[*text - '0']; // check-kept: depends on a value read from memory
    return last;
}

static int halve(int x) { return x / 2; }

int halved(int x) {
    return halve(x); // inlined: halve
}
