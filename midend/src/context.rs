//! All that a pass gets besides its function: analyses, settings and the gate for rewrites.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use jib_ir::{Dominators, Function, Loc, Module, Symbol};

use crate::analysis::{Analysis, Cache, Cycles, Frequencies};
use crate::{Event, Explanation, Log, Observer, Options, Remark, Threshold};

/// The surroundings of the passes that run on one function.
pub struct PassContext<'a> {
    /// The module. Bodies that are being optimised, this one included, are absent from it.
    pub module: &'a Module,
    /// The settings.
    pub options: &'a Options,
    pub(crate) pass: &'static str,
    pub(crate) log: Log,
    pub(crate) analyses: Cache,
    /// How many rewrites have been allowed in this function.
    pub(crate) permits: u64,
    pub(crate) observer: Option<Observer<'a>>,
    /// The version of the function that the observer knows.
    pub(crate) shown_version: u64,
    function: Symbol,
    rewrites: &'a AtomicU64,
}

/// An analysis of a function, for use outside a pass.
pub fn analyze<A: Analysis>(module: &Module, func: &Function) -> Rc<A> {
    PassContext::new(module, &Options::default(), func.symbol(), &AtomicU64::new(0)).get(func)
}

impl<'a> PassContext<'a> {
    pub(crate) fn new(
        module: &'a Module,
        options: &'a Options,
        function: Symbol,
        rewrites: &'a AtomicU64,
    ) -> Self {
        let (log, analyses) = Default::default();
        Self {
            module,
            options,
            pass: "",
            log,
            analyses,
            permits: 0,
            observer: None,
            shown_version: 0,
            function,
            rewrites,
        }
    }

    /// An analysis of the function as it is now, computed unless the last one still holds. The
    /// result is a snapshot, which a pass may hold while it edits.
    pub fn get<A: Analysis>(&self, func: &Function) -> Rc<A> {
        debug_assert_eq!(func.symbol(), self.function, "the context of another function");
        self.cached(func).unwrap_or_else(|| self.analyses.insert(func, A::compute(func, self)))
    }

    /// An analysis, if it is at hand and still holds.
    pub fn cached<A: Analysis>(&self, func: &Function) -> Option<Rc<A>> {
        self.analyses.current(func)
    }

    /// Stores an analysis that a pass has brought up to date itself.
    pub fn keep<A: Analysis + PartialEq>(&self, func: &Function, updated: A) {
        let is_right = !self.options.verify_each || updated == A::compute(func, self);
        assert!(is_right, "the updated {} is wrong", std::any::type_name::<A>());
        self.analyses.insert(func, updated);
    }

    /// The dominator tree.
    pub fn dominators(&self, func: &Function) -> Rc<Dominators> {
        self.get(func)
    }

    /// The cycle forest.
    pub fn cycles(&self, func: &Function) -> Rc<Cycles> {
        self.get(func)
    }

    /// How often each block runs, and how likely each edge is.
    pub fn frequencies(&self, func: &Function) -> Rc<Frequencies> {
        self.get(func)
    }

    /// The value of a threshold.
    pub fn threshold(&self, threshold: Threshold) -> u32 {
        self.options.threshold(threshold)
    }

    /// Asks before an optional rewrite, which is counted if it may go ahead.
    #[must_use]
    pub fn permit(&mut self, event: Event, loc: Loc) -> bool {
        self.permit_because(event, loc, Explanation::default)
    }

    /// Like [`permit`](Self::permit), with a reason that is worked out only if remarks are wanted.
    #[must_use]
    pub fn permit_because<E: Into<Explanation>>(
        &mut self,
        event: Event,
        loc: Loc,
        explain: impl FnOnce() -> E,
    ) -> bool {
        if let Some(limit) = self.options.rewrite_limit {
            let number = self.rewrites.fetch_add(1, Ordering::Relaxed) + 1;
            if number > limit {
                return false;
            }
            self.log.last_rewrite = Some(self.new_remark(event, loc, Explanation::default()));
        }
        self.permits += 1;
        self.note(event, loc, explain);
        true
    }

    /// Reports something that is no optional rewrite.
    pub fn note<E: Into<Explanation>>(
        &mut self,
        event: Event,
        loc: Loc,
        explain: impl FnOnce() -> E,
    ) {
        self.log.stats_of(self.pass).count(event.name(), 1);
        let is_wanted = match event {
            Event::Other(_) => false,
            Event::CheckAlwaysFails(_) => true,
            _ => self.options.remarks,
        };
        if is_wanted {
            let remark = self.new_remark(event, loc, explain().into());
            self.log.remarks.push(remark);
        }
    }

    fn new_remark(&self, event: Event, loc: Loc, explanation: Explanation) -> Remark {
        Remark { pass: self.pass, function: self.function, loc, event, explanation }
    }
}
