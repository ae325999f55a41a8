//! What containers and builds print, read in bounded memory.

use std::collections::VecDeque;
use tool::{Answer, Overflow};

/// The most that is kept of an output, and of one line.
const KEPT_BYTES: usize = 256_000;
const HEADER_BYTES: usize = 8;

/// Cuts bytes into lines.
#[derive(Default)]
pub struct Lines {
    open: Vec<u8>,
    skipped: usize,
}

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], take: &mut impl FnMut(String)) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let content = piece.strip_suffix(b"\n").unwrap_or(piece);
            let kept = content.len().min(KEPT_BYTES - self.open.len());
            self.open.extend_from_slice(&content[..kept]);
            self.skipped += content.len() - kept;
            if content.len() < piece.len() {
                take(self.close());
            }
        }
    }

    pub fn finish(&mut self, take: &mut impl FnMut(String)) {
        if !self.open.is_empty() {
            take(self.close());
        }
    }

    fn close(&mut self) -> String {
        let Self { open, skipped } = std::mem::take(self);
        let line = String::from_utf8_lossy(open.strip_suffix(b"\r").unwrap_or(&open));
        if skipped == 0 {
            return line.into_owned();
        }
        format!("{} [the rest of this line is left out]", tool::clip(&line, KEPT_BYTES - 100))
    }
}

/// Takes apart Docker's multiplexed stream: a byte for stdout (1) or stderr (2), three zeros, a length, the payload.
pub struct Frames {
    header: Vec<u8>,
    left: usize,
    is_stderr: bool,
    streams: [Lines; 2],
}

impl Frames {
    /// A stream that is not `framed` is all stdout.
    pub fn new(framed: bool) -> Self {
        let left = if framed { 0 } else { usize::MAX };
        Self { header: Vec::new(), left, is_stderr: false, streams: Default::default() }
    }

    /// `take` gets each line, and whether it went to stderr.
    pub fn feed(&mut self, mut bytes: &[u8], take: &mut impl FnMut(bool, String)) {
        while !bytes.is_empty() {
            let wanted = if self.left == 0 { HEADER_BYTES - self.header.len() } else { self.left };
            let (part, rest) = bytes.split_at(wanted.min(bytes.len()));
            bytes = rest;
            if self.left > 0 {
                self.left -= part.len();
                self.streams[usize::from(self.is_stderr)].feed(part, &mut |line| take(self.is_stderr, line));
                continue;
            }
            self.header.extend_from_slice(part);
            if let [stream, _, _, _, a, b, c, d] = self.header[..] {
                (self.is_stderr, self.left) = (stream >= 2, u32::from_be_bytes([a, b, c, d]) as usize);
                self.header.clear();
            }
        }
    }

    pub fn finish(&mut self, take: &mut impl FnMut(bool, String)) {
        for (lines, is_stderr) in self.streams.iter_mut().zip([false, true]) {
            lines.finish(&mut |line| take(is_stderr, line));
        }
    }
}

/// The last lines of an output.
pub struct Tail {
    lines: VecDeque<(bool, String)>,
    most: usize,
    bytes: usize,
    pub dropped: usize,
}

impl Tail {
    pub fn new(most: usize) -> Self {
        Self { lines: VecDeque::new(), most, bytes: 0, dropped: 0 }
    }

    pub fn push(&mut self, is_stderr: bool, line: String) {
        self.bytes += line.len() + 1;
        self.lines.push_back((is_stderr, line));
        while self.lines.len() > self.most || (self.bytes > KEPT_BYTES && self.lines.len() > 1) {
            self.bytes -= self.lines.pop_front().map_or(0, |(_, line)| line.len() + 1);
            self.dropped += 1;
        }
    }

    pub fn lines(&self) -> Vec<&str> {
        self.lines.iter().map(|(_, line)| line.as_str()).collect()
    }

    pub fn stream(&self, stderr: bool) -> String {
        let lines = self.lines.iter().filter(|(is_stderr, _)| *is_stderr == stderr);
        lines.map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n")
    }
}

impl std::fmt::Display for Tail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.dropped > 0 {
            writeln!(f, "[{} earlier lines are left out]", self.dropped)?;
        }
        f.write_str(&if self.lines.is_empty() { "[no output]".to_owned() } else { self.lines().join("\n") })
    }
}

/// An answer whose first line and end matter most.
pub fn ending(text: String) -> Answer {
    let overflow =
        Overflow { shorten: Some(shorten), ..Overflow::text("The end is shown. Read the file for the rest.") };
    Answer::text(text).with_overflow(overflow)
}

/// The first line, and as many of the last as fit.
pub fn shorten(text: &str, bytes: usize) -> String {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let cost = |line: &str| serde_json::Value::from(line).to_string().len();
    let mut used = cost(first) + 10;
    let fitting = rest.rsplit('\n').take_while(|line| {
        used += cost(line);
        used <= bytes
    });
    let mut kept: Vec<&str> = fitting.collect();
    kept.reverse();
    if kept.is_empty() { text.to_owned() } else { format!("{first}\n…\n{}", kept.join("\n")) }
}
