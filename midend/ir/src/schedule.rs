//! Shares out work on functions among threads.

use std::cmp::Reverse;

use rayon::iter::{ParallelBridge, ParallelIterator};

/// With fewer instructions than this beside the largest job, waking a thread costs more than it saves.
const MIN_SHARED_SIZE: usize = 40;

/// Does jobs of so many instructions each in parallel, and gives their results in their order.
/// The largest start first, so that no thread is left alone with a long one at the end.
pub fn largest_first<Job: Send, Result: Send>(
    jobs: impl Iterator<Item = (usize, Job)>,
    work: impl Fn(Job) -> Result + Send + Sync,
) -> Vec<Result> {
    largest_first_with(jobs, || (), |(), job| work(job))
}

/// Like [`largest_first`], with buffers that a thread uses for job after job.
pub fn largest_first_with<Job: Send, Buffers, Result: Send>(
    jobs: impl Iterator<Item = (usize, Job)>,
    new_buffers: impl Fn() -> Buffers + Send + Sync,
    work: impl Fn(&mut Buffers, Job) -> Result + Send + Sync,
) -> Vec<Result> {
    let mut jobs: Vec<_> = jobs.enumerate().collect();
    jobs.sort_by_key(|&(_, (size, _))| Reverse(size));
    let shared_size: usize = jobs.iter().skip(1).map(|&(_, (size, _))| size).sum();
    let run = |buffers: &mut Buffers, (index, (_, job))| (index, work(buffers, job));
    let mut results: Vec<(usize, Result)> = if shared_size < MIN_SHARED_SIZE {
        let mut buffers = new_buffers();
        jobs.into_iter().map(|job| run(&mut buffers, job)).collect()
    } else {
        jobs.into_iter().par_bridge().map_init(new_buffers, run).collect()
    };
    results.sort_by_cached_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
