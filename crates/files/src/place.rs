//! Which paths may be read, and which may be changed.

pub use config::holds_secrets;
use config::{Root, WriteGuard};
use std::path::{Path, PathBuf};
use tool::{Result, ToolError};

pub struct Places {
    pub root: Root,
    guard: WriteGuard,
}

impl Places {
    pub fn new(root: Root) -> Self {
        Self { guard: WriteGuard::new(root.clone()), root }
    }

    pub fn show(&self, path: &Path) -> String {
        if path == self.root.path() { ".".to_owned() } else { self.root.show(path) }
    }

    /// The real place of a file or folder that has to be there.
    pub fn existing(&self, name: &str) -> Result<PathBuf> {
        self.require_present(self.root.confine(name)?)
    }

    /// As [`existing`](Self::existing), but a link stands for itself.
    pub fn entry(&self, name: &str) -> Result<PathBuf> {
        let path = Path::new(name);
        let link = path.parent().zip(path.file_name()).filter(|_| !holds_secrets(path));
        let link = link.and_then(|(folder, name)| Some(self.root.confine(folder).ok()?.join(name)));
        link.filter(|link| link.is_symlink()).map_or_else(|| self.existing(name), Ok)
    }

    fn require_present(&self, path: PathBuf) -> Result<PathBuf> {
        if !path.exists() {
            let (path, root) = (self.show(&path), self.root.path().display());
            return Err(ToolError::invalid(format!("There is no {path}. Paths are relative to {root}.")));
        }
        Ok(path)
    }

    /// The real place of something that is to be made or changed.
    pub fn changeable(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        self.guard.changeable(name)
    }

    /// Whether no tool may change `path`.
    pub fn is_guarded(&self, path: &Path) -> bool {
        self.require_open(path).is_err()
    }

    pub fn require_open(&self, path: &Path) -> Result<()> {
        self.guard.require_open(path)
    }

    pub fn require_not_root(&self, path: &Path) -> Result<()> {
        if path == self.root.path() {
            return Err(ToolError::denied("The root itself is not moved, removed or locked. Name something in it."));
        }
        Ok(())
    }

    /// Refuses to replace what is at `path` unasked, and a folder at all.
    pub fn require_free(&self, path: &Path, overwrite: bool) -> Result<()> {
        let advice = match path.symlink_metadata() {
            Ok(about) if about.is_dir() => "is a folder. Give the whole new name, or remove the folder first",
            Ok(about) if !about.is_file() && !about.is_symlink() => "is a pipe, socket or device. Choose another name",
            Ok(_) if !overwrite => "exists. Pass overwrite: true to replace it",
            _ => return Ok(()),
        };
        Err(ToolError::invalid(format!("{} {advice}.", self.show(path))))
    }
}

/// `path`, moved from under `from` to under `to`.
pub fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components().chain(path.strip_prefix(from).unwrap_or(Path::new("")).components()).collect()
}
