//! What must be given back however the process ends: files that were set aside, temporary
//! directories and make's job slots.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

#[derive(Default)]
struct Held {
    /// It lies in one of the directories, and so must be dropped before them.
    set_aside: Option<SetAside>,
    directories: Vec<tempfile::TempDir>,
    job_slots: Vec<jobserver::Acquired>,
}

/// A file that goes back to `path` when this is dropped. If there was none, `path` is cleared.
struct SetAside {
    path: PathBuf,
    kept_at: PathBuf,
}

impl Drop for SetAside {
    fn drop(&mut self) {
        _ = fs::rename(&self.kept_at, &self.path).or_else(|_| fs::remove_file(&self.path));
    }
}

static HELD: Mutex<Held> =
    Mutex::new(Held { set_aside: None, directories: Vec::new(), job_slots: Vec::new() });

fn held() -> MutexGuard<'static, Held> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A new directory in `TMPDIR`, which lasts until [`release_all`].
pub fn scratch_directory() -> Result<PathBuf> {
    let parent = std::env::temp_dir();
    directory_in(&parent)
        .with_context(|| format!("cannot make a temporary directory in '{}'", parent.display()))
}

/// A new hidden directory in `parent`, which lasts until [`release_all`].
pub fn directory_in(parent: &Path) -> std::io::Result<PathBuf> {
    watch_signals();
    let mut held = held();
    // `tempfile` would add the random name, which means nothing to the user, to the message.
    let directory = tempfile::Builder::new()
        .prefix(".jibc-")
        .tempdir_in(parent)
        .map_err(|error| parent.metadata().err().unwrap_or_else(|| error.kind().into()))?;
    let path = directory.path().into();
    held.directories.push(directory);
    Ok(path)
}

/// Frees `path` for another file until [`put_back`].
pub fn set_aside(path: &Path) -> std::io::Result<()> {
    let kept_at = directory_in(path.parent().unwrap_or(path))?.join("previous");
    let mut held = held();
    if path.exists() {
        fs::rename(path, &kept_at)?;
    }
    held.set_aside = Some(SetAside { path: path.into(), kept_at });
    Ok(())
}

/// Undoes [`set_aside`].
pub fn put_back() {
    held().set_aside = None;
}

/// Runs `step`, which makes a file in one of the directories, while no signal removes them.
pub fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    let _held = held();
    step()
}

/// Keeps slots of the jobserver until [`release_job_slots`].
pub fn hold_job_slots(slots: Vec<jobserver::Acquired>) {
    watch_signals();
    held().job_slots.extend(slots);
}

/// Lets make start other jobs.
pub fn release_job_slots() {
    held().job_slots.clear();
}

/// Gives everything back.
pub fn release_all() {
    *held() = Held::default();
}

fn watch_signals() {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        let fatal = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
        // With a handler for SIGXFSZ, a write past `ulimit -f` fails like any other.
        let Ok(mut signals) = Signals::new(fatal.chain([SIGXFSZ])) else { return };
        _ = std::thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
                let mut held = held();
                *held = Held::default();
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    });
}

/// Whether the parent, such as `nohup`, has asked for `signal` to be ignored.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: with no new action, this only fills in `action`, for which all zeros is valid.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
