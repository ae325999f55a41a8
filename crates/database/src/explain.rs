//! `db_explain`.

use crate::{
    Cell, Engine, Rows,
    catalog::with_suggestion,
    engine::{Query, Visit},
    execute::require_sql,
    pool::Reader,
    query::Page,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use tool::{Answer, Effect, declare};

/// Show how the database would run a SELECT, INSERT, UPDATE or DELETE. The statement is not run.
/// Keywords: query plan slow performance index scan cost optimize SQL why
#[derive(Deserialize, JsonSchema)]
pub struct Explain {
    /// The statement, without EXPLAIN.
    sql: String,
    /// For $1, $2… (PostgreSQL) or ? (SQLite, MySQL).
    #[schemars(with = "Option<Vec<input::Scalar>>")]
    params: Option<Vec<Value>>,
    connection: Option<String>,
}

declare!(Explain, "db_explain", Effect::Reads, listed: false, |self, cx| {
    require_sql(&self.sql)?;
    let (mut reader, mut page) = (Reader::named(cx, self.connection.as_deref())?, Page::default());
    let keep: Visit = &mut |_, row| page.add(row);
    let columns = match reader.read(Query::plan_of(&self.sql, &self.params.unwrap_or_default()), keep).await {
        Ok(columns) => columns,
        Err(error) => return Err(with_suggestion(error, &self.sql, &mut reader).await),
    };
    let mut lines = lines(reader.engine(), &Rows { columns, rows: page.rows });
    if page.has_more {
        lines.push("… The rest of the plan was left out. Explain a part of the statement.".to_owned());
    }
    let plan = if lines.is_empty() { "The statement searches no table.".to_owned() } else { lines.join("\n") };
    Ok(Answer::text(plan.clone()).with_data(json!({ "plan": plan })))
});

fn lines(engine: Engine, plan: &Rows) -> Vec<String> {
    let mut depths = HashMap::new();
    let line = |row: &Vec<Cell>| match (engine, row.as_slice()) {
        (Engine::Sqlite, [id, parent, _, detail]) => {
            let depth = depths.get(parent).map_or(0, |depth| depth + 1);
            depths.insert(id.clone(), depth);
            format!("{}{detail}", "  ".repeat(depth))
        }
        (_, [text]) => text.to_string(),
        _ => {
            let known = plan.columns.iter().zip(row).filter(|(_, cell)| !cell.to_string().is_empty());
            known.map(|(column, cell)| format!("{}={cell}", column.name)).collect::<Vec<_>>().join(" ")
        }
    };
    plan.rows.iter().map(line).collect()
}
