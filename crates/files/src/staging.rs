//! Changes to many files that happen whole or not at all.
//!
//! New content is first made in a hidden folder beside its destination. It then moves in by renames, which are undone
//! if one fails. What it replaces is set aside, and deleted only at the end.

use crate::{
    job::Job,
    place::rebased,
    walk::{LeftOut, everything, is_file, is_folder, require_few},
};
use std::{
    fs::{self, File},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};
use tempfile::TempDir;
use tool::{Result, ToolError};

pub struct Staging<'a> {
    job: &'a Job,
    folder: TempDir,
    destination: PathBuf,
    /// Each rename so far, from and to.
    renames: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Staging<'a> {
    pub fn new(job: &'a Job, destination: &Path) -> Result<Self> {
        let near = destination.ancestors().find(|path| path.is_dir()).unwrap_or(destination);
        let folder = tempfile::Builder::new().prefix(".barrhawk-").tempdir_in(near);
        let folder = folder.map_err(job.failed("written", destination))?;
        Ok(Self { job, folder, destination: destination.to_owned(), renames: Vec::new() })
    }

    /// Where to make the file or folder that is to become the destination.
    pub fn content(&self) -> PathBuf {
        self.folder.path().join("new")
    }

    /// Moves aside what the destination has and the content lacks or has as another kind. What is guarded stays, and
    /// so do the folders around it. Counts what went.
    pub fn clear_extras(&mut self) -> Result<usize> {
        let (job, content, mut extras) = (self.job, self.content(), Vec::<PathBuf>::new());
        if !self.destination.exists() {
            return Ok(0);
        }
        job.each_open(&self.destination, |entry| {
            let path = entry.path();
            if path.starts_with(self.folder.path()) || extras.last().is_some_and(|gone| path.starts_with(gone)) {
                return Ok(());
            }
            let twin = rebased(path, &self.destination, &content).symlink_metadata();
            let is_kept = twin
                .is_ok_and(|twin| twin.is_dir() == is_folder(entry) && twin.is_symlink() == entry.path_is_symlink());
            if !is_kept && path != self.destination && job.require_all_open(path).is_ok() {
                extras.push(path.to_owned());
            }
            require_few(extras.len())
        })?;
        extras.iter().try_for_each(|path| self.set_aside(path)).map(|()| extras.len())
    }

    /// Merges the content into the destination.
    pub fn install(mut self, overwrite: bool) -> Result<()> {
        let (job, content, mut moves) = (self.job, self.content(), Vec::<(PathBuf, PathBuf)>::new());
        for entry in job.walk(&everything(&content)) {
            let entry = entry?;
            let target = rebased(entry.path(), &content, &self.destination);
            job.places.require_open(&target)?;
            if moves.last().is_some_and(|(moved, _)| entry.path().starts_with(moved)) {
                continue;
            }
            match target.symlink_metadata() {
                Ok(old) if old.is_dir() && is_folder(&entry) => continue,
                Ok(_) if is_folder(&entry) => {
                    job.places.changeable(&target)?;
                    let target = job.show(&target);
                    return Err(ToolError::invalid(format!(
                        "{target} is a file or link where a folder has to go. Remove it first."
                    )));
                }
                _ => job.places.require_free(&target, overwrite)?,
            }
            moves.push((entry.into_path(), target));
            require_few(moves.len())?;
        }
        job.touch()?;
        job.make_parent(&self.destination)?;
        for (from, to) in moves {
            if overwrite && to.symlink_metadata().is_ok() {
                self.set_aside(&to)?;
            }
            job.places.require_free(&to, false)?;
            self.rename(&from, &to)?;
        }
        self.renames.clear();
        Ok(())
    }

    fn set_aside(&mut self, path: &Path) -> Result<()> {
        self.rename(path, &self.folder.path().join(format!("old-{}", self.renames.len())))
    }

    fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.job.touch()?;
        let users = if from.starts_with(self.folder.path()) { to } else { from };
        fs::rename(from, to).map_err(self.job.failed("replaced", users))?;
        self.renames.push((from.to_owned(), to.to_owned()));
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        let stuck = self.renames.drain(..).rev().filter(|(from, to)| fs::rename(to, from).is_err()).count();
        // The folder may then hold the only copy of a file.
        self.folder.disable_cleanup(stuck > 0);
    }
}

impl Job {
    pub fn make_parent(&self, path: &Path) -> Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(self.failed("written", path))
    }

    /// Copies a file or folder to a place that does not exist yet. Links stay links. Counts the files.
    pub fn copy_tree(&self, from: &Path, to: &Path) -> Result<(usize, LeftOut)> {
        self.places.require_open(from)?;
        let mut files = 0;
        let left_out = self.each_open(from, |entry| {
            let (source, target) = (entry.path(), rebased(entry.path(), from, to));
            let mode = self.about(source)?.permissions().mode() & 0o777;
            files += usize::from(!is_folder(entry));
            let copy = || {
                if entry.path_is_symlink() {
                    return symlink(fs::read_link(source)?, &target);
                }
                if is_file(entry) {
                    self.pour(File::open(source)?, File::create_new(&target)?)?;
                } else {
                    fs::create_dir(&target)?;
                }
                // A folder has to take what goes into it.
                fs::set_permissions(
                    &target,
                    fs::Permissions::from_mode(if is_file(entry) { mode } else { mode | 0o700 }),
                )
            };
            copy().map_err(self.failed("copied", source))
        })?;
        if to.symlink_metadata().is_err() {
            return Err(ToolError::invalid(format!(
                "{} is a pipe, socket or device. Name a file or folder.",
                self.show(from)
            )));
        }
        Ok((files, left_out))
    }
}
