//! Where tools lie, and what they may be called.

use config::Root;
use protocol::{Result, ToolError};
use std::{collections::BTreeMap, fs, path::PathBuf};

pub const MAX_TOOLS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Folder {
    Created,
    /// Part of the user's repository.
    Exported,
}

impl Folder {
    /// From the root.
    pub fn path(self) -> &'static str {
        match self {
            Self::Created => protocol::CREATED_TOOLS,
            Self::Exported => protocol::EXPORTED_TOOLS,
        }
    }

    pub fn file(self, name: &str) -> String {
        format!("{}/{name}.js", self.path())
    }

    /// The real place of a tool's file, which no link leads out of the root.
    pub fn locate(self, root: &Root, name: &str) -> Result<PathBuf> {
        root.confine(self.file(name))
    }
}

/// The name of each `.js` file, with its folder. Where both have one, the exported file counts.
pub fn list(root: &Root) -> BTreeMap<String, Folder> {
    let names_in = |folder: Folder| {
        let files = fs::read_dir(root.path().join(folder.path())).into_iter().flatten().flatten();
        let names = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".js")?.to_owned()));
        // Editors keep their locks and copies in hidden files.
        names.filter(|name| !name.starts_with('.')).map(move |name| (name, folder))
    };
    names_in(Folder::Created).chain(names_in(Folder::Exported)).collect()
}

/// These are the names that every MCP client takes.
pub fn check_name(name: &str, reserved: &[String]) -> Result<()> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if !is_plain || name.len() > 32 || !name.starts_with(|first: char| first.is_ascii_lowercase()) {
        return Err(ToolError::invalid(format!(
            "{name:?} cannot name a tool. Use up to 32 of a-z, 0-9 and _, and start with a letter."
        )));
    }
    // Browser tools and other servers' are known by their prefixes, and a script's `tools` has two properties that are no tools.
    if reserved.iter().any(|taken| taken == name)
        || ["browser_", "mcp_"].iter().any(|prefix| name.starts_with(prefix))
        || ["headed", "then"].contains(&name)
    {
        return Err(ToolError::invalid(format!("{name} is a name of BarrHawk's own. Choose another.")));
    }
    Ok(())
}
