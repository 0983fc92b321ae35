//! Control flow that does not count: searches, cursors, state machines and jumps into loops.
//!
//! Each shape is a template whose holes are mostly filled rightly, and sometimes off by one.

use super::{Counter, Generator};

/// `@` is a fresh suffix, `<a|b|c>` a choice that favours the first, and `BODY` a statement in
/// which `i@` indexes.
const SHAPES: [&str; 13] = [
    "for (int lo@ = 0, hi@ = <n|n + 1|n - 1>, fuel@ = 99; lo@ <LT|LE> hi@ && fuel@--;) {
     int i@ = <lo@ + (hi@ - lo@) / 2|(lo@ + hi@) / 2|(lo@ + hi@ + 1) SHR 1>;
     BODY if (a[i@] LT x * 4) lo@ = i@ + 1; else hi@ = <i@|i@ - 1>; }",
    "for (int i@ = 0, j@ = <n - 1|n>; i@ <LT|LE> j@; i@++, j@--) { c[i@] = a[j@]; BODY }",
    "for (int i@ = 0, k@ = 0; k@ LT 3 * n; k@++, i@ = i@ + 1 <==|GT> <n|m> ? 0 : i@ + 1) { BODY }",
    "for (int i@ = 0, out@ = <0|1>; i@ LT n; i@++) { if (a[i@] GT x) c[out@++] = a[i@]; BODY }",
    "for (int k@ = 1; k@ LT n; k@++) { int i@ = k@; v = a[k@];
     while (i@ <GT|GE> 0 && a[i@ - 1] GT v) { a[i@] = a[i@ - 1]; i@--; } a[i@] = v; BODY }",
    "for (int i@ = 0, mode@ = <0|x & 3>; i@ LT n; i@++) switch (mode@) {
     case 0: BODY mode@ = a[i@] GT 9 ? 1 : 0; break;
     case 1: if (b[i@] LT 5) mode@ = 2; else if (i@ + 1 <LT|LE> n) s += a[++i@] GT 3; break;
     case 2: BODY mode@ = <0|3|1>; <break;| > default: u += table[mode@ * <20|27>]; mode@ = 1; }",
    "{ int i@ = <0|-1>; if (x & 1) goto inside@; if (x GT 3) goto late@;
     for (; i@ LT n; i@++) { s += c[i@] GT 4; inside@: BODY late@: u += b[i@] GT 7; } }",
    "for (int i@ = 0; i@ LT <n|n + 1>; i@++) { int found@ = 0, at@ = <0|-1>;
     if (i@ + 2 <LT|LE> n && a[i@ + 2] GT 11) found@ = 1, at@ = i@ + 2;
     BODY if (<found@|found@ + (x GT 5)>) s += c[at@] GT 2; }",
    "for (int i@ = <n - 1|n>; i@ GE 0; i@ -= 1 + (u & 3)) { BODY u = u * 5 + (table[i@ <& 63|+ 6|* 2>] GT 6); }",
    "for (int i@ = 0, j@ = 0, k@ = 0; i@ LT n / 2 && j@ LT <m / 2|m>;) {
     if (a[i@] LE b[j@]) c[k@++] = a[i@++]; else c[k@++] = b[j@++]; }",
    "for (int i@ = 0, j@ = <0|1|2>; i@ LT n; i@++) { if (a[i@] LT 12) { v = a[j@]; a[j@++] = a[i@]; a[i@] = v; } BODY }",
    "for (int i@ = 1; i@ LT <n|n + 9>; i@++) {
     if (a[i@] GT 11) s = table[i@ <- 1|- 2|+ 5>] <+ 1|* 3|- s>; else if (table[i@] GT s) s = table[i@]; BODY }",
    "for (int i@ = 0; i@ LT n; i@++) { int count@ = <0|x|s>;
     for (<unsigned|int|unsigned long> left@ = table[i@]; left@; left@ &= left@ - 1) count@++; u += count@; BODY }",
];

impl Generator {
    pub(super) fn branchy(&mut self) {
        let suffix = self.fresh("");
        let mut text = self.pick(&SHAPES).replace('@', &suffix);
        while let Some((before, rest)) = text.split_once('<') {
            let (options, after) = rest.split_once('>').expect("a choice is closed");
            let options: Vec<&str> = options.split('|').collect();
            let choice = if self.one_in(5) { self.pick(&options) } else { options[0] };
            text = format!("{before}{choice}{after}");
        }
        for (word, operator) in
            [("LT", "<"), ("LE", "<="), ("GT", ">"), ("GE", ">="), ("SHR", ">>")]
        {
            text = text.replace(word, operator);
        }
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
