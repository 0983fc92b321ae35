//! Decides how many threads compile.

use std::sync::Once;

use super::cleanup;

/// As much as the main thread usually has.
const STACK_SIZE: usize = 8 << 20;

/// Starts rayon's pool with `jobs` threads, or else with one for each core that make can spare.
pub fn start(jobs: Option<usize>) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // To rayon, 0 means `RAYON_NUM_THREADS` or all cores.
        let count = jobs.or_else(slots_from_make).unwrap_or(0);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE);
        // If there is a pool already, it will do.
        _ = pool.use_current_thread().build_global();
    });
}

/// The slot that this process has, and those that are free right now.
fn slots_from_make() -> Option<usize> {
    // SAFETY: the descriptors that `MAKEFLAGS` names are taken only if they are pipes.
    let client = unsafe { jobserver::Client::from_env_ext(true) }.client.ok()?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let slots: Vec<_> = (1..cores).map_while(|_| client.try_acquire().ok().flatten()).collect();
    let count = 1 + slots.len();
    cleanup::hold_job_slots(slots);
    Some(count)
}
