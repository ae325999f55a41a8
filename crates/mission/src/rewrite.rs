//! Writes what a passing run learned into the mission and its lock file, or into a patch.

use crate::{
    Mission, Setting,
    lock::{self, Lock},
    pretty,
};
use input::{Document, Key};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use protocol::{Repair, Repaired, Result, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{collections::BTreeMap, path::PathBuf};

/// What the runs of one mission learned, by step.
#[derive(Default, Serialize, Deserialize)]
pub struct Lessons {
    pub fingerprints: BTreeMap<usize, Value>,
    pub repairs: Vec<(usize, Repair)>,
}

impl Lessons {
    /// Where two variants of a mission learned different things of one step, the first stands.
    pub fn joined_with(mut self, other: Self) -> Self {
        self.fingerprints = other.fingerprints.into_iter().chain(self.fingerprints).collect();
        for (step, repair) in other.repairs {
            if !self.repairs.iter().any(|(known, earlier)| *known == step && earlier.of == repair.of) {
                self.repairs.push((step, repair));
            }
        }
        self
    }
}

/// A file's next contents.
pub struct Change {
    pub path: PathBuf,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

impl Change {
    /// `text` in place of what the file holds.
    pub fn replacing(path: PathBuf, text: String) -> Self {
        Self { before: std::fs::read(&path).ok(), after: text.into_bytes(), path }
    }

    pub fn apply(&self) -> Result<()> {
        config::write_atomically(&self.path, &self.after)
    }

    /// As a unified diff that `git apply` takes in the folder that `shown` is relative to.
    pub fn patch(&self, shown: &str) -> String {
        let (before, after) =
            (String::from_utf8_lossy(self.before.as_deref().unwrap_or_default()), String::from_utf8_lossy(&self.after));
        let old = if self.before.is_some() { format!("a/{shown}\t") } else { "/dev/null".to_owned() };
        similar::TextDiff::from_lines(&before, &after).unified_diff().header(&old, &format!("b/{shown}\t")).to_string()
    }
}

impl Mission {
    /// Whether [`changes`](Self::changes) could give any. A lock file may also hold targets that the mission has lost.
    pub fn may_change(&self, lessons: &Lessons) -> bool {
        let is_lost = |key: &String| self.sources.iter().all(|source| source.key != *key);
        !lessons.fingerprints.is_empty() || !lessons.repairs.is_empty() || self.lock.targets.keys().any(is_lost)
    }
    /// The files that have to change. None do after a run in which nothing did.
    pub fn changes(&self, lessons: &Lessons, setting: Setting) -> Result<Vec<Change>> {
        let Some(path) = &self.path else { return Ok(Vec::new()) };
        let (mut changes, mut healed) = (Vec::new(), None);
        if !lessons.repairs.is_empty() {
            let before = std::fs::read(path).unwrap_or_default();
            if input::decode_text(&before, &self.shown)? != self.document.text() {
                return Err(ToolError::invalid(format!(
                    "{} changed during the run, so its heals were not written. Run it again.",
                    self.shown
                )));
            }
            let text = self.repaired_text(&lessons.repairs)?;
            let after = encoded_like(&before, &text);
            healed = Some(Self::from_document(
                Document::parse(&self.shown, text)?,
                Some(path),
                self.shown.clone(),
                setting,
            )?);
            changes.push(Change { path: path.clone(), before: Some(before), after });
        }
        // A healed selector is its fingerprint's new key.
        let sources = &healed.as_ref().unwrap_or(self).sources;
        let fingerprint =
            |index: usize| lessons.fingerprints.get(&index).or(self.steps[index].aim.as_ref()?.known.as_ref()).cloned();
        let mut lock = Lock::default();
        lock.targets =
            (0..self.steps.len()).filter_map(|index| Some((sources[index].key.clone(), fingerprint(index)?))).collect();
        if lock != self.lock {
            changes.push(Change::replacing(lock::path_beside(path), pretty(&json!(lock))));
        }
        Ok(changes)
    }

    fn repaired_text(&self, repairs: &[(usize, Repair)]) -> Result<String> {
        let unwritable =
            || ToolError::invalid(format!("A heal could not be written into {}. Copy it from the report.", self.shown));
        let root = CstRootNode::parse(self.document.text(), &input::parse_options()).map_err(|_| unwritable())?;
        for (index, repair) in repairs {
            let source = &self.sources[*index];
            let path = if repair.of == Repaired::Target { &source.target_at } else { &source.value_at };
            root.object_value().and_then(|object| set(&object, path, &repair.to)).ok_or_else(unwritable)?;
        }
        Ok(root.to_string())
    }
}

/// Sets the text at `path`, or the only item of the list there, and adds what is missing on the way.
fn set(object: &CstObject, path: &[Key], text: &str) -> Option<()> {
    let value = || CstInputValue::String(text.to_owned());
    match path {
        [Key::Name(name)] => match (object.get(name), object.array_value(name)) {
            (Some(property), Some(_)) => property.set_value(CstInputValue::Array(vec![value()])),
            (Some(property), None) => property.set_value(value()),
            (None, _) => drop(object.append(name, value())),
        },
        [Key::Name(name), Key::Index(index), rest @ ..] => {
            set(&object.array_value(name)?.elements().get(*index)?.as_object()?, rest, text)?
        }
        [Key::Name(name), rest @ ..] => set(&object.object_value_or_set(name), rest, text)?,
        _ => return None,
    }
    Some(())
}

/// `text` behind the byte order mark that `original` has, and in the encoding that this names.
fn encoded_like(original: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match original {
        [0xFF, 0xFE, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => marked.into_bytes(),
        _ => text.into(),
    }
}
