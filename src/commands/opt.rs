//! `jibc opt`: runs passes on IR.

use std::collections::BTreeMap;
use std::fmt::Write;

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};
use jib_ir::text::{self, Style};
use jib_ir::{Module, Symbol};
use jib_midend::{Log, Observation, Options, PASSES, Runner, VectorUnit};

use crate::cli::OptFlags;
use crate::messages;
use crate::settings::{optimizer_options, require_passes};
use crate::system::{input, output, threads};

pub fn execute(flags: &OptFlags) -> Result<()> {
    if flags.print_passes {
        return output::print(pass_table().as_bytes());
    }
    let default = flags.level.iter().map(|level| format!("default<O{level}>"));
    let list = default.chain(flags.passes.iter().cloned()).collect::<Vec<_>>().join(",");
    let passes = jib_midend::parse_passes(&list)
        .map_err(|error| anyhow!("{error}; --print-passes lists them"))?;
    let mut options = options(flags)?;
    let mut module = input::read_ir(&flags.input, None)?;
    if module.arch == jib_ir::Arch::Aarch64 {
        options.vectors = VectorUnit::Neon;
    }
    output::ensure_distinct(
        [flags.output.clone()].into_iter().chain(flags.reproducers.clone()),
        [&*flags.input],
    )?;
    threads::start(flags.jobs.map(usize::from));

    let style = if flags.brief { Style::Brief } else { Style::Llvm };
    let dumps: Mutex<BTreeMap<Symbol, String>> = Mutex::default();
    let dump = |seen: &Observation| {
        if flags.prints_after(seen) {
            let (pass, name) = (seen.pass, seen.module.symbols.name(seen.func.symbol()));
            let text = text::print_function(seen.module, seen.func, style);
            let mut dumps = dumps.lock().unwrap_or_else(PoisonError::into_inner);
            _ = writeln!(
                dumps.entry(seen.func.symbol()).or_default(),
                "; *** IR Dump After {pass} on {name} ***\n{text}"
            );
        }
    };
    let mut runner = Runner::new(&options);
    runner.observer = Some(&dump);
    runner.run(&mut module, &passes);
    let log = runner.log;

    dumps
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .values()
        .for_each(|text| messages::print(text));
    messages::print(&log.printed);
    messages::print(&summary(flags, &module, &log));
    if let Some(path) = &flags.reproducers {
        output::write(path, text::print(&log.reproducer_module(&module), style).as_bytes())?;
    }
    if flags.disable_output {
        Ok(())
    } else {
        output::write(&flags.output, text::print(&module, style).as_bytes())
    }
}

impl OptFlags {
    fn prints_after(&self, seen: &Observation) -> bool {
        let name = seen.module.symbols.name(seen.func.symbol());
        let is_wanted = self.print_after_all
            || self.print_changed && seen.changed
            || self.print_after.iter().any(|pass| pass == seen.pass);
        is_wanted
            && (self.filter_print_funcs.is_empty()
                || self.filter_print_funcs.iter().any(|f| f == name))
    }
}

fn options(flags: &OptFlags) -> Result<Options> {
    require_passes(&flags.print_after)?;
    Ok(Options {
        reproducers: flags.reproducers.is_some(),
        time_passes: flags.time_passes,
        ..optimizer_options(&flags.optimizer)?
    })
}

/// The statistics, the times and the last rewrite, as far as they were asked for.
fn summary(flags: &OptFlags, module: &Module, log: &Log) -> String {
    let mut text = String::new();
    for stats in log.stats.iter().filter(|_| flags.stats) {
        for (event, count) in &stats.events {
            _ = writeln!(text, "{count:8} {} - {event}", stats.pass);
        }
    }
    let mut timed: Vec<_> = log.stats.iter().filter(|_| flags.time_passes).collect();
    timed.sort_by_key(|stats| std::cmp::Reverse(stats.time));
    for stats in timed {
        _ = writeln!(text, "{:10.3} ms  {}", stats.time.as_secs_f64() * 1e3, stats.pass);
    }
    if let Some(remark) = &log.last_rewrite {
        _ = writeln!(text, "note: {}", crate::remarks::last_rewrite(module, remark));
    }
    text
}

fn pass_table() -> String {
    let mut text = String::from("default<O2>\n");
    for pass in PASSES {
        _ = writeln!(text, "{}", pass.name);
        for threshold in pass.thresholds {
            _ = writeln!(text, "    --{}={}", threshold.name, threshold.default);
        }
    }
    text
}
