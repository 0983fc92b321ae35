//! `jibc pgo`, `jibc profile`, and profiles in make and CMake projects.

use super::{DEFAULT, STEPS};
use crate::folder::{Folder, words};
use crate::support::root;

#[test]
fn pgo_shows_its_steps_and_leaves_only_the_program() {
    let folder = Folder::with(&[("a.c", STEPS)]);
    let messages = folder.messages("jibc pgo a.c -o fast -- 1000");
    let steps: Vec<&str> = messages.lines().map(|line| &line[..15]).collect();
    assert_eq!(steps, ["jibc pgo: [1/3]", "jibc pgo: [2/3]", "jibc pgo: [3/3]"]);
    assert_eq!(folder.run("./fast 30"), "330");
    assert_eq!(folder.entries(), ["a.c", "fast"]);
}

#[test]
fn pgo_trains_with_scripts_and_keeps_a_profile_that_is_named() {
    let folder = Folder::with(&[("a.c", STEPS)]);
    folder.run("jibc pgo a.c -o fast -fprofile-use=kept --train './fast 10' --train 'cd /; $OLDPWD/fast 20'");
    assert_eq!(folder.calls("kept", ["main", "step"]), [2, 30]);
}

#[test]
fn a_failed_training_leaves_the_old_program() {
    let folder = Folder::with(&[("a.c", STEPS), ("fast", "old")]);
    folder.refuses("jibc pgo a.c -o fast --train './fast 1; false'", "the training failed");
    folder.refuses("jibc pgo a.c -o fast --train true", "never ran './fast'");
    folder.refuses("jibc pgo a.c -o fast --train true -- 1", "not both");
    assert_eq!(folder.read("fast"), "old");
}

#[test]
fn show_lists_functions_lines_coverage_and_fit() {
    let folder = Folder::with(&[("a.c", &format!("{STEPS}void idle(void) {{}}"))]);
    folder.run("jibc -fprofile-generate a.c; ./a.out 1000");
    folder.write("a.c", STEPS.replace("i < n", "i <= n") + "void new(void) {}");
    let listing = words(&folder.run("jibc profile show -- a.c"));
    let parts = [
        " step 1000 ",
        " rare 100 ",
        " idle 0 0.0% a.c:14 ",
        "Hottest lines: 1001 a.c:10 ",
        "Functions that ran: 3 of 4 (75%)",
        "still match: 2 of 4 changed: main not in the profile: new",
    ];
    parts.iter().for_each(|part| assert!(listing.contains(part), "{part}\n{listing}"));
    assert!(!folder.run("jibc profile show --top 2").contains("rare"));
}

#[test]
fn merge_adds_with_weights_and_later_runs_add_to_that() {
    let folder = Folder::with(&[("a.c", STEPS)]);
    folder.run(
        "jibc -O2 -fprofile-generate a.c
        JIB_PROFILE_FILE=one ./a.out 10; JIB_PROFILE_FILE=two ./a.out 200
        jibc profile merge one --weighted 3,two -o one
        JIB_PROFILE_FILE=one ./a.out 1000",
    );
    assert_eq!(folder.calls("one", ["main", "step", "rare"]), [5, 1610, 161]);
    folder.refuses("jibc profile merge --weighted two -o sum", "is not WEIGHT,FILE");

    folder.run(&format!("jibc profile merge --weighted {},one two -o huge", u64::MAX));
    assert_eq!(
        folder.run("jibc profile show huge >/dev/null; jibc run -fprofile-use=huge a.c -- 30"),
        "330"
    );
}

#[test]
fn make_and_cmake_projects_need_only_the_flags() {
    let folder = Folder::with(&[]);
    for entry in std::fs::read_dir(root().join("tests/driver/project")).unwrap() {
        let entry = entry.unwrap();
        folder.write(entry.file_name(), std::fs::read(entry.path()).unwrap());
    }
    let builds = [
        "make -B CC=jibc CFLAGS=\"-O2 -Werror $flag\" >&2; ./demo",
        "CC=jibc cmake -B build -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=Release \
            -DCMAKE_C_FLAGS_RELEASE=\"-O2 -Werror $flag\" >&2; cmake --build build >&2; build/demo",
    ];
    for build in builds {
        let outputs = ["generate", "use"]
            .map(|step| folder.run(&format!("flag=-fprofile-{step}=$PWD/{DEFAULT}; {build}")));
        assert_eq!(outputs, ["mean 2.500, deviation 1.118\n"; 2]);
        assert_eq!(folder.calls(DEFAULT, ["main", "deviation"]), [1, 1]);
        folder.run(&format!("rm {DEFAULT}"));
    }
}
