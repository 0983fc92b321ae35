/* `@` is the program's number, `ELEMENT` a type, `POOL` its pool and `LOOPS` the shapes. */
static struct device shared@ = { 1, 2, 3 };

`__attribute__((noinline))|__attribute__((noinline))|` static void
kernel@(int rounds, int n, ELEMENT a[n], ELEMENT *p, ELEMENT *q, ELEMENT **slots, ELEMENT **slot, long *words, long *word,
        int *divisors, int *divisor, long low, long high, struct device *device, int x) {
  typedef ELEMENT element;
  struct device *own = &shared@, local = { x }, seen = { 0 };
  unsigned u = 0;
  int s = 0, touches = 0;
LOOPS
  printf("%d %u %d\n%d volatile\n", s, u, seen.id, touches);
}

static void program@(void) {
  choose();
  int rounds = below(5) ? n - below(2) : below(5) - 2, watched = below(2) * below(80), divisors[80];
  ELEMENT *a = cut_POOL(0, n), *p = cut_POOL(1, n), *q = below(2) ? p + below(19) - 9 : cut_POOL(2, n), *slots[80];
  long words[80], low = below(2) ? brink() : 0, high = below(2) ? low + (unsigned long)rounds : brink();
  struct device device = { 4, 5, 6 };
  for (int i = 0; i < 80; i++) slots[i] = q + i % 7, words[i] = (long)slots[i], divisors[i] = 1 + below(9);
  /* The first cells are of no use until a loop's first round has written them. */
  slots[0] = 0, words[0] = 0, divisors[0] = -below(2);
  /* Where no round runs, nothing is behind the pointers. */
  int is_idle = rounds <= 0;
#define OR_NULL(pointer) (is_idle ? 0 : pointer)
  kernel@(rounds, n, a, OR_NULL(p), OR_NULL(q), OR_NULL(slots), OR_NULL(slots + watched), OR_NULL(words),
          OR_NULL(words + watched), OR_NULL(divisors), OR_NULL(divisors + watched), low, high, OR_NULL(&device), x);
  show_POOL(a, n);
  show_POOL(p - 12, 2 * n + 24);
  show_POOL(q, n);
  show_int(divisors, 80);
  show_int(table, 80);
}
