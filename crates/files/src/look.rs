//! Reading a file, a folder's list, and the facts of either.

use crate::{
    job::{counted, look},
    walk::{Glob, everything},
    write::Encoding,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    collections::BinaryHeap,
    fs::{self, Metadata},
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    os::unix::fs::MetadataExt,
};
use tool::{Answer, Effect, ToolError, Toolbox, declare};

/// How much of a file an answer shows, and how much `save_as` keeps.
const SHOWN_BYTES: usize = 12_000;
const KEPT_BYTES: u64 = 1 << 20;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<ReadFile>().add::<List>().add::<Stat>();
}

/// Read a file of the project, or a part of it. Keeps `text`, and `json` if it parses.
/// Keywords: cat open view show contents head lines log source fixture download
#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    path: String,
    /// The byte to start at. A negative one counts from the end
    offset: Option<i64>,
    /// The line to start at, from 1
    #[schemars(range(min = 1))]
    line: Option<u64>,
    /// How many lines
    #[schemars(range(min = 1))]
    lines: Option<u64>,
    encoding: Option<Encoding>,
}

declare!(ReadFile, "fs_read", Effect::Reads, listed: false, |self, cx| {
    let path = cx.input_file(&self.path)?;
    look(cx, move |job| {
        let (size, failed) = (job.about(&path)?.len(), job.failed("read", &path));
        let offset = self.offset.unwrap_or(0);
        let mut start = if offset < 0 { size.saturating_add_signed(offset) } else { offset.unsigned_abs() };
        let mut file = BufReader::new(job.open(&path)?);
        file.seek(SeekFrom::Start(start)).map_err(&failed)?;
        for _ in 1..self.line.unwrap_or(1) {
            job.go_on()?;
            match file.skip_until(b'\n').map_err(&failed)? {
                0 => break,
                skipped => start += skipped as u64,
            }
        }
        if start >= size && start > 0 {
            return Err(ToolError::invalid(format!("{} ends before that, at byte {size}. Start earlier.", self.path)));
        }
        let (mut bytes, mut file) = (Vec::new(), file.take(KEPT_BYTES + 1));
        for _ in 0..self.lines.unwrap_or(u64::MAX) {
            if file.read_until(b'\n', &mut bytes).map_err(&failed)? == 0 {
                break;
            }
        }
        let is_text = self.encoding != Some(Encoding::Base64);
        if is_text && bytes.contains(&0) {
            let path = &self.path;
            return Err(ToolError::invalid(format!(
                "{path} is binary ({size} bytes). Pass encoding: base64, or use fs_hash."
            )));
        }
        let spell = |bytes: &[u8]| match is_text {
            true => String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned(),
            false => BASE64_STANDARD.encode(bytes),
        };
        let shown = if is_text { text_cut(&bytes) } else { bytes.len().min(SHOWN_BYTES / 4 * 3) };
        let (mut text, mut data) = (spell(&bytes[..shown]), json!({ "path": job.show(&path), "size": size }));
        if shown < bytes.len() {
            let next = start + shown as u64;
            text += &format!("\n… Bytes {start} to {next} of {size}. Go on with offset: {next}.");
            data["nextOffset"] = next.into();
        }
        // A check on a part of the text would pass for the whole.
        if bytes.len() as u64 <= KEPT_BYTES {
            let whole = spell(&bytes);
            if let Some(parsed) = serde_json::from_str::<Value>(&whole).ok().filter(|_| is_text) {
                data["json"] = parsed;
            }
            data["text"] = whole.into();
        }
        Ok(Answer::text(if size == 0 { format!("{} is empty.", self.path) } else { text }).with_data(data))
    })
    .await
});

/// How many bytes to show: whole lines, else whole words, else whole characters.
fn text_cut(bytes: &[u8]) -> usize {
    if bytes.len() <= SHOWN_BYTES {
        return bytes.len();
    }
    let after = |byte| memchr::memrchr(byte, &bytes[..SHOWN_BYTES]).map(|at| at + 1).filter(|at| *at > SHOWN_BYTES / 2);
    let character = || (SHOWN_BYTES - 3..=SHOWN_BYTES).rfind(|at| bytes[*at] & 0xc0 != 0x80);
    after(b'\n').or_else(|| after(b' ')).or_else(character).unwrap_or(SHOWN_BYTES)
}

fn kind(about: &Metadata) -> &'static str {
    let kinds = [(about.is_file(), "file"), (about.is_dir(), "folder"), (about.is_symlink(), "link")];
    kinds.into_iter().find(|(is, _)| *is).map_or("special", |(_, name)| name)
}

/// List a folder by name, with sizes, or find files by a glob.
/// Keywords: ls dir directory tree find files names browse contents pattern
#[derive(Deserialize, JsonSchema)]
struct List {
    /// Default: the root
    path: Option<String>,
    /// Such as `*.json` or `src/**/*.ts`
    glob: Option<String>,
    /// How many levels. Default: 1, or all with a glob
    #[schemars(range(min = 1))]
    depth: Option<usize>,
    /// Only what sorts after this path, for the next page
    after: Option<String>,
}

declare!(List, "fs_list", Effect::Reads, listed: false, |self, cx| {
    const PAGE: usize = 200;
    look(cx, move |job| {
        let (start, glob) =
            (job.places.existing(self.path.as_deref().unwrap_or("."))?, Glob::new(self.glob.as_deref())?);
        if !start.is_dir() {
            return Err(ToolError::invalid(format!("{} is no folder. Use fs_stat or fs_read.", job.show(&start))));
        }
        let mut walk = everything(&start);
        walk.max_depth(self.depth.or(self.glob.is_none().then_some(1)));
        walk.filter_entry(|entry| entry.file_name() != ".git" || entry.depth() == 0);
        let (mut first, mut total) = (BinaryHeap::new(), 0);
        for entry in job.walk(&walk) {
            let entry = entry?;
            let name = job.show(entry.path());
            if entry.depth() > 0
                && glob.admits(entry.path(), &start)
                && self.after.as_ref().is_none_or(|after| name > *after)
            {
                total += 1;
                first.push((name, entry.into_path()));
                if first.len() > PAGE {
                    first.pop();
                }
            }
        }
        let (mut text, mut entries) =
            (format!("{} in {}/", counted(total, "item"), job.show(&start)), Vec::<Value>::new());
        for (name, path) in first.into_sorted_vec() {
            if text.len() > SHOWN_BYTES {
                break;
            }
            let Ok(about) = path.symlink_metadata() else {
                total -= 1;
                continue;
            };
            text += &match kind(&about) {
                "file" => format!("\n{name}  {}", about.len()),
                "folder" => format!("\n{name}/"),
                other => format!("\n{name}  ({other})"),
            };
            entries.push(json!({ "path": name, "type": kind(&about), "size": about.len() }));
        }
        if let Some(last) = entries.last().filter(|_| total > entries.len()) {
            text += &format!("\n… {} more. Go on with after: {}.", total - entries.len(), last["path"]);
        }
        Ok(Answer::text(text).with_data(json!({ "total": total, "entries": entries })))
    })
    .await
});

/// Tell whether a path exists, and its type, size, mode and time of change. A link is described, not followed.
/// Keywords: exists info metadata permissions modified timestamp bytes big missing file
#[derive(Deserialize, JsonSchema)]
struct Stat {
    path: String,
}

declare!(Stat, "fs_stat", Effect::Reads, listed: false, |self, cx| {
    look(cx, move |job| {
        let path = job.places.entry(&self.path).or_else(|_| job.places.root.confine(&self.path))?;
        let name = job.show(&path);
        if !path.is_symlink() && !path.try_exists().map_err(job.failed("read", &path))? {
            return Ok(Answer::text(format!("{name} does not exist.")).with_data(json!({ "path": name, "exists": false })));
        }
        let about = job.about(&path)?;
        let (kind, size, mode) = (kind(&about), about.len(), format!("{:03o}", about.mode() & 0o7777));
        let modified = chrono::DateTime::from_timestamp(about.mtime(), 0).unwrap_or_default().format("%FT%TZ").to_string();
        let target = fs::read_link(&path).ok().map(|target| target.display().to_string());
        let leads = target.as_ref().map(|target| format!(" to {target}")).unwrap_or_default();
        let text = format!("{name}: {kind}{leads}, {}, mode {mode}, modified {modified}.", counted(size, "byte"));
        Ok(Answer::text(text).with_data(json!({
            "path": name, "exists": true, "type": kind, "size": size, "mode": mode, "modified": modified, "target": target,
        })))
    })
    .await
});
