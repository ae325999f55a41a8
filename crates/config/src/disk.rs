//! Writing to disk: files that are replaced whole, and data that waits outside memory.

use protocol::{Result, ToolError};
use std::{
    fmt,
    fs::{self, File},
    io::{self, BufWriter, Write},
    os::unix::fs::{FileExt, PermissionsExt},
    path::Path,
};

pub fn unwritable(path: &Path, error: impl fmt::Display) -> ToolError {
    ToolError::unreachable(format!(
        "{} cannot be written: {error}. Check its permissions and the free space.",
        path.display()
    ))
}

/// Replaces a file in one step, so that a reader or a crash never sees half of it. Makes its folder, and keeps its mode.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    stream_atomically(path, |file| file.write_all(contents.as_ref()))
}

/// As [`write_atomically`], for contents that need not be in memory whole.
pub fn stream_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let write = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mode = fs::metadata(&path).map_or(fs::Permissions::from_mode(0o666), |old| old.permissions());
        let mut file = BufWriter::new(tempfile::Builder::new().permissions(mode).tempfile_in(folder)?);
        fill(&mut file)?;
        file.into_inner()?.persist(&path)?;
        Ok(())
    };
    write().map_err(|error: io::Error| unwritable(path, error))
}

/// Texts that wait in a file without a name, so that a long run takes no more memory than a short one.
#[derive(Default)]
pub struct Spool {
    file: Option<File>,
    end: u64,
}

/// Where a text lies in its [`Spool`].
#[derive(Clone, Copy)]
pub struct Spooled {
    at: u64,
    len: usize,
}

impl Spool {
    pub fn put(&mut self, text: &str) -> io::Result<Spooled> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        let place = Spooled { at: self.end, len: text.len() };
        file.write_all_at(text.as_bytes(), place.at)?;
        self.end += place.len as u64;
        Ok(place)
    }

    pub fn get(&self, Spooled { at, len }: Spooled) -> io::Result<String> {
        let mut bytes = vec![0; len];
        self.file.as_ref().ok_or(io::ErrorKind::NotFound)?.read_exact_at(&mut bytes, at)?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }
}
