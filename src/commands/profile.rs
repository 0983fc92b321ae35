//! `jibc profile show` and `jibc profile merge`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jib_midend::profile::{FunctionProfile, Profile};

use crate::cli::{self, ProfileCommand};
use crate::compile::{self, read_profile};
use crate::settings::Settings;
use crate::system::output;

const HOTTEST_LINES: usize = 10;

pub fn execute(command: &ProfileCommand) -> Result<()> {
    match command {
        ProfileCommand::Show { profile, top, build } => {
            let profile = read_profile(profile)?;
            let listing = functions(&profile, *top) + &lines(&profile) + &coverage(&profile);
            output::print((listing + &match_with(&profile, build)?).as_bytes())
        }
        ProfileCommand::Merge { profiles, weighted, output } => merge(profiles, weighted, output),
    }
}

fn merge(profiles: &[PathBuf], weighted: &[String], destination: &Path) -> Result<()> {
    let mut sum = Profile::default();
    for path in profiles {
        sum.add(read_profile(path)?, 1);
    }
    for input in weighted {
        let parts =
            input.split_once(',').and_then(|(weight, path)| Some((weight.parse().ok()?, path)));
        let (weight, path) =
            parts.with_context(|| format!("'{input}' is not WEIGHT,FILE with a whole number"))?;
        sum.add(read_profile(path.as_ref())?, weight);
    }
    output::write(destination, &sum.to_bytes())
}

fn functions(profile: &Profile, top: Option<usize>) -> String {
    let mut ranked: Vec<(&FunctionProfile, u128)> =
        profile.functions().map(|f| (f, f.work())).collect();
    let total: u128 = ranked.iter().map(|(_, work)| work).sum();
    ranked.sort_by_key(|&(_, work)| Reverse(work));
    ranked.truncate(top.unwrap_or(usize::MAX));
    let width = ranked.iter().map(|(function, _)| function.outline.name.len()).fold(8, usize::max);
    let mut text =
        format!("{:width$} {:>14} {:>7}  {}\n", "function", "calls", "work", "defined at");
    for (FunctionProfile { outline, entry_count, .. }, work) in ranked {
        let share = percent(work, total);
        _ = writeln!(
            text,
            "{:width$} {entry_count:14} {share:6.1}%  {}:{}",
            outline.name, outline.file, outline.line
        );
    }
    text
}

fn lines(profile: &Profile) -> String {
    let mut totals: BTreeMap<(&str, u32), u64> = BTreeMap::new();
    for function in profile.functions() {
        // A line runs as often as its most frequent block.
        let mut own: BTreeMap<u32, u64> = BTreeMap::new();
        for (block, count) in function.outline.blocks.iter().zip(function.block_counts()) {
            for &line in block.lines.iter().filter(|_| count > 0) {
                own.entry(line).and_modify(|most| *most = count.max(*most)).or_insert(count);
            }
        }
        for (line, count) in own {
            let total = totals.entry((&function.outline.file, line)).or_default();
            *total = total.saturating_add(count);
        }
    }
    let mut ranked: Vec<_> = totals.into_iter().collect();
    ranked.sort_by_key(|&(_, count)| Reverse(count));
    let mut text = String::from("\nHottest lines:\n");
    for ((file, line), count) in ranked.into_iter().take(HOTTEST_LINES) {
        _ = writeln!(text, "{count:14}  {file}:{line}");
    }
    text
}

fn coverage(profile: &Profile) -> String {
    let calls = profile.functions().map(|function| function.entry_count).collect();
    let blocks = profile.functions().flat_map(FunctionProfile::block_counts).collect();
    let [functions, blocks] = [calls, blocks].map(|counts: Vec<u64>| {
        let ran = counts.iter().filter(|&&count| count > 0).count();
        format!("{ran} of {} ({:.0}%)", counts.len(), percent(ran as u128, counts.len() as u128))
    });
    format!("\nFunctions that ran: {functions}\nBlocks that ran: {blocks}\n")
}

/// How much of the profile suits the sources that `arguments` name, if there are any.
fn match_with(profile: &Profile, arguments: &[OsString]) -> Result<String> {
    if arguments.is_empty() {
        return Ok(String::new());
    }
    let settings = Settings::new(&cli::parse(arguments.to_vec())?.build, "0")?;
    let (mut matched, mut total, mut text) = (0, 0, String::new());
    for module in compile::modules(&settings)? {
        let fit = jib_midend::profile::fit(&module, profile);
        (matched, total) = (matched + fit.matched.len(), total + module.functions().count());
        for (verdict, symbols) in [("changed", fit.stale), ("not in the profile", fit.missing)] {
            symbols.into_iter().for_each(|symbol| {
                _ = writeln!(text, "  {verdict}: {}", module.symbols.name(symbol))
            });
        }
    }
    Ok(format!("Functions that still match: {matched} of {total}\n{text}"))
}

fn percent(part: u128, whole: u128) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
