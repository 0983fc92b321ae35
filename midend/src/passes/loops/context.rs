//! What is known about a function while plans are made for its loops.

use std::rc::Rc;

use jib_ir::{Function, Module};

use crate::PassContext;
use crate::analysis::Frequencies;
use crate::analysis::alias::Aliases;
use crate::transform::Kernels;

/// Plans borrow only the kernels, so the function can be edited once they are made.
pub(super) struct LoopContext<'a, 'k> {
    pub(super) func: &'a Function,
    pub(super) module: &'a Module,
    pub(super) kernels: &'k Kernels,
    pub(super) frequencies: Rc<Frequencies>,
    pub(super) aliases: Aliases<'a>,
}

impl<'a, 'k> LoopContext<'a, 'k> {
    pub(super) fn new(func: &'a Function, cx: &PassContext<'a>, kernels: &'k Kernels) -> Self {
        let (frequencies, aliases) = (cx.frequencies(func), Aliases::new(cx.module));
        Self { func, module: cx.module, kernels, frequencies, aliases }
    }
}
