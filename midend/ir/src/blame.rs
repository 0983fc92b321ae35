//! Labels a panic with the stage and the function that were being worked on.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The payload of a panic that has passed through [`Blame::during`].
#[derive(Debug)]
pub struct Blame {
    stage: &'static str,
    function: Option<String>,
}

impl Blame {
    /// Runs `work`, a pass or another stage. The innermost label on a panic is the one that stays.
    pub fn during<T>(stage: &'static str, function: Option<&str>, work: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
            if payload.is::<Self>() {
                resume_unwind(payload);
            }
            resume_unwind(Box::new(Self { stage, function: function.map(String::from) }))
        })
    }
}

impl std::fmt::Display for Blame {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "in {}", self.stage)?;
        self.function.iter().try_for_each(|name| write!(formatter, ", on the function '{name}'"))
    }
}
