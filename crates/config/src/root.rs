use crate::{holds_secrets, unwritable};
use protocol::{Result, ToolError};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Component, Path, PathBuf},
};

const STATE_FOLDER: &str = ".barrhawk";

/// The project's folder. Every file that a tool touches lies inside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Root(PathBuf);

impl Root {
    /// `--root`, else `CLAUDE_PROJECT_DIR`, else the working folder, else the user's data folder.
    pub fn choose(flag: Option<&Path>) -> Result<Self> {
        let named = flag.map(PathBuf::from).or_else(|| variable("CLAUDE_PROJECT_DIR"));
        let usable = |folder: &PathBuf| {
            folder.parent().is_some() && nix::unistd::access(folder, nix::unistd::AccessFlags::W_OK).is_ok()
        };
        match named.or_else(|| std::env::current_dir().ok().filter(usable)) {
            Some(folder) => Self::at(&folder),
            None => {
                let folder = Self::data_folder();
                fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, &error))?;
                Self::at(&folder)
            }
        }
    }

    pub fn at(folder: &Path) -> Result<Self> {
        folder.canonicalize().ok().filter(|folder| folder.is_dir()).map(Self).ok_or_else(|| {
            ToolError::invalid(format!(
                "The root {} is not a folder. Give --root the project's folder.",
                folder.display()
            ))
        })
    }

    /// Where we keep what belongs to the user and to no project.
    pub fn data_folder() -> PathBuf {
        let home = std::env::home_dir().unwrap_or_else(std::env::temp_dir);
        let usual = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
        variable("XDG_DATA_HOME").unwrap_or_else(|| home.join(usual)).join("barrhawk")
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// `.barrhawk/`, whether or not it exists.
    pub fn state_path(&self) -> PathBuf {
        self.0.join(STATE_FOLDER)
    }

    /// A folder in `.barrhawk/`, made if need be. `.barrhawk/` ignores itself in git.
    pub fn state_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.confine(Path::new(STATE_FOLDER).join(name))?;
        fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, &error))?;
        let ignore = self.state_path().join(".gitignore");
        if ignore.symlink_metadata().is_err() {
            fs::write(&ignore, "*\n").map_err(|error| unwritable(&ignore, &error))?;
        }
        Ok(folder)
    }

    /// The real place of `path`, which need not exist yet. Refused if that is outside the root or a `.env*` file.
    pub fn confine(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref();
        let outside = || {
            let (path, root) = (path.display(), self.0.display());
            ToolError::denied(format!("{path} is outside the root, {root}. Use a file inside it, or change --root."))
        };
        let joined = self.0.join(path);
        let existing = joined.ancestors().find(|part| part.symlink_metadata().is_ok()).ok_or_else(outside)?;
        let rest = joined.strip_prefix(existing).map_err(|_| outside())?;
        let mut real = existing.canonicalize().map_err(|_| outside())?;
        real.extend(rest.components());
        if !real.starts_with(&self.0) || rest.components().any(|part| part == Component::ParentDir) {
            return Err(outside());
        }
        if holds_secrets(&real) || holds_secrets(&joined) {
            return Err(ToolError::denied(format!("{} may hold secrets, so no tool opens it.", path.display())));
        }
        Ok(real)
    }

    /// As [`confine`](Self::confine), for a file that has to be there.
    pub fn existing_file(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let real = self.confine(&path)?;
        if !real.is_file() {
            let (path, root) = (path.as_ref().display(), self.0.display());
            return Err(ToolError::invalid(format!("There is no file {path}. Paths are relative to {root}.")));
        }
        Ok(real)
    }

    /// `path` as answers show it: relative to the root where it lies inside.
    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.0).unwrap_or(path).display().to_string()
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;
    use protocol::ErrorKind;
    use std::os::unix::fs::symlink;

    #[test]
    fn no_path_leaves_the_root_or_reaches_an_env_file() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for name in ["app/sub", "app-2"] {
            fs::create_dir_all(at(name)).unwrap();
        }
        fs::write(at("app/.env"), "").unwrap();
        symlink(at("app-2"), at("app/out")).unwrap();
        symlink(at("app-2/new"), at("app/dangling")).unwrap();
        symlink(at("app/.env"), at("app/notes.txt")).unwrap();
        let root = Root::at(&at("app")).unwrap();

        let sibling = at("app-2/a").display().to_string();
        for path in ["../a", "new/../../a", "out/a", "dangling", &sibling, ".env", "sub/.ENV.local", "notes.txt"] {
            assert_eq!(root.confine(path).unwrap_err().kind, ErrorKind::Denied, "{path}");
        }
        assert_eq!(root.confine("sub/../new/a.png").unwrap(), root.path().join("new/a.png"));
    }
}
