//! `verify_database`.

mod by_sql;
mod by_table;
mod verdict;

use crate::pool::Reader;
use by_sql::BySql;
use by_table::ByTable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::HashMap, time::Duration};
use tokio::time::Instant;
use tool::{Answer, Context, Effect, Leg, Object, Origin, Poll, Result, Tool, ToolError};
use verdict::{Look, Verdict};

/// How long `absent` has to hold, since a write may start well after its click.
const QUIET: Duration = Duration::from_secs(1);
const REMEMBERED_ROWS: usize = 10_000;

/// Check that the database has a row with these values, or that sql (for joins) returns one. Retries.
/// Keywords: assert confirm expect ensure make sure DB table record saved stored persisted inserted written exists
#[derive(Deserialize, JsonSchema)]
pub struct VerifyDatabase {
    table: Option<String>,
    /// Column → exact value.
    values: Option<Object>,
    sql: Option<String>,
    #[schemars(with = "Option<Vec<input::Scalar>>")]
    params: Option<Vec<Value>>,
    /// written: by this run, not left from before.
    expect: Option<Expect>,
    connection: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Expect {
    Written,
    Present,
    Absent,
}

/// What matched before the first action.
#[derive(Default, Serialize, Deserialize)]
struct Baseline {
    /// The name of the connection that was read.
    connection: String,
    /// The entries of `values` that were known then.
    values: Object,
    count: u64,
    /// How often each row's identity was met, for the first [`REMEMBERED_ROWS`].
    rows: HashMap<u64, u32>,
}

impl Baseline {
    fn note(&mut self, identity: u64) {
        self.count += 1;
        if self.is_whole() {
            *self.rows.entry(identity).or_default() += 1;
        }
    }

    fn is_whole(&self) -> bool {
        self.count <= REMEMBERED_ROWS as u64
    }

    /// Tells, for each identity in turn, whether it is one more than the baseline has.
    fn newcomers(&self) -> impl FnMut(u64) -> bool + use<> {
        let mut unmet = self.rows.clone();
        move |identity| unmet.get_mut(&identity).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    }
}

enum Subject {
    Table(Box<ByTable>),
    Sql(BySql),
}

impl Subject {
    async fn look(&self, reader: &mut Reader) -> Result<Look> {
        let look = match self {
            Self::Table(table) => table.look(reader).await,
            Self::Sql(sql) => sql.look(reader).await,
        };
        reader.release();
        look
    }
}

impl VerifyDatabase {
    fn expect(&self, cx: &Context) -> Expect {
        self.expect.unwrap_or(if cx.call.origin == Origin::Mission { Expect::Written } else { Expect::Present })
    }
}

impl Tool for VerifyDatabase {
    const NAME: &'static str = "verify_database";
    const EFFECT: Effect = Effect::Checks(Leg::Database);
    const LISTED: bool = true;

    async fn observe(self, cx: &mut Context) -> Result<()> {
        if self.expect(cx) != Expect::Written || cx.call.baseline.is_some() {
            return Ok(());
        }
        let mut reader = Reader::named(cx, self.connection.as_deref())?;
        let baseline = match (self.table, self.sql) {
            (Some(table), None) => {
                Some(by_table::baseline(&mut reader, &table, self.values.unwrap_or_default()).await?)
            }
            (None, Some(sql)) => by_sql::baseline(&mut reader, &sql, &self.params.unwrap_or_default()).await?,
            _ => None,
        };
        let baseline = baseline.map(|baseline| Baseline { connection: reader.database.name.clone(), ..baseline });
        cx.call.baseline = baseline.and_then(|baseline| serde_json::to_value(baseline).ok());
        Ok(())
    }

    async fn run(self, cx: &mut Context) -> Result<Answer> {
        let expect = self.expect(cx);
        let baseline = cx.call.baseline.as_ref().filter(|_| expect == Expect::Written).map(Baseline::deserialize);
        let baseline = (baseline.transpose())
            .map_err(|error| ToolError::crashed(format!("The check's baseline is unreadable: {error}.")))?;
        let mut reader = Reader::named(cx, self.connection.as_deref())?;
        if baseline.as_ref().is_some_and(|baseline| baseline.connection != reader.database.name) {
            return Err(ToolError::invalid(
                "written needs the connection's name before the first action. Write it out, or use expect: present.",
            ));
        }
        let subject = match self {
            Self { table: Some(table), values, sql: None, params: None, .. } => {
                let values = values.unwrap_or_default();
                Subject::Table(Box::new(ByTable::new(cx, &mut reader, &table, values, expect, baseline).await?))
            }
            Self { sql: Some(sql), params, table: None, values: None, .. } => {
                Subject::Sql(BySql::new(sql, params.unwrap_or_default(), expect, baseline)?)
            }
            _ => return Err(ToolError::invalid("Give either table and values, or sql and params.")),
        };

        let (mut poll, mut absent_since) = (Poll::new(cx.call.patience), None);
        let (look, passed) = loop {
            let started = Instant::now();
            let look = subject.look(&mut reader).await?;
            match (expect, look.row.is_some(), absent_since) {
                (Expect::Written | Expect::Present, ..) if look.suffices => break (look, true),
                (Expect::Absent, true, Some(_)) => break (look, false),
                (Expect::Absent, false, Some(since)) if started >= since + QUIET => break (look, true),
                (Expect::Absent, false, None) => {
                    absent_since = Some(Instant::now());
                    poll.extend(QUIET);
                }
                _ => {}
            }
            // The last look at an absent row has to start after the quiet time, however slow the one before it was.
            if !poll.again().await && absent_since.is_none() {
                break (look, false);
            }
        };

        let (title, expected, nearest) = match &subject {
            Subject::Table(table) => {
                let nearest = if passed || look.row.is_some() { None } else { table.nearest_miss(&mut reader).await };
                (table.title(), Some(table.expected()), nearest)
            }
            Subject::Sql(_) => ("the query".to_owned(), None, None),
        };
        let verdict = Verdict { expect, title, expected, look, nearest };
        if passed { Ok(verdict.pass()) } else { Err(verdict.failure(cx.call.patience, absent_since.is_some())) }
    }
}
