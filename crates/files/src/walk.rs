//! Going through a folder. No link is ever followed.

use crate::job::Job;
use globset::{GlobBuilder, GlobMatcher};
use ignore::{DirEntry, WalkBuilder};
use std::{
    fmt,
    path::{Path, PathBuf},
};
use tool::{Result, ToolError};

/// The most entries of which a tool keeps a list in memory.
pub const MAX_ENTRIES: usize = 100_000;

pub fn require_few(count: usize) -> Result<()> {
    if count > MAX_ENTRIES {
        return Err(ToolError::invalid(format!("That is more than {MAX_ENTRIES} files. Take one part at a time.")));
    }
    Ok(())
}

/// A walk over everything, hidden and ignored files too.
pub fn everything(start: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(start);
    walk.standard_filters(false);
    walk
}

pub fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

pub fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
}

impl Job {
    /// The entries of a walk, with each folder before what it holds. One that can't be read is an error.
    pub fn walk(&self, walk: &WalkBuilder) -> impl Iterator<Item = Result<DirEntry>> {
        walk.build().map(|entry| {
            self.go_on()?;
            entry.map_err(|error| {
                ToolError::unreachable(format!("A folder cannot be read: {error}. Check its permissions."))
            })
        })
    }

    /// Visits `start` and all in it, except what is guarded and pipes, sockets and devices.
    pub fn each_open(&self, start: &Path, mut visit: impl FnMut(&DirEntry) -> Result<()>) -> Result<LeftOut> {
        let (mut left_out, mut skipped) = (LeftOut::default(), None::<PathBuf>);
        for entry in self.walk(&everything(start)) {
            let entry = entry?;
            if skipped.as_ref().is_some_and(|folder| entry.path().starts_with(folder)) {
                continue;
            }
            let is_special = !is_file(&entry) && !is_folder(&entry) && !entry.path_is_symlink();
            if is_special || self.places.is_guarded(entry.path()) {
                left_out.add(self.show(entry.path()));
                skipped = Some(entry.into_path());
            } else {
                visit(&entry)?;
            }
        }
        Ok(left_out)
    }

    /// Refuses if anything at or under `start` is guarded. Counts the entries.
    pub fn require_all_open(&self, start: &Path) -> Result<usize> {
        self.places.require_not_root(start)?;
        if start.is_symlink() {
            return self.places.require_open(start).map(|()| 1);
        }
        self.walk(&everything(start))
            .try_fold(0, |count, entry| self.places.require_open(entry?.path()).map(|()| count + 1))
    }

    pub fn about(&self, path: &Path) -> Result<std::fs::Metadata> {
        path.symlink_metadata().map_err(self.failed("read", path))
    }
}

/// What a tool passed over. It reads as a sentence after a space, or as nothing.
#[derive(Default)]
pub struct LeftOut {
    pub count: usize,
    first: Vec<String>,
}

impl LeftOut {
    pub fn add(&mut self, name: String) {
        self.count += 1;
        if self.first.len() < 10 {
            self.first.push(name);
        }
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count - self.first.len() {
            _ if self.count == 0 => Ok(()),
            0 => write!(f, " Left out: {}.", self.first.join(", ")),
            more => write!(f, " Left out: {}, and {more} more.", self.first.join(", ")),
        }
    }
}

/// A glob for names at any depth or, if it has a slash, for paths from the walk's start.
pub struct Glob(Option<GlobMatcher>);

impl Glob {
    pub fn new(glob: Option<&str>) -> Result<Self> {
        let Some(glob) = glob else { return Ok(Self(None)) };
        let whole = if glob.contains('/') { glob.trim_start_matches("./").to_owned() } else { format!("**/{glob}") };
        let glob = GlobBuilder::new(&whole).literal_separator(true).build();
        let glob =
            glob.map_err(|error| ToolError::invalid(format!("glob: {error}. Write it like *.json or src/**/*.ts.")))?;
        Ok(Self(Some(glob.compile_matcher())))
    }

    pub fn admits(&self, path: &Path, start: &Path) -> bool {
        let inside = || path.strip_prefix(start).ok().filter(|_| path != start).unwrap_or(path);
        self.0.as_ref().is_none_or(|glob| glob.is_match(inside()))
    }
}
