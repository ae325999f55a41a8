//! What an action changed in a snapshot.

use crate::shorten::{indent_of, parents_of, role_of};
use std::collections::{BTreeSet, HashMap, HashSet};

const REMOVALS_SHOWN: usize = 8;

/// A line's start, its ref and its end.
fn around_ref(line: &str) -> Option<(&str, &str, &str)> {
    let (start, rest) = line.split_once(" [ref=")?;
    rest.split_once(']').map(|(name, end)| (start, name, end))
}

/// The numbers of the lines of `lines` that `others` lacks, a repeated line counted as often as it stands.
fn missing_from(lines: &[&str], others: &[&str]) -> Vec<usize> {
    let start = lines.iter().zip(others).take_while(|(one, other)| one == other).count();
    let ends = lines[start..].iter().rev().zip(others[start..].iter().rev());
    let same_at_end = ends.take_while(|(one, other)| one == other).count();
    let mut counts = HashMap::<&str, usize>::new();
    others[start..others.len() - same_at_end]
        .iter()
        .for_each(|line| *counts.entry(line.trim_start()).or_default() += 1);
    let mut is_matched =
        |line: &str| counts.get_mut(line.trim_start()).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    (start..lines.len() - same_at_end).filter(|index| !is_matched(lines[*index])).collect()
}

/// The lines with these numbers, each under those of its holders that say where it is.
pub fn with_holders(lines: &[&str], numbers: &[usize]) -> Vec<String> {
    let parents = parents_of(lines);
    let holders = |line: usize| std::iter::successors(parents[line], |outer| parents[*outer]);
    let says_where = |line: &usize| {
        matches!(role_of(lines[*line]), "dialog" | "alertdialog" | "alert" | "row" | "iframe" | "listbox" | "menu")
    };
    let shown: BTreeSet<usize> =
        numbers.iter().flat_map(|line| holders(*line).filter(says_where).chain([*line])).collect();
    let depth = |line: usize| holders(line).filter(|outer| shown.contains(outer)).count();
    shown.iter().map(|line| format!("{}{}", "  ".repeat(depth(*line)), lines[*line].trim_start())).collect()
}

/// A modal takes the page behind it out of the snapshot. That page counts as still there, so that opening the modal
/// does not report all of it as gone, nor closing it as new.
pub fn with_page_behind(before: &str, after: String) -> String {
    let is_modal = |line: &str| matches!(role_of(line), "dialog" | "alertdialog" | "menu" | "listbox");
    if after.is_empty() || !after.lines().filter(|line| indent_of(line) == 0).all(is_modal) {
        return after;
    }
    let mut in_modal = false;
    let behind = before.lines().filter(|line| {
        in_modal = if indent_of(line) == 0 { is_modal(line) } else { in_modal };
        !in_modal
    });
    behind.chain([after.as_str()]).collect::<Vec<_>>().join("\n")
}

#[derive(Default)]
pub struct Changes {
    /// New and changed lines.
    pub added: Vec<String>,
    /// The outermost of what is gone, without refs, so that nobody takes these for lines of the page.
    pub removed: Vec<String>,
}

impl Changes {
    pub fn between(before: &str, after: &str) -> Self {
        if before == after {
            return Self::default();
        }
        let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
        let new = missing_from(&after, &before);
        let plain = |line: &str| {
            around_ref(line)
                .map_or_else(|| line.to_owned(), |(start, _, end)| [start, end].concat())
                .trim_start()
                .to_owned()
        };
        let changed: HashSet<_> = new.iter().filter_map(|index| Some(around_ref(after[*index])?.1)).collect();
        let rerendered: HashSet<_> = new.iter().map(|index| plain(after[*index])).collect();
        let mut gone = missing_from(&before, &after);
        gone.retain(|index| {
            !around_ref(before[*index]).is_some_and(|(_, name, _)| changed.contains(name))
                && !rerendered.contains(&plain(before[*index]))
        });
        let parents = parents_of(&before);
        let outermost =
            gone.iter().filter(|index| parents[**index].is_none_or(|parent| gone.binary_search(&parent).is_err()));
        let describe = |index: &usize| {
            // A row or a dialog with no name is known by its first words.
            let line = before[*index];
            let first = before.get(index + 1).filter(|next| indent_of(next) > indent_of(line) && !line.contains('"'));
            tool::clip(
                &(plain(line) + &first.map_or(String::new(), |next| format!(", with {}", &plain(next)[2..]))),
                160,
            )
        };
        Self { added: with_holders(&after, &new), removed: outermost.map(describe).collect() }
    }
}

impl std::fmt::Display for Changes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut lines = Vec::new();
        let more = format!("- and {} more", self.removed.len().saturating_sub(REMOVALS_SHOWN));
        if !self.added.is_empty() {
            lines.push("New or changed:");
            lines.extend(self.added.iter().map(String::as_str));
        }
        if !self.removed.is_empty() {
            lines.push("Gone:");
            lines.extend(self.removed.iter().take(REMOVALS_SHOWN).map(String::as_str));
            lines.extend((self.removed.len() > REMOVALS_SHOWN).then_some(more.as_str()));
        }
        f.write_str(&if lines.is_empty() { "Nothing on the page changed.".to_owned() } else { lines.join("\n") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_shows_once_in_its_row_and_a_removal_by_its_outermost_line() {
        let before = "- table [ref=e1]\n  - row [ref=e2]\n    - cell [ref=e3]: 1\n  - row [ref=e4]\n    - cell [ref=e5]: Lamp\n    - button \"x\" [ref=e6]";
        let after = "- table [ref=e1]\n  - row [ref=e2]\n    - cell [ref=e3]: 2";
        let shown = "New or changed:\n- row [ref=e2]\n  - cell [ref=e3]: 2\nGone:\n- row, with cell: Lamp";
        assert_eq!(Changes::between(before, after).to_string(), shown);
        assert_eq!(Changes::between(after, after).to_string(), "Nothing on the page changed.");
    }
}
