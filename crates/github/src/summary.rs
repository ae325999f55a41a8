//! A run's report folder as the Markdown of a comment.
//!
//! All text from missions and pages stands escaped in `<pre>`. Only `</pre>` ends that block, and GitHub makes no
//! link, image, mention or issue reference inside it.

use config::{Root, Secrets};
use report::{MissionReport, Status, Totals, account, duration};
use serde::de::DeserializeOwned;
use std::{fs, path::Path};
use tokio::time::Instant;
use tool::{ErrorKind, Result, ToolError, clip};

/// GitHub takes 65,536 characters in a comment. The rest is for the heading and the link.
const LISTED_BYTES: usize = 60_000;
/// Escaping makes it at most five times as long.
const MISSION_BYTES: usize = 3000;
const FILE_BYTES: u64 = 32 << 20;

pub struct Summary {
    pub totals: Totals,
    duration_ms: u64,
    /// Escaped accounts of the missions that failed, that needed help, and that passed.
    groups: [Group; 3],
}

#[derive(Default)]
struct Group {
    accounts: Vec<String>,
    bytes: usize,
}

impl Summary {
    /// Blocks. One report is in memory at a time.
    pub fn read(root: &Root, folder: &Path, secrets: &Secrets, deadline: Instant) -> Result<Self> {
        let (duration_ms, files) = report::last_run(&root.confine(folder)?, |path| root.confine(path))?;
        let mut summary = Self { totals: Totals::default(), duration_ms, groups: Default::default() };
        for file in files {
            if Instant::now() > deadline {
                return Err(ToolError::new(
                    ErrorKind::Timeout,
                    "Reading the reports took too long. Raise stepTimeoutMs.",
                ));
            }
            let report: MissionReport = read_json(root, &file)?;
            summary.totals.count(report.status);
            let group = &mut summary.groups[match report.status {
                Status::Failed | Status::Error => 0,
                Status::Flaky | Status::Healed => 1,
                Status::Passed => 2,
            }];
            if group.bytes < LISTED_BYTES {
                let text = escaped(&clip(&secrets.masked(account(&report, false).join("\n  ")), MISSION_BYTES)) + "\n";
                group.bytes += text.len();
                group.accounts.push(text);
            }
        }
        Ok(summary)
    }

    /// `name` is plain, and `link` is a parsed URL.
    pub fn markdown(&self, name: Option<&str>, link: Option<&url::Url>) -> String {
        let mark = if self.totals.is_success() { '✅' } else { '❌' };
        let name = name.map(|name| format!(" `{name}`")).unwrap_or_default();
        let mut text = format!("### {mark} BarrHawk{name}: {} in {}\n", self.totals, duration(self.duration_ms as f64));
        let (mut bytes, mut listed) = (0, 0);
        let frames = [("", ""), ("", ""), ("<details><summary>Passed</summary>\n\n", "\n</details>\n")];
        for (group, (before, after)) in self.groups.iter().zip(frames) {
            let fitting = group.accounts.iter().map(String::as_str).take_while(|account| {
                bytes += account.len();
                bytes <= LISTED_BYTES
            });
            let accounts: Vec<_> = fitting.collect();
            listed += accounts.len();
            if !accounts.is_empty() {
                text += &format!("\n{before}<pre><code>{}</code></pre>\n{after}", accounts.concat());
            }
        }
        if listed < self.totals.total() {
            text += &format!("\n{} more did not fit here. The report lists them all.\n", self.totals.total() - listed);
        }
        if let Some(link) = link {
            text += &format!("\n<p><a href=\"{}\">Whole report</a></p>\n", escaped(link.as_str()).replace('"', "%22"));
        }
        text
    }
}

fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn read_json<T: DeserializeOwned>(root: &Root, path: &Path) -> Result<T> {
    let unreadable = |why: String| {
        let path = root.show(path);
        ToolError::invalid(format!("{path} cannot be read: {why}. Give a folder that `barrhawk run` wrote, whole."))
    };
    let file = root.confine(path)?;
    let metadata = file.metadata().map_err(|error| unreadable(error.to_string()))?;
    if !metadata.is_file() || metadata.len() > FILE_BYTES {
        return Err(unreadable("it is not a file of at most 32 MB".to_owned()));
    }
    let json = fs::read(file).map_err(|error| unreadable(error.to_string()))?;
    serde_json::from_slice(&json).map_err(|error| unreadable(error.to_string()))
}
