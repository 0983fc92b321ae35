//! Turns `cc`'s spellings into ones that clap can read, and expands `@FILE`.
//!
//! ```text
//! -isystem dir -MFx.d -O -Wl,-z,now   =>   --isystem=dir --MF=x.d -O=1 --link-with=-Wl,-z,now
//! ```

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, Command};

/// Response files may name others; this stops one that names itself.
const MAX_RESPONSE_FILES: usize = 2000;

/// Flags that only the driver that links has to understand.
const LINKER_WORDS: &[&str] = &[
    "-shared",
    "-static",
    "-static-pie",
    "-pie",
    "-no-pie",
    "-rdynamic",
    "-s",
    "-r",
    "-nostdlib",
    "-nostartfiles",
    "-nodefaultlibs",
    "-static-libgcc",
    "-shared-libgcc",
];
const LINKER_PREFIXES: &[&str] = &["-Wl,", "-fuse-ld=", "-B", "-T"];
const LINKER_WORDS_WITH_VALUE: &[&str] = &["-Xlinker", "-u", "-e", "-z", "-T", "-B"];
const LINKER_QUERIES: &[&str] = &[
    "-print-search-dirs",
    "-print-prog-name=",
    "-print-file-name=",
    "-print-libgcc-file-name",
    "-print-multi-",
];

/// Flags that ask for more warnings than Jib has, or for what it does anyway.
const IGNORED: &[&str] =
    &["-pipe", "-pedantic", "-no-canonical-prefixes", "-Qunused-arguments", "-Wa,--noexecstack"];

/// Flags that ask for something that Jib does not do, though the program is right without it.
const WITHOUT_EFFECT: &[&str] = &["-pedantic-errors", "-Wa,", "-gsplit-dwarf", "-save-temps"];

/// The arguments for `definition`, without the program's name.
pub fn rewrite(arguments: Vec<OsString>, definition: &Command) -> Result<Vec<OsString>> {
    let subcommand = arguments.first().and_then(|first| definition.find_subcommand(first));
    let definition = subcommand.unwrap_or(definition);
    if !definition.get_arguments().any(|argument| argument.get_id() == "linker") {
        return Ok(arguments
            .into_iter()
            .map(|argument| with_two_dashes(argument, definition))
            .collect());
    }
    let mut rest = expand_response_files(arguments)?;
    let mut rewritten = Vec::new();
    while let Some(argument) = rest.pop_front() {
        match argument.as_bytes() {
            b"--" => rewritten.extend(std::iter::once(argument).chain(rest.drain(..))),
            b"-h" | b"--help" => rewritten.push(argument),
            [b'-', _, ..] => match rewrite_special(&argument, &mut rest)? {
                Some(replacement) => rewritten.extend(replacement),
                None => rewritten.push(rewrite_flag(&argument, &mut rest, definition)?),
            },
            _ => rewritten.push(argument),
        }
    }
    Ok(rewritten)
}

/// LLVM's tools take long flags with one dash too, and each threshold as a flag of its own.
fn with_two_dashes(argument: OsString, definition: &Command) -> OsString {
    let Some(flag) = argument.to_str().filter(|text| text.starts_with('-')) else {
        return argument;
    };
    let flag = flag.trim_start_matches('-');
    match flag.split_once('=').map_or(flag, |(name, _)| name) {
        name if definition.get_arguments().any(|known| known.get_long() == Some(name)) => {
            format!("--{flag}").into()
        }
        name if jib_midend::find_threshold(name).is_some() => format!("--threshold={flag}").into(),
        _ => argument,
    }
}

fn expand_response_files(arguments: Vec<OsString>) -> Result<VecDeque<OsString>> {
    let (mut rest, mut expanded, mut count) = (VecDeque::from(arguments), VecDeque::new(), 0);
    while let Some(argument) = rest.pop_front_if(|argument| argument != "--") {
        let Some(path) = argument.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes) else {
            expanded.push_back(argument);
            continue;
        };
        count += 1;
        ensure!(
            count <= MAX_RESPONSE_FILES,
            "more response files are named than the limit of {MAX_RESPONSE_FILES}"
        );
        let text =
            std::fs::read(path).with_context(|| format!("cannot read '{}'", path.display()))?;
        let mut text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text).to_vec();
        text.retain(|&byte| byte != b'\r');
        let words = shlex::bytes::split(&text)
            .with_context(|| format!("a quote in '{}' is not closed", path.display()))?;
        words.into_iter().rev().for_each(|word| rest.push_front(OsString::from_vec(word)));
    }
    expanded.extend(rest);
    Ok(expanded)
}

/// Handles the flags that have no entry of their own in the definition.
fn rewrite_special(
    argument: &OsStr,
    rest: &mut VecDeque<OsString>,
) -> Result<Option<Vec<OsString>>> {
    let text = argument.to_string_lossy();
    let text = text.strip_prefix('-').filter(|text| text.starts_with('-')).unwrap_or(&text);
    let starts_with_any =
        |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let for_linker = |argument: &OsStr| joined("--link-with", argument);
    Ok(Some(match text {
        "-O" => vec!["-O=1".into()],
        "-W" => vec!["-W=extra".into()],
        "-ansi" => vec!["--std=c89".into()],
        "-g0" | "-ggdb0" => vec!["--g0".into()],
        "-g1" | "-g2" | "-g3" | "-gline-tables-only" => vec!["-g".into()],
        _ if starts_with_any(&["-ggdb", "-gdwarf"]) => vec!["-g".into()],
        _ if starts_with_any(&[
            "-gno-",
            "-gz",
            "-grecord-",
            "-gstrict-",
            "-gcolumn-",
            "-param=",
        ]) =>
        {
            Vec::new()
        }
        _ if IGNORED.contains(&text) => Vec::new(),
        _ if starts_with_any(WITHOUT_EFFECT) => vec![joined("--without-effect", argument)],
        "-Xpreprocessor" => Vec::new(),
        "-param" => take_value(argument, rest).map(|_| Vec::new())?,
        _ if LINKER_WORDS_WITH_VALUE.contains(&text) => {
            vec![for_linker(argument), for_linker(&take_value(argument, rest)?)]
        }
        _ if LINKER_WORDS.contains(&text) => vec![for_linker(text.as_ref())],
        _ if starts_with_any(LINKER_PREFIXES) => vec![for_linker(argument)],
        _ if starts_with_any(LINKER_QUERIES) => vec![joined("--ask-linker", argument)],
        _ if let Some(list) = argument.as_bytes().strip_prefix(b"-Wp,") => {
            let mut words: Vec<_> = list.split(|&byte| byte == b',').collect();
            // To the preprocessor itself, these two take the name of the file.
            if let Some(index) = words.iter().position(|word| matches!(*word, b"-MD" | b"-MMD")) {
                words.insert(index + 1, b"-MF");
            }
            words
                .into_iter()
                .rev()
                .for_each(|word| rest.push_front(OsStr::from_bytes(word).into()));
            Vec::new()
        }
        _ => return Ok(None),
    }))
}

/// Finds the flag in the definition, long names first, and attaches its value.
fn rewrite_flag(
    argument: &OsStr,
    rest: &mut VecDeque<OsString>,
    definition: &Command,
) -> Result<OsString> {
    let bytes = argument.as_bytes();
    let is_long = bytes.starts_with(b"--");
    let word = &bytes[1 + usize::from(is_long)..];
    let longs = definition.get_arguments().flat_map(|flag| {
        let names = flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default());
        names.map(move |name| (flag, format!("--{name}")))
    });
    let shorts = definition
        .get_arguments()
        .filter(|_| !is_long)
        .filter_map(|flag| Some((flag, format!("-{}", flag.get_short()?))));
    for (flag, name) in longs.chain(shorts) {
        let Some(tail) = word.strip_prefix(name.trim_start_matches('-').as_bytes()) else {
            continue;
        };
        return Ok(match (tail, flag.get_action().takes_values()) {
            ([], false) => name.into(),
            ([], true) if flag.is_require_equals_set() => name.into(),
            ([], true) => joined(&name, &take_value(argument, rest)?),
            ([b'=', value @ ..], true) if name.starts_with("--") => {
                joined(&name, OsStr::from_bytes(value))
            }
            (value, true) if accepts_attached_value(flag) => {
                joined(&name, OsStr::from_bytes(value))
            }
            _ => continue,
        });
    }
    if is_long {
        // clap suggests the nearest name.
        return Ok(argument.into());
    }
    let hint = match definition.get_name() {
        _ if bytes.starts_with(b"-Rpass") => "; '--remarks' does that job",
        "run" | "pgo" => "; the program's arguments go after '--'",
        _ => "",
    };
    bail!("unknown flag '{}'{hint}", argument.display())
}

/// `-MFx.d` and `-isystem/usr` are flags with a value; `-stdlib=x` is not.
fn accepts_attached_value(flag: &Arg) -> bool {
    flag.get_short().is_some() || flag.get_long().is_some_and(|name| name.starts_with(['M', 'i']))
}

fn take_value(flag: &OsStr, rest: &mut VecDeque<OsString>) -> Result<OsString> {
    rest.pop_front().with_context(|| format!("'{}' needs a value", flag.display()))
}

fn joined(name: &str, value: &OsStr) -> OsString {
    [name.as_ref(), value].join(OsStr::new("="))
}
