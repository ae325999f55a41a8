//! Which part of a row's change comes out the same each time that the action is done.

use super::RowChange;
use crate::{Cell, moment::Moment, names::has_word};
use config::is_sensitive_name;
use serde_json::Value;

const LONGEST_WORD: usize = 40;
/// Columns that an app writes along with whatever else it does.
const STAMPS: [&str; 11] = [
    "updated", "modified", "changed", "last", "login", "accessed", "touched", "expires", "version", "revision", "etag",
];
const COUNTERS: [&str; 16] = [
    "count", "counter", "total", "num", "quantity", "qty", "stock", "views", "likes", "votes", "hits", "score",
    "position", "order", "attempts", "id",
];
/// Columns whose numbers stand for names.
const ENUMS: [&str; 7] = ["status", "state", "stage", "kind", "role", "priority", "visibility"];

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Is(Value),
    /// Not NULL, and different in each run, as a time or a generated id is.
    Set,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub column: String,
    pub from: State,
    pub to: State,
}

impl RowChange {
    /// The columns of a row that stayed which went from one state to another: flags, statuses, and NULL or not.
    pub fn transitions(&self) -> Vec<Transition> {
        let transition = |(column, was, now): (&str, &Cell, &Cell)| {
            let (from, to) = (state_of(column, was), state_of(column, now));
            let is_sound = match (&from, &to) {
                (State::Is(_), State::Is(_)) => true,
                (State::Is(other), State::Set) | (State::Set, State::Is(other)) => other.is_null(),
                (State::Set, State::Set) => false,
            };
            is_sound.then(|| Transition { column: column.to_owned(), from, to })
        };
        self.telling_cells().filter(|(column, ..)| !is_sensitive_name(column)).filter_map(transition).collect()
    }

    pub(super) fn is_noise(&self) -> bool {
        !self.is_added() && !self.is_removed() && self.telling_cells().next().is_none()
    }

    fn telling_cells(&self) -> impl Iterator<Item = (&str, &Cell, &Cell)> {
        let cells = self.places().into_iter().filter_map(|at| {
            Some((self.table.columns[at].name.as_str(), &self.before.as_ref()?[at], &self.after.as_ref()?[at]))
        });
        cells.filter(|(column, was, now)| !(has_word(column, &STAMPS) || (is_time(was) && is_time(now))))
    }
}

fn is_time(cell: &Cell) -> bool {
    matches!(cell, Cell::Time(_)) || matches!(cell, Cell::Text(text) if Moment::parse(text).is_some())
}

fn state_of(column: &str, cell: &Cell) -> State {
    let is_word =
        |text: &str| text.len() <= LONGEST_WORD && text.chars().all(|c| c.is_alphabetic() || "_- ".contains(c));
    let lasts = match cell {
        Cell::Null | Cell::Bool(_) => true,
        Cell::Integer(number) => has_word(column, &ENUMS) || (matches!(number, 0 | 1) && !has_word(column, &COUNTERS)),
        Cell::Text(text) => is_word(text) || ["0", "1"].contains(&text.as_str()),
        _ => false,
    };
    if lasts { State::Is(cell.to_json()) } else { State::Set }
}
