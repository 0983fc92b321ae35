//! What passes report: remarks, statistics and text.

use std::time::Duration;

use jib_ir::{Function, Linkage, Module, SymbolData};

use crate::{Remark, Survey};

/// What one pass did, over all its runs.
#[derive(Clone, Debug, Default)]
pub struct PassStats {
    /// The pass's name.
    pub pass: &'static str,
    /// The time on all threads, if passes are timed.
    pub time: Duration,
    /// How often each kind of event happened.
    pub events: Vec<(&'static str, u64)>,
}

impl PassStats {
    pub(crate) fn count(&mut self, event: &'static str, times: u64) {
        match self.events.iter_mut().find(|(name, _)| *name == event) {
            Some((_, count)) => *count += times,
            None => self.events.push((event, times)),
        }
    }
}

/// What passes have reported, in an order that does not depend on threads.
#[derive(Debug, Default)]
pub struct Log {
    /// The remarks, if they were asked for, and all checks that always fail.
    pub remarks: Vec<Remark>,
    /// An entry for each pass that ran or reported.
    pub stats: Vec<PassStats>,
    /// Under a rewrite limit, the last rewrite that was allowed.
    pub last_rewrite: Option<Remark>,
    /// With remarks, what each function held before it was reshaped.
    pub first_survey: Vec<Survey>,
    /// With remarks, what each function holds in the end.
    pub last_survey: Vec<Survey>,
    /// What passes such as `print<domtree>` have written.
    pub printed: String,
    /// On request, a function for each fold, under the symbol of the one that it comes from.
    pub(crate) reproducers: Vec<Function>,
}

impl Log {
    /// A module of the [reproducers](crate::Options::reproducers), named after the functions of `source`.
    pub fn reproducer_module(&self, source: &Module) -> Module {
        let mut module = Module::new(source.arch);
        for (number, mut func) in self.reproducers.iter().cloned().enumerate() {
            let name = format!("{}.fold{}", source.symbols.name(func.symbol()), number + 1);
            let data = SymbolData::function(func.signature().clone(), Linkage::External);
            func.set_symbol(module.symbols.add(&name, data));
            module.define(func);
        }
        module
    }

    pub(crate) fn stats_of(&mut self, pass: &'static str) -> &mut PassStats {
        let index = self.stats.iter().rposition(|stats| stats.pass == pass).unwrap_or_else(|| {
            self.stats.push(PassStats { pass, ..PassStats::default() });
            self.stats.len() - 1
        });
        &mut self.stats[index]
    }

    pub(crate) fn append(&mut self, later: Log) {
        self.remarks.extend(later.remarks);
        self.printed += &later.printed;
        self.reproducers.extend(later.reproducers);
        self.last_rewrite = later.last_rewrite.or(self.last_rewrite.take());
        for stats in later.stats {
            let total = self.stats_of(stats.pass);
            total.time += stats.time;
            stats.events.into_iter().for_each(|(event, times)| total.count(event, times));
        }
    }
}
