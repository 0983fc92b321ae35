int printf(const char *, ...);
long atol(const char *);
void *calloc(unsigned long, unsigned long);

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct box { int count; int *data; };
struct list { int count; short items[] __attribute__((counted_by(count))); };

struct device { int id; volatile int status; volatile unsigned ready : 3, rest : 29; volatile short flags[2]; long total; };

static unsigned long state;
static int n, m, h, x, extremes, overlaps, table[80], *cell;
static struct box box;
static struct list *list;

static int below(int limit) {
  state = state * 6364136223846793005ul + 1442695040888963407ul;
  return (state >> 33) % limit;
}

/* Mostly small; on some inputs, now and then near a limit of `int` or `long`. */
static long datum(int width) {
  if (!extremes || below(extremes)) return below(24) - (extremes & 1) * 8;
  long large = (width == 8 ? 0x7fffffffffffffff : 0x7fffffff) >> below(3) * below(9);
  return below(2) ? large - below(12) : -large - 1 + below(12);
}

static unsigned long bits(double value) {
  union { double real; unsigned long whole; } both = { value };
  return value != value ? 0 : both.whole;
}

/* Each slot has a stretch of its own, unless the input lets arrays overlap. */
#define POOL(T, name) \
  static T pool_##name[8 * 1200]; \
  __attribute__((noinline)) static T *cut_##name(int slot, int length) { \
    T *start = pool_##name + (overlaps && below(2) ? 0 : slot * 1200) + 100 + below(overlaps + 4); \
    for (int i = -4; i < length + 4; i++) start[i] = datum(sizeof(T)); \
    return start; \
  } \
  __attribute__((noinline)) static void show_##name(T *start, int length) { \
    unsigned long hash = 0; \
    for (int i = 0; i < length; i++) hash = hash * 31 + ((T)0.5 ? bits(start[i]) : (unsigned long)start[i]); \
    printf("%lx\n", hash); \
  }
POOL(int, int)
POOL(unsigned, unsigned)
POOL(long, long)
POOL(short, short)
POOL(unsigned char, unsigned_char)
POOL(signed char, signed_char)
POOL(float, float)
POOL(double, double)

/* Inlining it makes passes run once more. */
static int same(int value) { return value; }

/* A number at which a counter of 32 or 64 bits, or its distance from another, may wrap. */
static long brink(void) {
  static const long middling[] = { 0, 5, -1, 1l << 31, -(1l << 31), 1l << 32, 1l << 62 };
  unsigned long start = below(3) ? 0x7ffffffffffffffful + below(2) : middling[below(7)];
  return start + (below(2) ? 0 : below(2) ? below(7) - 3 : -below(80));
}

static void choose(void) {
  below(1);
  n = 4 + (below(4) ? below(72) : below(6));
  m = n + (below(6) ? below(2) : -(n > 4));
  h = 4 + below(5);
  extremes = below(2) ? 0 : 20 + below(100);
  overlaps = below(3) ? 0 : 1 + below(40);
  x = below(8) ? 1 + below(6) : datum(4);
  box.count = n;
  box.data = cut_int(6, n);
  cell = cut_int(7, 1);
  *cell = n;
  list = calloc(1, sizeof *list + 2 * 80);
  list->count = n;
  for (int i = 0; i < n; i++) list->items[i] = datum(2), table[i] = datum(4);
}
