//! `db_execute`.

use crate::{
    catalog::with_suggestion,
    engine::Visit,
    pool::Reader,
    query::Page,
    shown,
    write::{Scope, Write},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::ops::ControlFlow;
use tool::{Answer, Context, Effect, Result, ToolError, declare};

/// Run SQL that changes the database: one statement with params, or a script. It commits at once, unless db_begin has
/// opened a transaction.
/// Keywords: insert update delete create alter drop truncate write migrate DDL modify clear rows table
#[derive(Deserialize, JsonSchema)]
pub struct Execute {
    /// One statement. The rows that it returns are shown.
    sql: Option<String>,
    /// For $1, $2… (PostgreSQL) or ? (SQLite, MySQL).
    #[schemars(with = "Option<Vec<input::Scalar>>")]
    params: Option<Vec<Value>>,
    /// Statements that are separated by ;.
    script: Option<String>,
    /// A file that holds a script.
    file: Option<String>,
    connection: Option<String>,
}

declare!(Execute, "db_execute", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    let connection = self.connection.as_deref();
    match (self.sql, self.params, self.script, self.file) {
        (Some(sql), params, None, None) => statement(cx, connection, &sql, &params.unwrap_or_default()).await,
        (None, None, Some(sql), None) => script(cx, connection, &sql).await,
        (None, None, None, Some(file)) => {
            let sql = input::read_text(&cx.input_file(&file)?, &file)?;
            script(cx, connection, &sql).await
        }
        _ => Err(ToolError::invalid("Give one of sql, script and file. Only sql takes params.")),
    }
});

pub fn require_sql(sql: &str) -> Result<()> {
    if sql.chars().all(|c| c == ';' || c.is_whitespace()) {
        return Err(ToolError::invalid("The SQL holds no statement. Send one."));
    }
    Ok(())
}

async fn statement(cx: &mut Context, connection: Option<&str>, sql: &str, params: &[Value]) -> Result<Answer> {
    require_sql(sql)?;
    let (mut write, mut page, mut returned) =
        (Write::begin(cx, connection, Scope::AsWritten).await?, Page::default(), 0);
    // Rows past the page are read too, since stopping early could cut the write short.
    let keep: Visit = &mut |_, row| {
        returned += 1;
        let _ = page.add(row);
        ControlFlow::Continue(())
    };
    let (result, note) = (write.writer.execute(sql, params, keep).await, write.note());
    let (columns, written) = match write.end(cx, result).await {
        Ok(done) => done,
        Err(error) => return Err(with_suggestion(error, sql, &mut Reader::named(cx, connection)?).await),
    };
    if columns.is_empty() {
        let text = format!("Done. {} affected.{note}", shown::rows(written));
        return Ok(Answer::text(text).with_data(json!({ "count": written })));
    }
    let is_cut = returned > page.rows.len() as u64;
    let total =
        if is_cut { format!(" The statement ran to its end, over {}.", shown::rows(returned)) } else { String::new() };
    Ok(page.answer(columns, &format!("{total}{note}")))
}

async fn script(cx: &mut Context, connection: Option<&str>, sql: &str) -> Result<Answer> {
    require_sql(sql)?;
    let mut write = Write::begin(cx, connection, Scope::AsWritten).await?;
    let (result, note) = (write.writer.script(sql).await, write.note());
    let state = if write.is_atomic() { "The script failed" } else { "The script stopped, and may be partly committed" };
    write.end(cx, result.map_err(|error| ToolError::new(error.kind, error.message).at(state))).await?;
    Ok(Answer::text(format!("The script ran.{note}")))
}
