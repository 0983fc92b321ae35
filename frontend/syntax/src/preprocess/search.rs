//! Finds headers, and reads each file at most once.

use super::{Architecture, Options};
use crate::{Name, SourceFile};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// A file's device and inode, which are the same however its path is spelled.
pub(super) type Identity = (u64, u64);

/// A file that has been read.
pub(super) struct Header {
    pub file: Arc<SourceFile>,
    /// `None` for text that is not on a disk.
    pub identity: Option<Identity>,
    /// While this macro is defined, the file has nothing to add.
    pub guard: Cell<Option<Name>>,
}

impl Header {
    pub fn new(file: SourceFile, identity: Option<Identity>) -> Rc<Self> {
        Rc::new(Self { file: Arc::new(file), identity, guard: Cell::new(None) })
    }
}

/// A header, and how it was found.
pub(super) struct Found {
    pub header: Rc<Header>,
    /// The index of the directory at which its `#include_next` starts.
    pub next_directory: Option<usize>,
    pub is_system: bool,
}

struct Directory {
    /// `None` stands for the headers that the compiler supplies.
    path: Option<PathBuf>,
    is_system: bool,
}

pub(super) struct Search<'a> {
    options: &'a Options,
    directories: Vec<Directory>,
    /// `#include <...>` passes over the directories before this one.
    pub first_angled: usize,
    /// Remembers misses too.
    cache: FxHashMap<OsString, Option<Rc<Header>>>,
}

impl Options {
    /// The directories of `#include <...>` that exist, in order.
    pub fn include_directories(&self) -> Vec<PathBuf> {
        let search = Search::new(self);
        search
            .directories
            .into_iter()
            .skip(search.first_angled)
            .filter_map(|directory| directory.path)
            .collect()
    }

    /// Where Debian, Fedora and their kin keep the C library's headers.
    fn standard_directories(&self) -> Vec<PathBuf> {
        let triple = self.architecture.triple();
        let is_crossing = self.sysroot.is_none() && Some(self.architecture) != Architecture::HOST;
        let first =
            if is_crossing { format!("usr/{triple}/include") } else { "usr/local/include".into() };
        let root = self.sysroot.as_deref().unwrap_or(Path::new("/"));
        [first, format!("usr/include/{triple}"), "usr/include".into()]
            .map(|path| root.join(path))
            .into()
    }
}

impl<'a> Search<'a> {
    pub fn new(options: &'a Options) -> Self {
        // System directories are listed first, so that naming one with `-I` changes nothing.
        let mut seen = Vec::new();
        let mut system = existing(&options.system_directories, true, &mut seen);
        if !options.no_standard_directories {
            system.push(Directory { path: None, is_system: true });
            system.extend(existing(&options.standard_directories(), true, &mut seen));
        }
        system.extend(existing(&options.last_directories, true, &mut seen));
        let mut directories = existing(&options.quote_directories, false, &mut seen.clone());
        let first_angled = directories.len();
        directories.extend(existing(&options.user_directories, false, &mut seen));
        directories.extend(system);
        Self { options, directories, first_angled, cache: FxHashMap::default() }
    }

    /// Looks for `name` in the directories from `start` on.
    pub fn find(&mut self, name: &Path, start: usize) -> io::Result<Option<Found>> {
        for index in start..self.directories.len() {
            let Directory { path, is_system } = &self.directories[index];
            let is_system = *is_system;
            let header = match path {
                Some(directory) => self.open(&directory.join(name))?,
                None => self.open_builtin(name.as_os_str()),
            };
            if let Some(header) = header {
                return Ok(Some(Found { header, next_directory: Some(index + 1), is_system }));
            }
        }
        Ok(None)
    }

    /// The file at `path`, if there is one.
    pub fn open(&mut self, path: &Path) -> io::Result<Option<Rc<Header>>> {
        if let Some(header) = self.cache.get(path.as_os_str()) {
            return Ok(header.clone());
        }
        let header = match read(path) {
            Ok(header) => Some(header),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => None,
                _ => return Err(error),
            },
        };
        self.cache.insert(path.into(), header.clone());
        Ok(header)
    }

    fn open_builtin(&mut self, name: &OsStr) -> Option<Rc<Header>> {
        let &(name, text) = self.options.builtin_headers.iter().find(|&&(own, _)| own == name)?;
        // Tools that read line markers know that a name in angle brackets is no file.
        let path = format!("<{name}>");
        let create = || Some(Header::new(SourceFile::new(&path, text.as_bytes()), None));
        self.cache.entry(path.clone().into()).or_insert_with(create).clone()
    }
}

pub(super) fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

fn read(path: &Path) -> io::Result<Rc<Header>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    Ok(Header::new(SourceFile::read(path, file, metadata.len())?, Some(identity(&metadata))))
}

/// Those of `paths` that exist and have not been seen.
fn existing(paths: &[PathBuf], is_system: bool, seen: &mut Vec<Identity>) -> Vec<Directory> {
    let is_new = |path: &&PathBuf| {
        let identity = path.metadata().ok().map(|metadata| identity(&metadata));
        identity
            .filter(|identity| !seen.contains(identity))
            .map(|identity| seen.push(identity))
            .is_some()
    };
    paths
        .iter()
        .filter(is_new)
        .map(|path| Directory { path: Some(path.clone()), is_system })
        .collect()
}
