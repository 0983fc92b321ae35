//! `--remarks`: the verdicts, their notes and the filters.

use serde_json::Value;

use crate::folder::{Folder, assert_in_order, line_with};
use crate::support::root;

const SAMPLE: &str = include_str!("samples/remarks.c");

/// The remarks of a command.
pub fn remarks(folder: &Folder, flags: &str) -> Vec<Value> {
    let lines = folder.run(&format!("jibc -O2 -w -c --remarks=json {flags} 2>&1"));
    lines.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

fn sample(flags: &str) -> Vec<Value> {
    remarks(&Folder::with(&[("t.c", SAMPLE)]), &format!("t.c {flags}"))
}

#[test]
fn each_line_gets_the_remarks_that_it_expects() {
    let (remarks, mut missing) = (sample(""), Vec::new());
    for (number, line) in (1..).zip(SAMPLE.lines()) {
        for (kind, text) in line.split(" // ").skip(1).map(|wish| wish.split_once(": ").unwrap()) {
            let here = remarks.iter().filter(|remark| remark["line"] == number);
            // Not the lines that notes quote, which hold these very comments.
            let says = |remark: &Value| {
                let notes = remark["notes"].as_array().unwrap().iter().map(|note| &note["text"]);
                let mut texts = notes.chain([&remark["message"], &remark["help"]]);
                texts.any(|said| said.as_str().is_some_and(|said| said.contains(text)))
            };
            if !here.clone().any(|remark| remark["kind"] == kind && says(remark)) {
                missing.push(format!("{line}\n{:#}", Value::from_iter(here.cloned())));
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}

#[test]
fn a_removed_check_names_its_pass_and_quotes_its_facts() {
    let folder = Folder::with(&[("t.c", SAMPLE)]);
    let text = folder.run("jibc -O2 -c --remarks --remarks-function=guarded t.c 2>&1");
    let line = line_with(SAMPLE, "if (i < 0 || i >= 100)");
    let remark = format!("t.c:{}:12: remark: bounds check in 'table[i]' removed", line + 2);
    let fact = [&format!("\nt.c:{line}:"), "note: from ", ": if (i < 0 || i >= 100)\n"];
    assert_in_order(&text, &[&[&remark, "(in guarded) ["][..], &fact].concat());
}

#[test]
fn a_note_cites_a_maximum_only_if_the_source_has_one() {
    let cites_maximum = |function: &str| {
        let folder = Folder::with(&[("t.c", function)]);
        folder.run("jibc -O2 -c --remarks t.c 2>&1").contains("this maximum")
    };
    assert!(cites_maximum(
        "int t[9]; int f(int i, int n) { int j = i > n ? i : n; return n > 0 && j < 9 ? t[j] : 0; }"
    ));
    assert!(!cites_maximum(
        "int t[9]; int f(int n, int a[n], int i) { return n > 8 ? 0 : a[i] ^ t[i]; }"
    ));
}

#[test]
fn filters_select_and_combine() {
    let all = sample("");
    let those = |wanted: &dyn Fn(&Value) -> bool| {
        let chosen: Vec<Value> = all.iter().filter(|remark| wanted(remark)).cloned().collect();
        assert!(!chosen.is_empty() && chosen.len() < all.len());
        chosen
    };
    let is_kept = |remark: &Value| remark["kind"] == "check-kept";
    assert_eq!(sample("--remarks-pass=inline"), those(&|remark| remark["pass"] == "inline"));
    assert_eq!(sample("--remarks-kind=check-kept --remarks-top=2"), those(&is_kept)[..2]);
    assert_eq!(
        sample("--remarks-function=twice,cell --remarks-kind=check-kept"),
        those(&|one| is_kept(one) && (one["function"] == "twice" || one["function"] == "cell"))
    );
    let folder = Folder::with(&[("t.c", SAMPLE)]);
    folder.refuses("jibc -O2 -c --remarks --remarks-kind=kept t.c", "check-kept");
    folder.refuses("jibc -O2 -c --remarks --remarks-pass=inlin t.c", "inlin");
}

#[test]
fn a_profile_orders_and_counts_them() {
    let source = "int getpid(void), rare[9], often[9];
        int main(void) {
            for (int i = 0; i < 3000; i++) {
                if (i % 100 == 0)
                    rare[getpid() % 9] = 1;
                often[getpid() % 9] = 1;
            }
        }";
    let folder = Folder::with(&[("t.c", source)]);
    folder.run("jibc -O2 -fprofile-generate t.c; ./a.out");
    let kept = remarks(&folder, "t.c -fprofile-use --remarks-kind=check-kept");
    let found: Vec<_> =
        kept.iter().map(|one| (one["line"].clone(), one["count"].clone())).collect();
    assert_eq!(found, [(6.into(), 3000.into()), (5.into(), 30.into())]);
}

#[test]
fn a_value_that_was_spilled_is_not_blamed_on_memory() {
    let names = |form: fn(u32) -> String| (0..24).map(form).collect::<String>();
    let source = format!(
        "int a[100], next(void), use(int, ...);
         int f(int n) {{
             int at = next(){};
             for (int i = 0; i < n; i++) use(i{});
             return a[at];
         }}",
        names(|i| format!(", v{i} = use(0)")),
        names(|i| format!(", v{i} ^= use(1)")),
    );
    let folder = Folder::with(&[("t.c", &source)]);
    assert!(folder.run("jibc -O2 --emit=ir t.c").contains("alloca"), "nothing was spilled");
    let kept = remarks(&folder, "t.c --remarks-kind=check-kept");
    assert_eq!(kept[0]["notes"][0]["text"], "'at' is the result of 'next'");
}

#[test]
fn the_totals_agree_with_the_final_ir_which_remarks_do_not_change() {
    let folder = Folder::with(&[("t.c", SAMPLE)]);
    let examples = ["routes", "edge_detect", "lz_pack", "sudoku"];
    let examples = examples.map(|name| format!("'{}/examples/{name}.c'", root().display()));
    for source in examples.iter().map(String::as_str).chain(["t.c"]) {
        let remarks = remarks(&folder, &format!("{source} --emit=ir -o told.ll"));
        let ir = folder.run(&format!(
            "jibc -O2 --emit=ir {source} -o plain.ll; cmp plain.ll told.ll; jibc opt --brief told.ll"
        ));
        let checks = ir.lines().filter(|line| line.contains("call void @jib.check.")).count();
        let copies = |remark: &Value| remark["copies"].as_u64().unwrap() as usize;
        assert!(checks > 0 && remarks.iter().map(copies).sum::<usize>() == checks, "{source}");
        for remark in &remarks {
            let is_consistent = match remark["kind"].as_str().unwrap() {
                "check-kept" => copies(remark) > 0,
                "check-moved" | "check-vectorized" => true,
                _ => copies(remark) == 0,
            };
            assert!(is_consistent, "{remark}");
        }
    }
}

#[test]
fn every_check_of_the_source_gets_one_verdict() {
    let folder = Folder::with(&[("t.c", SAMPLE)]);
    let written = folder.run("jibc -O0 --emit=ir t.c | jibc opt --brief");
    let verdicts = sample("--remarks-kind=check-removed,check-moved,check-vectorized,check-kept");
    assert_eq!(verdicts.len(), written.matches("call void @jib.check.").count());
}

#[test]
fn a_filter_is_enough_and_a_misspelt_function_is_named() {
    let folder = Folder::with(&[("t.c", "int a[3]; int main(int n, char **v) { return a[n]; }")]);
    assert!(folder.run("jibc -O2 --remarks-top=1 t.c 2>&1").contains("'a[n]' kept"));
    let said = folder.run("jibc -O2 --remarks-function=main,mian t.c 2>&1");
    assert!(said.contains("no function 'mian'") && !said.contains("no function 'main'"), "{said}");
}
