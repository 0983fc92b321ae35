//! `jibc opt`.

use crate::folder::{Folder, words};

const TWO_CALLS: &str = "\
define internal i32 @square(i32 %x) {
entry:
  %y = mul i32 %x, %x
  %z = xor i32 %y, 77
  %w = mul i32 %z, %x
  %v = sub i32 %w, %y
  %u = mul i32 %v, %z
  ret i32 %u
}

define i32 @f(i32 %x) {
entry:
  %a = call i32 @square(i32 %x)
  %b = call i32 @square(i32 %a)
  ret i32 %b
}
";

fn folder() -> Folder {
    Folder::with(&[("a.ll", TWO_CALLS)])
}

#[test]
fn reads_a_file_or_standard_input_and_writes_either_kind_of_output() {
    let folder = folder();
    let commands = [
        "jibc opt --brief a.ll",
        "jibc opt --brief -S <a.ll",
        "jibc opt --brief - -o b.ll <a.ll; cat b.ll",
        "{ printf '\\357\\273\\277; caf\\351\\r\\n'; sed 's/$/\\r/' a.ll; } | jibc opt --brief",
    ];
    commands.iter().for_each(|command| assert_eq!(folder.run(command), TWO_CALLS, "{command}"));
    assert_eq!(folder.run("jibc opt -disable-output a.ll"), "");
    folder.refuses("jibc opt a.ll -o a.ll", "a.ll");
}

#[test]
fn passes_thresholds_and_limits_decide_what_is_rewritten() {
    let folder = folder();
    let cases = [
        ("-passes=inline", 0),
        ("'-passes=cgscc(inline),function(instcombine)' -verify-each", 0),
        ("-O2", 0),
        ("-O2 --disable-pass=inline", 2),
        ("-passes=inline -inline-threshold=0", 2),
        ("-passes=inline --threshold inline-threshold=0", 2),
        ("-passes=inline --rewrite-limit=1", 1),
    ];
    for (flags, calls) in cases {
        let ir = folder.run(&format!("jibc opt {flags} a.ll"));
        assert_eq!(ir.matches("call i32 @square").count(), calls, "{flags}");
    }
    assert!(folder.run("jibc opt --print-passes").contains("\ninline\n    --inline-threshold="));
}

#[test]
fn reports_go_to_standard_error() {
    let report = |flags: &str| {
        let (status, ir, report) =
            folder().try_run(&format!("jibc opt -passes=inline,dce {flags} a.ll"));
        assert!(status == Some(0) && ir.contains("define i32 @f("), "{report}");
        words(&report)
    };
    assert_eq!(report(""), "");
    assert!(report("-stats").contains("2 inline - "));
    assert!(report("-time-passes").contains(" ms inline"));
    assert!(report("--rewrite-limit=1").contains("inline"));
    assert!(report("-print-after=dce").contains("; *** IR Dump After dce on f ***"));
    let changes = report("-print-changed -filter-print-funcs=f");
    assert!(changes.contains("After inline on f") && !changes.contains("dce on"), "{changes}");
}

#[test]
fn mistakes_are_named_with_their_positions() {
    let folder = folder();
    folder.write("typo.ll", TWO_CALLS.replace("%y, 77", "%q, 77"));
    folder.write("bitcode", b"BC\xc0\xde");
    let cases = [
        ("typo.ll -o out.ll", "typo.ll:4:16: "),
        ("<typo.ll", "<stdin>:4:16: "),
        ("bitcode", "llvm-dis"),
        ("absent.ll", "cannot read 'absent.ll'"),
        ("-passes=inlin a.ll", "unknown pass `inlin`"),
        ("-print-after=inlin a.ll", "unknown pass `inlin`"),
        ("--threshold=size=1 a.ll", "unknown threshold `size`"),
        ("-inline-threshold=many a.ll", "invalid value"),
    ];
    for (arguments, message) in cases {
        folder.refuses(&format!("jibc opt {arguments}"), message);
    }
}
