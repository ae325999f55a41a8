//! What no tool changes, even with `fs-write`.

use crate::Root;
use protocol::{Result, ToolError};
use std::path::{Path, PathBuf};

/// Git, MCP clients, editors and BarrHawk run the commands in these by themselves. Writing there would turn
/// `fs-write` into `spawn`.
const RUN_PROGRAMS: [&str; 12] = [
    ".git",
    ".githooks",
    ".husky",
    ".mcp.json",
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".vscode",
    ".zed",
    ".barrhawk",
    "barrhawk.config.json",
];
/// The folders of `.barrhawk/` that hold only data.
const OPEN_STATE: [&str; 5] = ["answers", "backups", "downloads", "files", "reports"];

pub fn holds_secrets(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with(".env"))
}

pub struct WriteGuard {
    root: Root,
    /// Where the root's own [`RUN_PROGRAMS`] lead, if they are links.
    linked: Vec<PathBuf>,
}

impl WriteGuard {
    pub fn new(root: Root) -> Self {
        let links = RUN_PROGRAMS.iter().map(|name| root.path().join(name)).filter(|path| path.is_symlink());
        Self { linked: links.filter_map(|link| link.canonicalize().ok()).collect(), root }
    }

    /// The real place of something that is to be made or changed.
    pub fn changeable(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let real = self.root.confine(&name)?;
        self.require_open(&self.root.path().join(name))?;
        self.require_open(&real).map(|()| real)
    }

    pub fn require_open(&self, path: &Path) -> Result<()> {
        let state = self.root.state_path();
        let in_open_state =
            OPEN_STATE.iter().find_map(|folder| path.strip_prefix(&state).ok()?.strip_prefix(folder).ok());
        let inside = in_open_state.or(path.strip_prefix(self.root.path()).ok()).unwrap_or(Path::new(""));
        let why = if holds_secrets(path) {
            "may hold secrets"
        } else if inside.iter().any(|part| RUN_PROGRAMS.iter().any(|name| part.eq_ignore_ascii_case(name)))
            || self.linked.iter().any(|real| path.starts_with(real))
        {
            "can make git, an editor, an MCP client or BarrHawk run programs"
        } else {
            return Ok(());
        };
        Err(ToolError::denied(format!("{} {why}, so no tool changes it. Ask the user to.", self.root.show(path))))
    }
}
