//! What happens after each pass: its result is verified, and shown to an observer.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cranelift_entity::SecondaryMap;
use jib_ir::text::{self, Names, Style};
use jib_ir::{Function, Module, Symbol};

use crate::{PassContext, Runner};

/// A function that a pass has just finished with.
pub struct Observation<'a> {
    /// The pass's name.
    pub pass: &'static str,
    /// The module, from which the function's body may be absent.
    pub module: &'a Module,
    /// The function as it is now.
    pub func: &'a Function,
    /// Whether the pass edited it.
    pub changed: bool,
}

/// Called after each pass on each function, on any thread; for one function the calls are in order.
pub type Observer<'a> = &'a (dyn Fn(&Observation) + Sync);

const FAILURE: &str = "failure of the pass";

impl PassContext<'_> {
    /// Runs the current pass, which is `run`.
    pub(crate) fn watch(&mut self, func: &mut Function, run: fn(&mut Function, &mut PassContext)) {
        let (pass, module, version) = (self.pass, self.module, func.version());
        self.shown_version = version;
        if self.options.verify_each {
            let input = func.clone();
            let fault = match catch_unwind(AssertUnwindSafe(|| run(func, self))) {
                Ok(()) if func.version() == version => None,
                Ok(()) => violation(module, func),
                Err(panic) => Some(message_of(panic)),
            };
            if let Some(fault) = fault {
                let input = text::print_function(module, &input, Style::Brief);
                fail(pass, module, func, &format!("{fault}\nIts input:\n{input}"));
            }
        } else {
            run(func, self);
        }
        if let Some(observer) = self.observer {
            observer(&Observation { pass, module, func, changed: func.version() != version });
        }
    }

    /// Shows what a pass has done so far, before the passes that it calls get the credit.
    pub(crate) fn show_progress(&self, func: &Function) {
        if let Some(observer) = self.observer.filter(|_| func.version() != self.shown_version) {
            observer(&Observation { pass: self.pass, module: self.module, func, changed: true });
        }
    }
}

impl Runner<'_> {
    /// Runs a module pass.
    pub(crate) fn watch(
        &mut self,
        pass: &'static str,
        module: &mut Module,
        run: fn(&mut Module, &mut Runner),
    ) {
        let mut versions: SecondaryMap<Symbol, Option<u64>> = SecondaryMap::new();
        module.functions().for_each(|func| versions[func.symbol()] = Some(func.version()));
        run(module, self);
        for func in module.functions() {
            if self.options.verify_each
                && let Some(fault) = violation(module, func)
            {
                fail(pass, module, func, &fault);
            }
            if let Some(observer) = self.observer {
                let changed = versions[func.symbol()] != Some(func.version());
                observer(&Observation { pass, module, func, changed });
            }
        }
    }
}

fn fail(pass: &str, module: &Module, func: &Function, fault: &str) -> ! {
    panic!("{FAILURE} `{pass}` on `{}`: {fault}", module.symbols.name(func.symbol()))
}

/// The rule that a function breaks, with the place and the function's text.
fn violation(module: &Module, func: &Function) -> Option<String> {
    let error = jib_ir::verify(func).err()?;
    let names = Names::new(module, func);
    let inst = error.inst.map(|inst| format!(" at `{}`", text::print_inst(&names, inst)));
    let (block, output) =
        (names.block(error.block), text::print_function(module, func, Style::Brief));
    Some(format!("{error}, in %{block}{}\nIts output:\n{output}", inst.unwrap_or_default()))
}

/// The text of a panic. One that already names a pass within this one goes on unwinding.
fn message_of(panic: Box<dyn Any + Send>) -> String {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    match text.unwrap_or("a panic") {
        text if text.starts_with(FAILURE) => resume_unwind(panic),
        text => text.into(),
    }
}
