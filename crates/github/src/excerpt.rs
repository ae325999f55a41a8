//! Picks lines from a job's log as it streams past, in bounded memory.

use std::collections::VecDeque;

/// The most that is kept of a line.
const LINE_BYTES: usize = 2000;

/// The last lines up to the last error, since what follows that is the runner's clean-up. Without an error, or with a
/// `filter` or an `end`, simply the last lines.
#[derive(Default)]
pub struct Excerpt {
    most: usize,
    filter: Option<String>,
    end: Option<u64>,
    unfinished: Vec<u8>,
    is_cut: bool,
    total: u64,
    up_to_error: VecDeque<(u64, String)>,
    since_error: VecDeque<(u64, String)>,
    matches: u64,
}

#[derive(Debug, PartialEq)]
pub struct Picked {
    /// Each with its number, from 1.
    pub lines: Vec<(u64, String)>,
    /// How many lines the log has.
    pub total: u64,
    /// How many of them pass `filter` and `end`.
    pub matches: u64,
}

impl Excerpt {
    pub fn new(most: usize, filter: Option<&str>, end: Option<u64>) -> Self {
        Self { most, filter: filter.map(str::to_lowercase), end, ..Self::default() }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        for part in chunk.split_inclusive(|byte| *byte == b'\n') {
            let text = part.strip_suffix(b"\n").unwrap_or(part);
            let room = LINE_BYTES - self.unfinished.len();
            self.is_cut |= text.len() > room;
            self.unfinished.extend_from_slice(&text[..text.len().min(room)]);
            if text.len() < part.len() {
                self.end_line();
            }
        }
    }

    pub fn finish(mut self) -> Picked {
        if !self.unfinished.is_empty() {
            self.end_line();
        }
        let lines = if self.up_to_error.is_empty() { self.since_error } else { self.up_to_error };
        Picked { lines: lines.into(), total: self.total, matches: self.matches }
    }

    fn end_line(&mut self) {
        self.total += 1;
        let mut line = plain(&String::from_utf8_lossy(&self.unfinished));
        self.unfinished.clear();
        if std::mem::take(&mut self.is_cut) {
            // Clipping between words leaves no half of a secret, which masking would miss.
            line = tool::clip(&line, line.len().saturating_sub(1));
        }
        let is_wanted = self.filter.as_ref().is_none_or(|filter| line.to_lowercase().contains(filter));
        if !is_wanted || self.end.is_some_and(|end| self.total > end) {
            return;
        }
        self.matches += 1;
        let is_error = line.starts_with("##[error]") && self.filter.is_none() && self.end.is_none();
        self.since_error.push_back((self.total, line));
        if is_error {
            self.up_to_error.append(&mut self.since_error);
        }
        for lines in [&mut self.up_to_error, &mut self.since_error] {
            lines.drain(..lines.len().saturating_sub(self.most));
        }
    }
}

/// A line without the runner's timestamp and without colours.
fn plain(line: &str) -> String {
    let line = line.trim_start_matches('\u{feff}').trim_end_matches('\r');
    let is_time = |word: &str| word.len() >= 20 && word.ends_with('Z') && word.as_bytes()[10] == b'T';
    let text = line.split_once(' ').filter(|(first, _)| is_time(first)).map_or(line, |(_, rest)| rest);
    if text.contains('\x1b') { console::strip_ansi_codes(text).into_owned() } else { text.to_owned() }
}
