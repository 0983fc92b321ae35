//! What a profile changes in a program, and that the program stays right on other inputs.

use crate::folder::Folder;

const PRELUDE: &str = "int atoi(const char *), printf(const char *, ...);\n";

/// The IR with and without a profile, which comes from the first input. On every input the build
/// with the profile does what the one at `-O0` does.
#[track_caller]
fn builds(source: &str, flags: &str, inputs: &[&str]) -> [String; 2] {
    let folder = Folder::with(&[("a.c", &format!("{PRELUDE}{source}"))]);
    folder.run("jibc a.c -o plain");
    let train =
        format!("a.c {flags} --verify-each -fprofile-use=counts -o guided -- {}", inputs[0]);
    folder.run(&format!("jibc pgo {train}"));
    for input in inputs {
        let [plain, guided] =
            ["plain", "guided"].map(|it| folder.try_run(&format!("./{it} {input}")));
        assert_eq!(guided, plain, "{input}");
    }
    ["-fprofile-use=counts", ""]
        .map(|flag| folder.run(&format!("jibc -O2 {flags} {flag} --emit=ir a.c")))
}

/// The definition of a function.
#[track_caller]
fn body<'a>(ir: &'a str, name: &str) -> &'a str {
    let is_wanted = |text: &&str| text.lines().next().unwrap().contains(&format!("@{name}("));
    ir.split("\ndefine ").skip(1).find(is_wanted).unwrap().split("\n}").next().unwrap()
}

#[test]
fn the_usual_target_of_a_call_is_inlined() {
    let source = "static unsigned mix(unsigned x) { return x * 12345; }
        static unsigned flip(unsigned x) { return x ^ 54321; }
        unsigned (*steps[])(unsigned) = {mix, flip};
        int main(int argc, char **argv) {
            unsigned x = 1, period = atoi(argv[1]);
            for (int i = 0; i < 5000; i++) x = steps[(i & period) == 0](x);
            printf(\"%u\", x);
        }";
    let [guided, plain] = builds(source, "", &["63", "0", "1"]);
    assert!(body(&guided, "main").contains("12345") && !body(&guided, "main").contains("54321"));
    assert!(!body(&plain, "main").contains("12345"));
}

#[test]
fn equally_frequent_targets_are_all_inlined_and_so_is_a_whole_table() {
    for (storage, count) in [("", 4), ("static const", 12)] {
        let each = |item: &dyn Fn(u32) -> String| (0..count).map(item).collect::<String>();
        let source = format!(
            "{} typedef unsigned (*step)(unsigned); {storage} step steps[] = {{{}}};
            int main(int argc, char **argv) {{
                unsigned x = 1;
                for (int i = 0, n = atoi(argv[1]); i < 6000; i++) x = steps[i % n](x);
                printf(\"%u\", x);
            }}",
            each(&|i| format!(
                "static unsigned f{i}(unsigned x) {{ return x / 9 ^ {}; }}",
                7000 + i
            )),
            each(&|i| format!("f{i},"))
        );
        let [guided, _] = builds(&source, "", &[&count.to_string(), "3", "13"]);
        let is_inlined = |i: &u32| body(&guided, "main").contains(&(7000 + i).to_string());
        assert!((0..count).all(|i| is_inlined(&i)), "{guided}");
    }
}

#[test]
fn the_usual_divisor_is_multiplied_by() {
    let source = "int main(int argc, char **argv) {
            int divisor = atoi(argv[1]), x = 1;
            for (int i = 0; i < 5000; i++) x = (x * 31 - i) % divisor;
            printf(\"%d\", x);
        }";
    let [guided, plain] = builds(source, "", &["1009", "7", "-1", "0"]);
    assert!(guided.contains(", 1009") && !plain.contains(", 1009"), "{guided}");
}

#[test]
fn a_loop_is_unrolled_for_its_usual_count_and_traps_alike_for_others() {
    let source = "unsigned weights[6] = {1, 2, 3, 4, 5, 6};
        int main(int argc, char **argv) {
            unsigned x = 1;
            for (int i = 0, n = atoi(argv[1]); i < 5000; i++)
                for (int k = 0; k < n; k++) x = x * 777 + weights[k];
            printf(\"%u\", x);
        }";
    let inputs = ["4", "-1", "0", "3", "5", "7"];
    let [unrolled, _] = builds(source, "", &inputs);
    let [rolled, _] = builds(source, "--disable-pass=loop-usual-trips", &inputs[..1]);
    assert!(unrolled.matches(", 777").count() > rolled.matches(", 777").count() + 1, "{unrolled}");
}

#[test]
fn only_the_usual_path_of_a_large_function_is_inlined() {
    let source = format!(
        "int cache[64], misses;
        int look_up(int key) {{
            int slot = key & 63;
            if (key > 5 && cache[slot] == key) return slot * 4321;
            if (key > 7 && cache[(slot + 1) & 63] == key) return slot * 1234;
            {}
            return cache[(slot + (key & 1)) & 63] = key;
        }}
        int main(int argc, char **argv) {{
            long sum = 0;
            for (int i = 0, keys = atoi(argv[1]); i < 5000; i++) sum += look_up(8 + i % keys * 3);
            printf(\"%ld %d\", sum, misses);
        }}",
        "if (++misses % 4000 == 0) printf(\"%d \", key);".repeat(60)
    );
    let [guided, _] = builds(&source, "", &["20", "500"]);
    let main = body(&guided, "main");
    assert!(main.contains("4321") && main.contains("1234") && main.contains("@look_up("), "{main}");
    assert!(!main.contains("4000"), "{main}");
}

#[test]
fn a_biased_branch_stays_and_an_even_one_becomes_a_select() {
    let source = "int main(int argc, char **argv) {
            unsigned x = 1, y = 0, limit = atoi(argv[1]);
            for (int i = 0; i < 5000; i++) {
                x = x * 1664525 + 1013904223;
                if (x >> 24 < limit) y = (y ^ x) + (y >> 3);
            }
            printf(\"%u\", y);
        }";
    let selects = |input| builds(source, "", &[input])[0].contains("select");
    assert_eq!(["128", "1"].map(selects), [true, false]);
}

#[test]
fn a_function_that_never_ran_stays_small_unless_the_training_is_partial() {
    let source = "void scale(int n, unsigned a[n]) { for (int i = 0; i < n; i++) a[i] += 3; }
        void (*chosen)(int, unsigned *) = scale;
        int main(int argc, char **argv) {
            unsigned a[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
            if (argc > 1) chosen(9, a);
            printf(\"%u\", a[8]);
        }";
    let is_vectorised = |ir: &String| body(ir, "scale").contains(" x i32>");
    assert_eq!(builds(source, "", &["", "1"]).each_ref().map(is_vectorised), [false, true]);
    assert!(is_vectorised(&builds(source, "-fprofile-partial-training", &[""])[0]));
}

#[test]
fn hot_functions_come_first_and_calls_across_files_are_inlined() {
    let main = "int atoi(const char *), step(int), idle(int), seldom(int), often(int);
        int main(int argc, char **argv) {
            int x = seldom(argc);
            for (int i = atoi(argv[1]); i > 0; i--) x = often(step(x));
            return x > 99 ? idle(x) : 0;
        }";
    let rest = "#define KEPT __attribute__((noinline))
        KEPT int idle(int x) { return x / 7; }
        KEPT int seldom(int x) { return x + 1; }
        KEPT int often(int x) { return x % 50; }
        int step(int x) { return x * 3 + 1; }";
    let folder = Folder::with(&[("a.c", main), ("b.c", rest)]);
    folder.run("jibc pgo a.c b.c -- 5000");
    let order = folder.run("nm -n a.out | grep -owE 'idle|seldom|often|step'");
    assert_eq!(order, "idle\noften\nseldom\n");
}
