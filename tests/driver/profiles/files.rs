//! Where a profile goes, and what happens to files that are none.

use std::fs;

use jib_midend::profile::{FormatError, Profile};

use super::{DEFAULT, STEPS, line_count};
use crate::folder::Folder;
use crate::support::{files_under, root};

fn instrumented() -> Folder {
    let folder = Folder::with(&[("a.c", STEPS)]);
    folder.run("jibc -O2 -fprofile-generate a.c");
    folder
}

#[test]
fn the_flag_and_the_environment_name_the_file() {
    let folder = instrumented();
    folder.run("mkdir counts; jibc -fprofile-generate=counts a.c; ./a.out 1");
    folder.run("jibc '-fprofile-generate=100% odd' a.c; ./a.out 2; JIB_PROFILE_FILE=b ./a.out 3");
    let names = ["counts/default.jibprof", "100% odd", "b"];
    assert_eq!(names.map(|name| folder.calls(name, ["step"])), [[1], [2], [3]]);
    assert_eq!(folder.messages("jibc -O2 -fprofile-use=counts a.c"), "");
}

#[test]
fn a_program_that_cannot_write_its_profile_says_so_and_runs() {
    let folder = instrumented();
    folder.run("./a.out 1; head -c 100 default.jibprof >cut; mkdir directory");
    let cases = [
        ("", "absent/p", "No such file"),
        ("", "directory", "Is a directory"),
        ("", "/dev/full", "No space left"),
        ("ulimit -f 1;", "large", "File too large"),
        ("", "a.c", "it is not a Jib profile"),
        ("", "cut", "it is truncated"),
    ];
    for (limit, path, reason) in cases {
        let (status, output, messages) =
            folder.try_run(&format!("{limit} JIB_PROFILE_FILE={path} ./a.out 20"));
        assert_eq!((status, &*output), (Some(0), "220"), "{path}");
        assert!(messages.contains(&format!("{path}': {reason}")), "{messages}");
    }
    assert_eq!((folder.read("a.c"), folder.size("cut")), (STEPS.into(), 100));
}

#[test]
fn a_file_that_is_no_whole_profile_is_an_error_that_names_it() {
    let folder = instrumented();
    folder.run("./a.out 1");
    let good = fs::read(folder.path(DEFAULT)).unwrap();
    let with_byte =
        |offset: usize, byte: u8| [&good[..offset], &[byte], &good[offset + 1..]].concat();
    let cases = [
        (Vec::new(), "it is truncated"),
        (good[..good.len() - 1].to_vec(), "it is truncated"),
        (b"\x81rforpl\xff of another compiler".to_vec(), "it is not a Jib profile"),
        (with_byte(8, 99), "it has format version 99"),
        (with_byte(90, b'?'), "it is damaged"),
    ];
    for (bytes, reason) in cases {
        folder.write("bad", bytes);
        for command in
            ["-O2 -fprofile-use=bad a.c -o new", "profile show bad", "profile merge bad -o new"]
        {
            folder.refuses(&format!("jibc {command}"), &format!("profile 'bad': {reason}"));
        }
    }
    folder.refuses("jibc -fprofile-use=absent a.c -o new", "profile 'absent': No such file");
}

#[test]
fn no_cut_or_changed_byte_upsets_the_reader() {
    let stored = fs::read(root().join("tests/driver/profiles/stored/version-1.jibprof")).unwrap();
    let compact = Profile::read(&stored).unwrap().to_bytes();
    assert_eq!(Profile::read(&compact), Profile::read(&stored));
    for offset in 0..compact.len() {
        assert_eq!(Profile::read(&compact[..offset]), Err(FormatError::Truncated));
        for byte in [0, 0x7f, 0xff] {
            let mut changed = compact.clone();
            changed[offset] = byte;
            if let Ok(profile) = Profile::read(&changed) {
                assert!(profile.hot_count() > 0);
            }
        }
    }
}

#[test]
fn the_profiles_of_every_format_version_still_fit() {
    let stored = root().join("tests/driver/profiles/stored");
    let samples = files_under(&stored, "jibprof");
    assert!(!samples.is_empty());
    for sample in samples {
        let folder = Folder::with(&[]);
        folder.write("sample.c", fs::read(stored.join("sample.c")).unwrap());
        folder.write(DEFAULT, fs::read(sample).unwrap());
        let names = ["main", "classify", "twice", "negated", "never"];
        assert_eq!(folder.calls(DEFAULT, names), [2, 1998, 1800, 198, 0]);
        assert_eq!(line_count(&folder.profile(DEFAULT), "classify", 18), 374);

        let ir = folder.run("jibc -O2 -Werror -fno-inline -fprofile-use --emit=ir sample.c");
        assert!(ir.contains("call i32 @twice(") && ir.contains(", 1009"), "{ir}");
        folder.run("jibc -fprofile-generate sample.c; ./a.out 1000 1009");
        assert_eq!(folder.calls(DEFAULT, names), [3, 2997, 2700, 297, 0]);
    }
}
