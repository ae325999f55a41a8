//! The queries of recorded checks. Each value is a parameter, where `{{unique}}` and variables can stand.

use database::{RowChange, State};
use protocol::Object;
use serde_json::{Value, json};

/// Columns, each with the state that it has to be in.
pub type Conditions = Vec<(String, State)>;

pub fn exactly(values: Object) -> Conditions {
    values.into_iter().map(|(column, value)| (column, State::Is(value))).collect()
}

/// One query about a row's table. Its parts have to be asked for in the order in which they stand.
pub struct Query<'a> {
    row: &'a RowChange,
    params: Vec<Value>,
}

impl<'a> Query<'a> {
    /// The arguments of a tool that runs the SQL which `write` gives.
    pub fn arguments(row: &'a RowChange, write: impl FnOnce(&mut Self) -> String) -> Value {
        let mut query = Self { row, params: Vec::new() };
        let mut args = json!({ "sql": write(&mut query) });
        if !query.params.is_empty() {
            args["params"] = query.params.into();
        }
        args
    }

    pub fn param(&mut self, value: impl Into<Value>) -> String {
        self.params.push(value.into());
        self.row.engine().placeholder(self.params.len())
    }

    pub fn all(&mut self, conditions: &Conditions) -> String {
        let engine = self.row.engine();
        let terms = conditions.iter().map(|(column, state)| match state {
            State::Set => format!("{} IS NOT NULL", engine.quote(column)),
            State::Is(Value::Null) => format!("{} IS NULL", engine.quote(column)),
            State::Is(value) => format!("{} = {}", engine.quote(column), self.param(value.clone())),
        });
        terms.collect::<Vec<_>>().join(" AND ")
    }

    pub fn select(&mut self, what: &str, conditions: &Conditions) -> String {
        let filter = if conditions.is_empty() { String::new() } else { format!(" WHERE {}", self.all(conditions)) };
        format!("SELECT {what} FROM {}{filter}", self.row.table_sql())
    }

    pub fn count(&mut self, conditions: &Conditions) -> String {
        self.select("count(*) AS n", conditions)
    }
}
