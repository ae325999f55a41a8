//! Finding text in files, in memory that depends on neither their number nor their size.

use crate::{
    job::{Job, counted, look},
    place::holds_secrets,
    walk::{Glob, LeftOut, is_file},
};
use ignore::WalkBuilder;
use memchr::{memchr, memchr_iter, memrchr};
use regex::bytes::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{io::Read, path::Path};
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};

const CHUNK_BYTES: usize = 1 << 20;
/// A line that is longer than a chunk is searched in pieces that share this much.
const OVERLAP_BYTES: usize = 4096;
const SHOWN_BYTES: usize = 12_000;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Search>();
}

pub struct Scanner {
    pattern: Regex,
    buffer: Vec<u8>,
}

impl Scanner {
    pub fn new(pattern: &str, is_regex: bool, ignore_case: bool) -> Result<Self> {
        if pattern.is_empty() || pattern.contains('\n') {
            return Err(ToolError::invalid("The text to find is empty or has several lines. Give a part of one line."));
        }
        let pattern = if is_regex { pattern.to_owned() } else { regex::escape(pattern) };
        let pattern = RegexBuilder::new(&pattern).case_insensitive(ignore_case).multi_line(true).crlf(true).build();
        let pattern =
            pattern.map_err(|error| ToolError::invalid(format!("{error}\nMend the pattern, or leave out regex.")))?;
        Ok(Self { pattern, buffer: Vec::with_capacity(CHUNK_BYTES) })
    }

    /// Calls `found` with the number and text of each line that matches. False for a binary file.
    pub fn scan(&mut self, job: &Job, path: &Path, mut found: impl FnMut(usize, &[u8])) -> Result<bool> {
        let (mut file, Self { pattern, buffer }) = (job.open(path)?, self);
        let (mut number, mut last_found, mut is_first) = (1, 0, true);
        buffer.clear();
        loop {
            job.go_on()?;
            let room = (CHUNK_BYTES - buffer.len()) as u64;
            file.by_ref().take(room).read_to_end(buffer).map_err(job.failed("read", path))?;
            if std::mem::take(&mut is_first) && memchr(0, &buffer[..buffer.len().min(8192)]).is_some() {
                return Ok(false);
            }
            let is_last = buffer.len() < CHUNK_BYTES;
            let lines_end = memrchr(b'\n', buffer).map(|at| at + 1).filter(|_| !is_last);
            let (chunk, mut at) = (&buffer[..lines_end.unwrap_or(buffer.len())], 0);
            while let Some(hit) = pattern.find_at(chunk, at).filter(|_| at < chunk.len()) {
                let start = memrchr(b'\n', &chunk[..hit.start()]).map_or(0, |at| at + 1);
                let end = memchr(b'\n', &chunk[hit.start()..]).map_or(chunk.len(), |at| hit.start() + at);
                if start == chunk.len() {
                    break;
                }
                number += memchr_iter(b'\n', &chunk[at..start]).count();
                // `\s` and the like match across lines.
                if number != last_found && (hit.end() <= end || pattern.is_match(&chunk[start..end])) {
                    found(number, &chunk[start..end]);
                    last_found = number;
                }
                number += usize::from(end < chunk.len());
                at = chunk.len().min(end + 1);
            }
            if is_last {
                return Ok(true);
            }
            number += memchr_iter(b'\n', &chunk[at..]).count();
            buffer.drain(..lines_end.unwrap_or(CHUNK_BYTES - OVERLAP_BYTES));
        }
    }
}

/// The part of `line` around its match. Masking comes first, since it would miss a secret that is cut.
fn excerpt(job: &Job, pattern: &Regex, line: &[u8]) -> String {
    let line = job.secrets.masked(String::from_utf8_lossy(line).trim());
    let start = line.floor_char_boundary(pattern.find(line.as_bytes()).map_or(0, |hit| hit.start().saturating_sub(80)));
    let end = line.floor_char_boundary(start + 200);
    format!("{}{}{}", if start > 0 { "…" } else { "" }, &line[start..end], if end < line.len() { "…" } else { "" })
}

/// Find the lines that hold a text or match a regular expression, in a file or a whole folder.
/// Keywords: grep ripgrep rg code source look occurrences usages string log contents
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Search {
    pattern: String,
    /// Default: the root
    path: Option<String>,
    /// Only such files, as in `*.ts`
    glob: Option<String>,
    /// Read the pattern as a regular expression
    #[serde(default)]
    regex: bool,
    #[serde(default)]
    ignore_case: bool,
    /// Also search what git ignores
    #[serde(default)]
    ignored: bool,
    /// How many lines to show. Default: 100
    #[schemars(range(max = 1000))]
    limit: Option<usize>,
}

declare!(Search, "fs_search", Effect::Reads, listed: false, |self, cx| {
    look(cx, move |job| {
        let (start, glob) =
            (job.places.existing(self.path.as_deref().unwrap_or("."))?, Glob::new(self.glob.as_deref())?);
        let mut scanner = Scanner::new(&self.pattern, self.regex, self.ignore_case)?;
        let (pattern, mut walk) = (scanner.pattern.clone(), WalkBuilder::new(&start));
        walk.standard_filters(!self.ignored).hidden(false).ignore(false).git_global(false);
        walk.filter_entry(|entry| {
            entry.file_name() != ".git" && entry.file_name() != ".barrhawk" && !holds_secrets(entry.path())
        });
        let (mut shown, mut matches, mut unreadable) = (String::new(), Vec::new(), LeftOut::default());
        let (mut total, mut files, mut searched, mut binary) = (0, 0, 0, 0);
        for entry in walk.build() {
            job.go_on()?;
            let entry = match entry {
                Ok(entry) if is_file(&entry) && glob.admits(entry.path(), &start) => entry,
                Ok(_) => continue,
                Err(error) => {
                    unreadable.add(error.to_string());
                    continue;
                }
            };
            let before = total;
            let scanned = scanner.scan(job, entry.path(), |number, line| {
                total += 1;
                if matches.len() < self.limit.unwrap_or(100) && shown.len() < SHOWN_BYTES {
                    let (path, text) = (job.show(entry.path()), excerpt(job, &pattern, line));
                    shown += &format!("\n{path}:{number}: {text}");
                    matches.push(json!({ "path": path, "line": number, "text": text }));
                }
            });
            files += usize::from(total > before);
            match scanned {
                Ok(true) => searched += 1,
                Ok(false) => binary += 1,
                Err(_) => unreadable.add(format!("{} (unreadable)", job.show(entry.path()))),
            }
        }
        let mut text = format!("{} in {files} of {}.{unreadable}", counted(total, "line"), counted(searched, "file"));
        if binary > 0 {
            text += &format!(" Not searched: {}.", counted(binary, "binary file"));
        }
        if total == 0 && !self.ignored {
            text += " For what git ignores, pass ignored: true.";
        }
        text += &shown;
        if total > matches.len() {
            text += &format!("\n… {} more. Narrow the path, glob or pattern.", total - matches.len());
        }
        Ok(Answer::text(text)
            .with_data(json!({ "total": total, "files": files, "searched": searched, "matches": matches })))
    })
    .await
});
