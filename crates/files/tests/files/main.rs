//! The fs_* tools against a real folder.

#![allow(clippy::unwrap_used)]

mod archives;
mod changing;
mod guards;
mod reading;

use std::{collections::BTreeMap, fs, path::Path};
use tool::Grant;
use trial::Trial;

/// A session with `fs-write`, in a root that holds these files.
fn with(files: &[(&str, &str)]) -> Trial {
    let trial = Trial::new(barrhawk_files::register).grant(Grant::FsWrite);
    files.iter().for_each(|(name, text)| config::write_atomically(&trial.path(name), text).unwrap());
    trial
}

fn text(trial: &Trial, name: &str) -> String {
    fs::read_to_string(trial.path(name)).unwrap()
}

/// Everything under `folder` but our own state, with each file's content and each link's target.
fn tree(folder: &Path) -> BTreeMap<String, String> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".barrhawk");
    let describe = |path: &Path| match fs::read_link(path) {
        Ok(target) => format!("-> {}", target.display()),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned(),
    };
    let paths = walk.build().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.strip_prefix(folder).unwrap().display().to_string(), describe(&path))).collect()
}
