//! A check that names a table and values.

use super::{
    Baseline, Expect, REMEMBERED_ROWS,
    verdict::{Look, Miss},
};
use crate::{
    Cell,
    catalog::{Catalog, Table},
    condition::{Condition, closest, each_match},
    mark::{self, Comparison, Kept, Mark, Novelty},
    pool::Reader,
    shown,
};
use std::{
    ops::ControlFlow::{Break, Continue},
    sync::Arc,
    time::Duration,
};
use tokio::time::timeout;
use tool::{Context, Object, Result, ToolError};

const NEAREST_MISS_TIME: Duration = Duration::from_secs(1);

/// What tells this run's rows from older ones.
enum Before {
    /// Any row will do.
    Ignored,
    /// With the conditions that the baseline counted by.
    Baseline(Baseline, Vec<Condition>),
    Mark(Arc<Mark>),
}

pub struct ByTable {
    table: Table,
    conditions: Vec<Condition>,
    before: Before,
}

pub async fn baseline(reader: &mut Reader, name: &str, values: Object) -> Result<Baseline> {
    let mut baseline = Baseline { values, ..Baseline::default() };
    // An app may make the table with its first row. If it never does, the check says so.
    let Some(table) = Catalog::read(reader).await?.find(name)?.cloned() else { return Ok(baseline) };
    let table = table.described(reader).await?;
    let conditions = Condition::all(&table, &baseline.values)?;
    if conditions.is_empty()
        && let count = table.count(reader).await?
        && count > REMEMBERED_ROWS as u64
    {
        return Ok(Baseline { count, ..baseline });
    }
    let identity = identity_of(&table);
    each_match(reader, &table, &conditions, |row| {
        baseline.note(identity(&row));
        Continue(())
    })
    .await?;
    Ok(baseline)
}

/// A row is known by its key, or else by all that it holds.
fn identity_of(table: &Table) -> impl Fn(&[Cell]) -> u64 + use<> {
    let key = table.key_places();
    move |row| if key.is_empty() { Kept::digest(row) } else { Kept::digest(key.iter().map(|place| &row[*place])) }
}

impl ByTable {
    pub async fn new(
        cx: &Context,
        reader: &mut Reader,
        name: &str,
        values: Object,
        expect: Expect,
        baseline: Option<Baseline>,
    ) -> Result<Self> {
        if values.is_empty() && expect == Expect::Present {
            return Err(ToolError::invalid("With no values, any row would pass. Give the values that the row holds."));
        }
        // The mark may still need a connection, so it is awaited before one is taken.
        mark::await_mark(cx).await;
        let table = Catalog::read(reader).await?.table(name)?.described(reader).await?;
        let conditions = Condition::all(&table, &values)?;
        let before = match (expect, baseline) {
            (Expect::Written, Some(baseline)) => {
                let counted = Condition::all(&table, &baseline.values)?;
                Before::Baseline(baseline, counted)
            }
            (Expect::Written, None) => {
                Before::Mark(mark::require(cx, &reader.database.name, ", or use expect: present").await?)
            }
            _ => Before::Ignored,
        };
        Ok(Self { table, conditions, before })
    }

    pub fn title(&self) -> String {
        self.table.label.clone()
    }

    /// The values, under their columns' own names.
    pub fn expected(&self) -> Object {
        self.conditions.iter().map(|condition| (self.name_of(condition), condition.expected.value.clone())).collect()
    }

    fn name_of(&self, condition: &Condition) -> String {
        self.table.columns[condition.place].name.clone()
    }

    pub async fn look(&self, reader: &mut Reader) -> Result<Look> {
        match &self.before {
            Before::Ignored => self.newest(reader, |_| true).await,
            Before::Baseline(baseline, counted) => self.look_past_baseline(reader, baseline, counted).await,
            Before::Mark(mark) => self.look_past_mark(reader, mark).await,
        }
    }

    /// Looks for a match that `is_new`, and else keeps an old one.
    async fn newest(&self, reader: &mut Reader, mut is_new: impl FnMut(&[Cell]) -> bool + Send) -> Result<Look> {
        let mut look = Look::default();
        each_match(reader, &self.table, &self.conditions, |row| {
            // Stopping costs MySQL its connection, so the usual lone match is read to the end.
            if look.suffices {
                return Break(());
            }
            look.suffices = is_new(&row);
            if look.suffices || look.row.is_none() {
                look.row = Some(shown::object(&self.table.columns, &row));
            }
            Continue(())
        })
        .await?;
        Ok(look)
    }

    async fn look_past_baseline(
        &self,
        reader: &mut Reader,
        baseline: &Baseline,
        counted: &[Condition],
    ) -> Result<Look> {
        let mut count = 0;
        if counted.is_empty() {
            count = self.table.count(reader).await?;
        } else {
            each_match(reader, &self.table, counted, |_| {
                count += 1;
                Continue(())
            })
            .await?;
        }
        // Where the baseline knew only some values, the count can grow by another row while an old one has them all.
        let (identity, mut is_newcomer) = (identity_of(&self.table), baseline.newcomers());
        let mut look = self.newest(reader, |row| is_newcomer(identity(row))).await?;
        let before = shown::rows(baseline.count);
        look.doubt = Some(if count > baseline.count {
            "it was there before the first action".to_owned()
        } else {
            format!("{before} matched before the first action, and {count} now")
        });
        look.suffices &= count > baseline.count;
        Ok(look)
    }

    async fn look_past_mark(&self, reader: &mut Reader, mark: &Mark) -> Result<Look> {
        let cannot_tell = |why: &str| {
            ToolError::invalid(format!(
                "Old rows of {} cannot be told from new ones: {why}. Use expect: present, or run the check in a mission.",
                self.table.label
            ))
        };
        // A change in some other column, such as last_login, is no write of these values.
        let mut watched: Vec<_> = self.conditions.iter().map(|condition| condition.place).collect();
        if watched.is_empty() {
            watched.extend(0..self.table.columns.len());
        }
        let mut comparison = Comparison::new(mark, &self.table, watched).map_err(|why| cannot_tell(&why))?;
        let is_new = |row: &[Cell]| matches!(comparison.judge(row), Novelty::New | Novelty::Changed(..));
        let look = self.newest(reader, is_new).await?;
        let doubt = match comparison.top_key {
            Some(_) => "it was there at the mark, and the table is too large to tell whether it changed",
            None => "it held these values at the mark already",
        };
        Ok(Look { doubt: Some(doubt.to_owned()), ..look })
    }

    /// The row with the most right values, and then with the most alike wrong ones.
    pub async fn nearest_miss(&self, reader: &mut Reader) -> Option<Miss> {
        let rows = timeout(NEAREST_MISS_TIME, closest(reader, &self.table, &self.conditions)).await.ok()?.ok()?;
        let start = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
        let points = |condition: &Condition, row: &[Cell]| {
            let expected = condition.expected.texts.first().map_or("", String::as_str);
            let alike = strsim::normalized_levenshtein(&start(expected), &start(&row[condition.place].to_string()));
            if condition.holds(row) { 110 } else { (alike * 100.0) as usize }
        };
        let score = |row: &&Vec<Cell>| self.conditions.iter().map(|condition| points(condition, row)).sum::<usize>();
        let Some(row) = rows.iter().rev().max_by_key(score) else { return Some(Miss::EmptyTable) };
        let wrong = self.conditions.iter().filter(|condition| !condition.holds(row));
        let wrong = wrong.map(|condition| self.name_of(condition)).collect();
        Some(Miss::Row { row: shown::object(&self.table.columns, row), wrong })
    }
}
