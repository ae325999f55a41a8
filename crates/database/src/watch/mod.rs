//! For the recorder: what changed from one look at the database to the next.
//!
//! Each look is one survey against the session's mark, and is compared with the look before it. So there is no second
//! copy of the database, and a row that was added to a table too large for the mark can still be followed.

mod change;
mod state;

pub use change::{Changes, RowChange};
pub use state::{State, Transition};

use crate::{
    Cell, Role,
    catalog::Table,
    mark::{self, Change, Kept, Mark, Seen, Survey},
    pool::Reader,
};
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
    time::Duration,
};
use tool::{Context, Result};

const TIME: Duration = Duration::from_secs(1);
/// A table in which more rows differ from the mark is not followed.
const MOST_ROWS_OF_A_TABLE: usize = 1000;
/// Over all looks.
const MOST_CHANGES: usize = 20_000;

/// The rows of one table that differ from the mark, by their identity and by their number among identical ones.
type Differences = BTreeMap<(u64, usize), RowChange>;

#[derive(Clone, Default)]
pub struct Watch {
    /// Its own, since `db_diff` may replace the session's.
    mark: Option<Arc<Mark>>,
    tables: BTreeMap<String, Differences>,
    /// The tables that the last look missed. What differs in them at the next one may be older than that look.
    missed: BTreeSet<String>,
    /// The identities of the rows that a look saw come.
    made: HashSet<u64>,
    given: usize,
}

impl Watch {
    /// What changed since the last look, or else since the mark, outside the tables of sessions and logs.
    pub async fn look(&mut self, cx: &Context) -> Changes {
        let (mut now, missed) = match self.survey(cx).await {
            Ok(seen) => seen,
            Err(_) => (BTreeMap::new(), self.mark.iter().flat_map(|mark| mark.tables.keys().cloned()).collect()),
        };
        let mut changes = Changes { rows: Vec::new(), unseen: &self.missed | &missed };
        let marked = self.mark.iter().flat_map(|mark| &mark.tables);
        let large = marked.filter(|(_, (_, seen))| matches!(seen, Seen::TopKey(_)));
        changes.unseen.extend(large.map(|(label, _)| label.clone()));
        let labels: BTreeSet<_> = self.tables.keys().chain(now.keys()).cloned().collect();
        for label in labels.difference(&missed) {
            let (old, new) = (self.tables.remove(label).unwrap_or_default(), now.remove(label).unwrap_or_default());
            if !self.missed.contains(label) {
                changes.rows.extend(between(&old, &new));
            }
            self.tables.insert(label.clone(), new);
        }
        self.missed = missed;
        if self.given + changes.rows.len() > MOST_CHANGES {
            changes.unseen.extend(changes.rows.drain(..).map(|row| row.table.label.clone()));
        }
        self.given += changes.rows.len();
        for row in &mut changes.rows {
            self.made.extend(row.before.is_none().then_some(row.identity));
            row.is_made = self.made.contains(&row.identity);
        }
        changes
    }

    /// How each table differs from the mark, and the tables for which that is not known.
    async fn survey(&mut self, cx: &Context) -> Result<(BTreeMap<String, Differences>, BTreeSet<String>)> {
        let mark = match self.mark.clone() {
            Some(mark) => mark,
            None => self.mark.insert(mark::require(cx, crate::named::DEFAULT, "").await?).clone(),
        };
        let is_blind = |(_, seen): &(Table, Seen)| matches!(seen, Seen::Count(_) | Seen::Nothing(_));
        let mut missed: BTreeSet<_> =
            mark.tables.iter().filter(|(_, of)| is_blind(of)).map(|(label, _)| label.clone()).collect();
        let mut tables = BTreeMap::<String, Differences>::new();
        let report = &mut |table: &Table, change: Change| {
            let rows = tables.entry(table.label.clone()).or_default();
            if rows.len() > MOST_ROWS_OF_A_TABLE {
                return;
            }
            let table = rows.values().next().map_or_else(|| Arc::new(table.clone()), |row| row.table.clone());
            let row = from_mark(table, change);
            let likes = rows.range((row.identity, 0)..=(row.identity, usize::MAX)).count();
            rows.insert((row.identity, likes), row);
        };
        let wanted = |table: &Table| Role::of(&table.label) != Role::Bookkeeping && !missed.contains(&table.label);
        let gaps = Survey { mark: &mark, report }.run_within(TIME, &mut Reader::of(cx)?, &[], wanted).await?;
        missed.extend(gaps.into_iter().filter(|gap| !gap.shows_added).map(|gap| gap.table.label));
        missed.extend(
            tables.iter().filter(|(_, rows)| rows.len() > MOST_ROWS_OF_A_TABLE).map(|(label, _)| label.clone()),
        );
        Ok((tables, missed))
    }
}

fn from_mark(table: Arc<Table>, change: Change) -> RowChange {
    let now = |row: &[Cell]| Some(row.iter().map(|cell| Kept::of(cell).into_cell()).collect());
    let then = |row: &[Kept]| Some(row.iter().cloned().map(Kept::into_cell).collect());
    match change {
        Change::Added(row) => RowChange::new(table, None, now(row)),
        Change::Changed { row, was, .. } => RowChange::new(table, then(was), now(row)),
        Change::Removed(was) => RowChange::new(table, then(was), None),
    }
}

/// A row that one look lacks was then as the mark has it.
fn between<'a>(old: &'a Differences, new: &'a Differences) -> impl Iterator<Item = RowChange> + 'a {
    let moved = new.iter().map(|(id, row)| RowChange {
        before: old.get(id).map_or(&row.before, |earlier| &earlier.after).clone(),
        ..row.clone()
    });
    let undone = old.iter().filter(|(id, _)| !new.contains_key(id));
    let undone =
        undone.map(|(_, row)| RowChange { before: row.after.clone(), after: row.before.clone(), ..row.clone() });
    moved.chain(undone).filter(|row| row.before != row.after)
}
