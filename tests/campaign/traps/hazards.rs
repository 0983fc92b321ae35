//! Loops that tempt an optimiser to read too early, to count wrongly, or to copy in the wrong order.
//!
//! `hazard.c` has the variables. Only a loop of `rounds` rounds may go through a plain pointer.

use super::Generator;

const PROGRAM: &str = include_str!("hazard.c");

/// Pointers and divisors that are valid only once a round has begun, or has stored them.
const STALE: &[&str] = &[
    "for (`int|long` i = 0; i < rounds; i++) { slots[i] = `p + i|p|a + i / 2`; `u += **slot|s += **slot|q[i] = **slot|u += (*slot)[i]|**slot += 1`; }",
    "for (`int|long` i = 0; i < rounds; i++) { words[i] = (long)`p|(p + i)`; `u +=|s +=|a[i] =` *(element *)*word; }",
    "for (int i = 0; i < rounds; i++) { divisors[i] = `p[i] + 1u|x|i + 1|7`; `q[i] =|u +=|a[i] ^=` `1000|p[i]|x|(-0x7fffffff - 1)` `/|%` *divisor; }",
    "for (int i = 0; i < rounds; i++) { divisors[i] = `i % 3|x & 3|2`; `p[i] =|u +=` `a[*divisor]|x << *divisor|a[i + *divisor]`; }",
    "for (int i = 0; i < rounds; i++) `p[i] =|u +=|s +=|a[i] +=` `q[i] + *q|*p|100 / rounds|q[i] / x|x % (rounds + 1)|*divisor|device->id`;",
    "for (int j = 0; j < `n|3`; j++) for (int i = 0; i < rounds; i++) `p[i] +=|a[j] +=|u +=` `q[j]|*divisor|q[i] * (j / rounds)`;",
    "for (int i = 0; i < n; i++) if (`rounds > 0|i < rounds`) `a[i] =|u +=` `*q|p[i]|n / rounds|*divisor`;",
];

/// Counters near the ends of their types. A check or a `break` ends each loop within `n` rounds.
const WIDE: &[&str] = &[
    "typedef `long|long|unsigned long|int|unsigned` counter; counter first = low, last = high;
     for (counter i = first; i `<|<|<=|!=` last; i += `1|1|1|2|3`) `a[i - first] = x|u += a[i - first]|a[i - first] += i|s += a[i - first]`;",
    "typedef `long|long|unsigned long|int|unsigned` counter; counter first = low, last = high;
     for (counter i = last; i `>|>=|!=` first; i -= `1|1|2`) `a[last - i] = x|u += a[last - i]|a[last - i] = i`;",
    "typedef `long|long|unsigned long` counter; counter last = high; `long|int|unsigned long` k = 0;
     for (counter i = `low|0|0|5`; i `<|<|<|<=|!=` last; i += `1|3|3|4|1l << 32|1l << 61|x`, k++) `a[k] = 1|u += a[k]|a[k] = i|a[k] = i < last - 1 ? a[k] : 2`;
     u += k;",
    "typedef `long|unsigned long` counter; long k = 0; counter i = low;
     for (; i `<|<=` (counter)high; i += `1|2|1l << 62`) { if (++k > n) break; `u += i|s += 3|u += i < high - 1|`; }
     u += k + (i >> 32) + i;",
    "for (`long|long|unsigned long` i = `0|1|5`; i `<|<|<=` `high|high|high - 1`; i++) `a[i] = x|a[i] = i < high - 1 ? a[i + 1] : 2|u += a[i]|a[i - 1] += 1`;",
];

/// Copies whose two ranges may overlap, either way round.
const COPIES: &[&str] = &[
    "for (`int|long` i = 0; i < rounds; i++) `p[i]|p[i + 1]|p[i + 4]|q[i]|a[i]` = `q[i]|p[i]|p[i + 1]|p[i - 3]|a[i]`;",
    "for (int i = rounds - 1; i >= 0; i--) `p[i]|p[i + 1]|p[i - 2]|q[i]|a[i]` = `q[i]|p[i]|p[i + 1]|a[i]`;",
    "for (int i = `0|1|2`; i < n - `0|1|2`; i++) `a[i]|a[i]|a[i + 1]|a[i - 1]` = `a[i + 1]|a[i - 1]|a[i]|a[x]`;",
    "element *to = p, *from = q; for (int left = rounds; left > 0; left--) *to++ = *from++;",
    "char *to = (char *)p, *from = (char *)`p|q`; for (long i = 0; i < rounds * (long)sizeof *p; i++) to[i + `0|1|3`] = from[i + `0|1|5`];",
    "for (int i = 0; i < rounds; i++) { `p[2 * i] = q[2 * i]; p[2 * i + 1] = q[2 * i + 1]|p[i] = q[i]; q[i] = 0|a[i] = p[i]; p[i] = q[i]`; }",
    "struct pair { element first, second; } *pairs = (struct pair *)p;
     for (int i = 0; i < rounds; i++) pairs[i + `0|1`] = pairs[i + `0|1|2`];",
    "enum { LENGTH = `6|12|40|300` }; element cells[LENGTH] = {0};
     `for (int i = 0; i < LENGTH; i++) cells[i] = a[i % n]|__builtin_memcpy(cells, table, sizeof cells < sizeof table ? sizeof cells : sizeof table)`;
     cells[`0|2|3`] = x; cells[LENGTH / 2] = n;
     __builtin_memmove(cells + `0|1|2`, cells + `0|1|2`, sizeof *cells * `(LENGTH - 2)|(LENGTH / 2)|3`);
     u += cells[1] + 3u * cells[3] + 5u * cells[LENGTH / 2 + 1]; `__builtin_memcpy(a, cells + 1, 4 * sizeof *cells)|`;",
    "enum { LENGTH = `40|24|64`, STEP = `10|1|4|17` }; int cells[LENGTH]; __builtin_memcpy(cells, table, sizeof cells);
     __builtin_memmove(`cells + STEP, cells|cells, cells + STEP`, (LENGTH - STEP) * sizeof *cells);
     __builtin_memcpy(table, cells, sizeof cells); u += same(cells[`0|STEP|LENGTH - 1`]);",
];

/// Each raises `touches` by no more than the volatile accesses that it makes.
const VOLATILE: &[&str] = &[
    "for (int i = 0; i < rounds; i++, touches++) { `u +=|s +=|p[i] =|a[i] +=|(void)` (`device|own|&local`)->`status|ready|flags[i & 1]`; }",
    "for (int i = 0; i < rounds; i++, touches++) { (`device|own|&local`)->`status|ready|flags[i & 1]` `=|+=` `0|i|x|a[i + 1]`; }",
    "for (int i = 0; i < rounds; i++, touches++) { `seen = *device|seen = *own|*own = local|*device = *own|local = *device`; `u += seen.id|own->total++|`; }",
    "for (int i = 0; i < rounds; i++) if (`a[i] > 9|x > 3|i & 1`) touches++, `u += device->status|own->status = x|local.status = i|seen = *own`;",
    "volatile element *cells = p; for (int i = 0; i < rounds; i++, touches++) `cells[i] = 0|cells[i] = q[i]|q[i] = cells[i]|u += cells[i]|*cells = a[i]`;",
];

impl Generator {
    pub(super) fn hazardous_program(mut self, position: usize) -> String {
        let ty = self.pick(&["int", "int", "long", "short", "unsigned char"]);
        let mut loops = String::new();
        for _ in 0..self.rng.u8(1..=2) {
            let family = self.pick(&[STALE, STALE, WIDE, WIDE, COPIES, COPIES, VOLATILE]);
            loops += &format!("  {{ {} }}\n", self.pick(family));
        }
        let (_, template) = PROGRAM.split_once('\n').expect("its first line is a comment");
        let text = self.fill_in(&template.replace("LOOPS", &loops), 1);
        text.replace("ELEMENT", ty)
            .replace("POOL", &ty.replace(' ', "_"))
            .replace('@', &position.to_string())
    }
}

/// How many volatile accesses a run says that it has made at least.
pub fn least_volatile_accesses(output: &str) -> usize {
    output.lines().find_map(|line| line.strip_suffix(" volatile")?.parse().ok()).unwrap_or(0)
}
