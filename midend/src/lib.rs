//! Jib's optimiser: analyses, passes and profiles over SSA.
