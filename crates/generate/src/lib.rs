//! Writes a mission from a task in plain steps, the site's graph and the database's schema.
//!
//! A step has one meaning in the graph or is an error: none is dropped or guessed. This crate opens no page and no file.

mod deletion;
mod legs;
mod lookup;
mod prose;
mod record;
mod rejection;
mod task;
mod walk;

pub use prose::reword;
pub use task::Task;

use database::Layout;
use graph::Graph;
use protocol::{Object, Result, ToolError};
use serde_json::{Value, json};
use walk::Walk;

/// What a task is read against.
pub struct Site<'a> {
    pub graph: &'a Graph,
    /// The tables, or why they are not known.
    pub tables: Result<Vec<Layout>, String>,
    /// The graph's login: its path from the mission, and its contents.
    pub login: Option<(String, Value)>,
}

pub struct Generated {
    pub mission: Object,
    /// What it checks, what it could not, and what its user has to know.
    pub notes: Vec<String>,
}

pub fn generate(task: &Task, site: &Site) -> Result<Generated> {
    task.require_understood(site.login.is_some())?;
    let mut walk = Walk::new(site)?;
    for clause in &task.clauses {
        let taken = clause.act.as_ref().map_or(Ok(()), |act| walk.take(act));
        taken.map_err(|why| ToolError::invalid(task.fault(clause, &why)))?;
    }
    let (body, notes) = walk.finish();
    let mut mission = json!({ "version": 1, "ticket_id": task.id, "intent": task.title });
    mission["login"] = json!(site.login.as_ref().map(|(path, _)| path));
    let mission = mission.as_object().into_iter().chain(body.as_object()).flatten();
    let mission = mission.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), value.clone()));
    Ok(Generated { mission: mission.collect(), notes: [task.notes.clone(), notes].concat() })
}
