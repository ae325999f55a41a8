//! For the recorder: the rows in which what a user typed ended up.

use crate::{
    Cell, Kind, Role, RowChange,
    catalog::Table,
    condition::{Condition, closest},
    equality::Expected,
    mark::{self, Change, Gap, Kept, Survey},
    names::{names_column, plain},
    pool::Reader,
};
use config::is_sensitive_name;
use std::{cmp::Reverse, time::Duration};
use tokio::time::{Instant, timeout_at};
use tool::{Context, Result};

const MOST_HOLDINGS: usize = 50;
const SEARCH_TIME: Duration = Duration::from_secs(2);
/// SQLite limits how deep an expression may be.
const MOST_CONDITIONS: usize = 300;

/// A row that was written since the mark and holds typed values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holding {
    pub table: String,
    pub is_new: bool,
    /// Each column, with the index of the typed value that it holds.
    pub values: Vec<(String, usize)>,
    /// The columns of `values` that are under a unique index, alone or with others.
    pub unique_columns: Vec<String>,
}

/// The rows that are new or changed since the mark and hold some of the `typed` (field name, value) pairs, best first.
/// In a changed row, only the columns that changed count. Credentials never do.
pub async fn rows_holding(cx: &Context, typed: &[(String, String)]) -> Result<Vec<Holding>> {
    let (mut reader, mark) = (Reader::of(cx)?, mark::require(cx, crate::named::DEFAULT, "").await?);
    let typed = Typed::all(typed);
    let mut ranking = Ranking::default();
    let report = &mut |table: &Table, change: Change| match change {
        Change::Added(row) => ranking.add(find(table, row, None, &typed)),
        Change::Changed { row, places, .. } => ranking.add(find(table, row, Some(places), &typed)),
        Change::Removed(_) => {}
    };
    let gaps = Survey { mark: &mark, report }.run(&mut reader, &[]).await?;

    let until = Instant::now() + SEARCH_TIME;
    for gap in gaps.iter().filter(|gap| !gap.table.columns.is_empty()).take_while(|_| Instant::now() < until) {
        if ranking.0.iter().all(|found| found.holding.table != gap.table.label)
            && let Ok(Ok(found)) = timeout_at(until, search(&mut reader, gap, &typed)).await
        {
            ranking.add(found);
        }
    }
    Ok(ranking.0.into_iter().map(|found| found.holding).collect())
}

/// Of `rows`, the one that holds the `typed` values best, by the rules of [`rows_holding`].
pub fn best_holding<'a>(rows: &'a [RowChange], typed: &[(String, String)]) -> Option<(Holding, &'a RowChange)> {
    let typed = Typed::all(typed);
    let found = rows.iter().filter_map(|row| {
        let places = row.before.is_some().then(|| row.places());
        Some((find(&row.table, row.after.as_ref()?, places.as_deref(), &typed)?, row))
    });
    found.min_by_key(|(found, _)| found.rank()).map(|(found, row)| (found.holding, row))
}

struct Typed<'a> {
    index: usize,
    field: &'a str,
    expected: Expected,
    /// Whether it is unlikely to be in a column by chance, as `1` and `true` are.
    is_distinctive: bool,
}

impl<'a> Typed<'a> {
    fn all(typed: &'a [(String, String)]) -> Vec<Self> {
        let usable =
            typed.iter().enumerate().filter(|(_, (field, value))| !value.is_empty() && !is_sensitive_name(field));
        usable.map(|(index, (field, value))| Self::new(index, field, value)).collect()
    }

    fn new(index: usize, field: &'a str, value: &str) -> Self {
        let is_flag = ["true", "false", "yes"].contains(&value);
        let is_short = if value.bytes().all(|byte| byte.is_ascii_digit()) { value.len() < 4 } else { value.len() < 3 };
        let mut expected = Expected::new(&value.into());
        // A watch keeps only the digest of a long text.
        let digests = expected.texts.iter().filter_map(|text| match Kept::of(&Cell::Text(text.clone())).into_cell() {
            Cell::Bytes(digest) => Some(digest),
            _ => None,
        });
        expected.bytes.extend(digests);
        Self { index, field, expected, is_distinctive: !is_flag && !is_short }
    }

    /// 2 if the field names the column, 1 if one name is part of the other.
    fn likeness(&self, table: &Table, column: &str) -> usize {
        let (field, name) = (plain(self.field), plain(column));
        let overlap = field.len().min(name.len()) > 2 && (field.contains(&name) || name.contains(&field));
        if names_column(self.field, &table.label, column) { 2 } else { overlap.into() }
    }
}

struct Found {
    holding: Holding,
    /// How well the fields' names agree with the columns'.
    likeness: usize,
}

impl Found {
    /// The best is the least.
    fn rank(&self) -> impl Ord + use<> {
        let Self { holding, likeness } = self;
        let (role, is_unique) = (Role::of(&holding.table), !holding.unique_columns.is_empty());
        (role == Role::Bookkeeping, Reverse((holding.values.len(), *likeness)), role, !is_unique, !holding.is_new)
    }
}

#[derive(Default)]
struct Ranking(Vec<Found>);

impl Ranking {
    fn add(&mut self, found: Option<Found>) {
        let Some(found) = found.filter(|found| self.0.iter().all(|known| known.holding != found.holding)) else {
            return;
        };
        self.0.push(found);
        self.0.sort_by_cached_key(Found::rank);
        self.0.truncate(MOST_HOLDINGS);
    }
}

/// Pairs typed values with the columns that hold them, each at most once. `changed` is `None` for a new row.
fn find(table: &Table, row: &[Cell], changed: Option<&[usize]>, typed: &[Typed]) -> Option<Found> {
    let mut pairs = Vec::new();
    for (place, column) in table.columns.iter().enumerate().filter(|(at, _)| changed.is_none_or(|set| set.contains(at)))
    {
        for value in typed.iter().filter(|value| value.expected.is(&row[place], column.kind)) {
            let likeness = value.likeness(table, &column.name);
            if (value.is_distinctive || likeness > 0) && !is_sensitive_name(&column.name) {
                pairs.push((Reverse(likeness), place, value.index));
            }
        }
    }
    pairs.sort();
    let (mut values, mut total) = (Vec::<(String, usize)>::new(), 0);
    for (Reverse(likeness), place, index) in pairs {
        let name = &table.columns[place].name;
        if values.iter().all(|(column, held)| column != name && *held != index) {
            values.push((name.clone(), index));
            total += likeness;
        }
    }
    values.sort_by_key(|(_, index)| *index);
    let unique_columns =
        values.iter().map(|(name, _)| name).filter(|name| table.unique.contains(name)).cloned().collect();
    let holding = Holding { table: table.label.clone(), is_new: changed.is_none(), values, unique_columns };
    (!holding.values.is_empty()).then_some(Found { holding, likeness: total })
}

/// Looks by value in a table whose old rows the mark lacks. The best row counts as new if the table grew by enough to
/// explain it. Otherwise it counts as changed if it holds two typed values: one alone may be a name typed to log in.
async fn search(reader: &mut Reader, gap: &Gap, typed: &[Typed<'_>]) -> Result<Option<Found>> {
    let table = &gap.table;
    let places = (0..table.columns.len()).filter(|at| matches!(table.columns[*at].kind, Kind::Text | Kind::Any));
    let distinctive = typed.iter().filter(|value| value.is_distinctive);
    let pairs = places.flat_map(|at| distinctive.clone().map(move |value| (at, &value.expected.value)));
    let conditions: Vec<_> = pairs.take(MOST_CONDITIONS).map(|(at, value)| Condition::new(table, at, value)).collect();
    if conditions.is_empty() || (gap.growth == 0 && typed.len() < 2) {
        return Ok(None);
    }
    let rows = closest(reader, table, &conditions).await?;
    let mut best: Vec<_> = rows.iter().filter_map(|row| find(table, row, None, typed)).collect();
    let most = best.iter().map(|found| found.holding.values.len()).max().unwrap_or_default();
    best.retain(|found| found.holding.values.len() == most);
    let is_new = best.len() as u64 <= gap.growth;
    let first = best.into_iter().next().filter(|_| is_new || most >= 2);
    Ok(first.map(|found| Found { holding: Holding { is_new, ..found.holding }, ..found }))
}
