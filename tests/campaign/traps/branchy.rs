//! Control flow that does not count: searches, cursors, state machines and jumps into loops.
//!
//! Each shape is a template whose holes are mostly filled rightly, and sometimes off by one.

use super::{Counter, Generator};

/// Templates in which `@` is a fresh suffix, and `BODY` a statement in which `i@` indexes.
const SHAPES: [&str; 13] = [
    "for (int lo@ = 0, hi@ = `n|n + 1|n - 1`, fuel@ = 99; lo@ `<|<=` hi@ && fuel@--;) {
     int i@ = `lo@ + (hi@ - lo@) / 2|(lo@ + hi@) / 2|(lo@ + hi@ + 1) >> 1`;
     BODY if (a[i@] < x * 4) lo@ = i@ + 1; else hi@ = `i@|i@ - 1`; }",
    "for (int i@ = 0, j@ = `n - 1|n`; i@ `<|<=` j@; i@++, j@--) { c[i@] = a[j@]; BODY }",
    "for (int i@ = 0, k@ = 0; k@ < 3 * n; k@++, i@ = i@ + 1 `==|>` `n|m` ? 0 : i@ + 1) { BODY }",
    "for (int i@ = 0, out@ = `0|1`; i@ < n; i@++) { if (a[i@] > x) c[out@++] = a[i@]; BODY }",
    "for (int k@ = 1; k@ < n; k@++) { int i@ = k@; v = a[k@];
     while (i@ `>|>=` 0 && a[i@ - 1] > v) { a[i@] = a[i@ - 1]; i@--; } a[i@] = v; BODY }",
    "for (int i@ = 0, mode@ = `0|x & 3`; i@ < n; i@++) switch (mode@) {
     case 0: BODY mode@ = a[i@] > 9 ? 1 : 0; break;
     case 1: if (b[i@] < 5) mode@ = 2; else if (i@ + 1 `<|<=` n) s += a[++i@] > 3; break;
     case 2: BODY mode@ = `0|3|1`; `break;| ` default: u += table[mode@ * `20|27`]; mode@ = 1; }",
    "{ int i@ = `0|-1`; if (x & 1) goto inside@; if (x > 3) goto late@;
     for (; i@ < n; i@++) { s += c[i@] > 4; inside@: BODY late@: u += b[i@] > 7; } }",
    "for (int i@ = 0; i@ < `n|n + 1`; i@++) { int found@ = 0, at@ = `0|-1`;
     if (i@ + 2 `<|<=` n && a[i@ + 2] > 11) found@ = 1, at@ = i@ + 2;
     BODY if (`found@|found@ + (x > 5)`) s += c[at@] > 2; }",
    "for (int i@ = `n - 1|n`; i@ >= 0; i@ -= 1 + (u & 3)) { BODY u = u * 5 + (table[i@ `& 63|+ 6|* 2`] > 6); }",
    "for (int i@ = 0, j@ = 0, k@ = 0; i@ < n / 2 && j@ < `m / 2|m`;) {
     if (a[i@] <= b[j@]) c[k@++] = a[i@++]; else c[k@++] = b[j@++]; }",
    "for (int i@ = 0, j@ = `0|1|2`; i@ < n; i@++) { if (a[i@] < 12) { v = a[j@]; a[j@++] = a[i@]; a[i@] = v; } BODY }",
    "for (int i@ = 1; i@ < `n|n + 9`; i@++) {
     if (a[i@] > 11) s = table[i@ `- 1|- 2|+ 5`] `+ 1|* 3|- s`; else if (table[i@] > s) s = table[i@]; BODY }",
    "for (int i@ = 0; i@ < n; i@++) { int count@ = `0|x|s`;
     for (`unsigned|int|unsigned long` left@ = table[i@]; left@; left@ &= left@ - 1) count@++; u += count@; BODY }",
];

impl Generator {
    pub(super) fn branchy(&mut self) {
        let suffix = self.fresh("");
        let template = self.pick(&SHAPES).replace('@', &suffix);
        let text = self.fill_in(&template, 5);
        self.counters.push(Counter {
            name: format!("i{suffix}"),
            length: "n",
            low: 0,
            margin: 0,
            is_wild: true,
        });
        for (position, piece) in text.split("BODY").enumerate() {
            if position > 0 {
                self.statement(1);
            }
            self.line(piece);
        }
        self.counters.pop();
    }
}
