//! What a caller may ask of the optimiser.

/// Settings for a [`Runner`](crate::Runner).
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Prefers small code to fast code.
    pub optimize_size: bool,
    /// Whether functions such as `sqrt` need not set `errno`.
    pub sets_no_math_errno: bool,
    /// Whether functions that a profile hardly saw run are optimised in full all the same.
    pub is_training_partial: bool,
    /// What the target's vector unit does well.
    pub vectors: VectorUnit,
    /// Names of passes to skip.
    pub disabled: Vec<String>,
    /// Values that replace the defaults of thresholds, by name.
    pub thresholds: Vec<(String, u32)>,
    /// Allows only this many optional rewrites. Functions are then taken one at a time, so that
    /// the count is repeatable.
    pub rewrite_limit: Option<u64>,
    /// Verifies the IR, and every analysis that was updated in place, after each pass.
    pub verify_each: bool,
    /// Collects remarks.
    pub remarks: bool,
    /// Collects a stand-alone function for each fold of constraint elimination.
    pub reproducers: bool,
    /// Times each pass.
    pub time_passes: bool,
}

impl Options {
    /// The value of a threshold.
    pub fn threshold(&self, threshold: Threshold) -> u32 {
        let mut overrides = self.thresholds.iter().rev();
        overrides.find(|(name, _)| name == threshold.name).map_or(threshold.default, |o| o.1)
    }
}

/// The 128-bit vector instructions that the target has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VectorUnit {
    /// SSE2, which every x86-64 has.
    #[default]
    Sse2,
    /// SSE4.2 or later.
    Sse4,
    /// AArch64's.
    Neon,
}

/// A tunable limit of a pass.
#[derive(Clone, Copy, Debug)]
pub struct Threshold {
    /// Its name in [`Options::thresholds`].
    pub name: &'static str,
    /// Its value unless that is overridden.
    pub default: u32,
}
