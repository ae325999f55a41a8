//! The database leg: the row that holds what a save typed, or else whatever its request changed.

use super::{Findings, api::endpoint_of, effects::Effects};
use crate::recording::{
    action::Action,
    rows::{Input, Row},
    saves::{Save, Typed},
};
use database::{Changes, RowChange};
use protocol::Object;
use serde_json::json;
use tool::{Context, Result};

/// Goes through the saves in order.
pub struct Leg<'a> {
    saves: &'a [Save],
    late: &'a Changes,
    cx: &'a Context,
    /// What earlier saves typed and a later one stores, as in a wizard.
    owed: Typed,
    /// The tables and values of the checks so far. `written` counts from the first action, so it cannot take them twice.
    checked: Vec<(String, Object)>,
    /// The rows that earlier saves changed.
    touched: Vec<RowChange>,
}

impl<'a> Leg<'a> {
    pub fn new(saves: &'a [Save], late: &'a Changes, cx: &'a Context) -> Self {
        Self { saves, late, cx, owed: Vec::new(), checked: Vec::new(), touched: Vec::new() }
    }

    fn inputs(&self, number: usize) -> Typed {
        [&self.owed[..], &self.saves[number].typed].concat()
    }

    /// The row that holds what was typed for the save with this number.
    pub async fn row_of(&self, number: usize, actions: &[Action]) -> Result<Option<Row>> {
        let (save, inputs) = (&self.saves[number], self.inputs(number));
        let is_last = number + 1 == self.saves.len();
        let seen = Row::among(&actions[save.action].changes, &inputs);
        let mut others = self.saves.iter().filter(|other| other.action != save.action);
        let row = match seen {
            Some(row) => Some(row),
            // A row that another save wrote says nothing of this one.
            None if others.any(|other| holds(other, actions, &inputs)) => None,
            None => match Row::among(self.late, &inputs).filter(|_| is_last) {
                Some(row) => Some(row),
                None => Row::anywhere(&inputs, self.cx).await?,
            },
        };
        // What a login writes about its user is not what was typed.
        Ok(row.filter(|row| !save.is_login || row.has_unique_column))
    }

    pub async fn check(
        &mut self,
        number: usize,
        row: Result<Option<Row>>,
        actions: &mut [Action],
        found: &mut Findings,
    ) {
        let (save, inputs) = (&self.saves[number], self.inputs(number));
        found.stored_texts = inputs.iter().map(|input| input.text.clone()).collect();
        if self.cx.settings.database_url.is_none() {
            return found.notes.push("Not checked: the database, because DATABASE_URL is not set.".to_owned());
        }
        let (row, error) = row.map_or_else(|error| (None, Some(error)), |row| (row, None));
        let is_owed = self.is_stored_later(number, row.as_ref(), actions).await;
        let row = row.filter(|_| !is_owed);
        if is_owed {
            self.owed = inputs;
        } else if row.as_ref().is_some_and(|row| row.holds_any(&self.owed)) {
            self.owed.clear();
        }

        let typed: Typed = self.saves[..=number].iter().flat_map(|save| save.typed.clone()).collect();
        let near = &actions[save.action.saturating_sub(2)..=save.action];
        let shown: Vec<_> = near.iter().flat_map(Action::texts_nearby).cloned().collect();
        let effects = Effects { save, typed: &typed, shown: &shown };
        let action = &mut actions[save.action];
        let row = row.and_then(|row| self.named(row, &effects, found));
        if let Some(row) = &row {
            self.write(row, number, action, found);
        }
        // A row that came from elsewhere leaves the action's own write to be checked.
        let held = row.as_ref().and_then(|row| row.change.as_ref());
        let is_its_own = held.is_some() && row.as_ref().is_some_and(|row| row.holds_any(&save.typed));
        let has_effect = !is_its_own && !save.is_login && effects.check(action, held, found);
        self.touched.extend(action.changes.telling().cloned());
        if row.is_none() && !has_effect && (!is_owed || action.changed_rows_at_once()) {
            found.notes.push(match error {
                Some(error) => format!("Not checked: the database. {}", error.message),
                None => format!(
                    "Not checked: the database after {}. No row could be tied to it. See db_diff, and add a verify_database.",
                    endpoint_of(save)
                ),
            });
        }
        if number + 1 == self.saves.len() && !self.owed.is_empty() {
            let fields: Vec<_> = self.owed.iter().map(|input| input.field.as_str()).collect();
            found.notes.push(format!("Not checked: the row that holds {}. Add a verify_database.", fields.join(", ")));
        }
    }

    /// Whether what was typed so far reaches its row only with a later save.
    async fn is_stored_later(&self, number: usize, row: Option<&Row>, actions: &[Action]) -> bool {
        let (inputs, later) = (self.inputs(number), &self.saves[number + 1..]);
        match (row, later.first()) {
            (None, _) => later.iter().any(|save| holds(save, actions, &inputs)),
            (Some(part @ Row { change: None, .. }), Some(next)) => {
                share_a_row(part, &inputs, &next.typed, self.cx).await
            }
            (Some(_), _) => false,
        }
    }

    /// `row` with the values that tell it from others. None if a `written` check of it would not tell this save's
    /// write from an earlier one's.
    fn named(&self, mut row: Row, effects: &Effects, found: &mut Findings) -> Option<Row> {
        found.unique.extend(row.once.clone());
        if row.values.is_empty() {
            return None;
        }
        match row.change.as_ref().filter(|change| !change.is_added()) {
            Some(change) if change.is_made => {
                // The run finds its row by the text that it had until now.
                let earlier = self.touched.iter().rfind(|old| old.is_same_row(change));
                let former_name = earlier.and_then(|old| effects.name_of(old, found));
                found.unique.extend(former_name.map(|(_, text)| text));
                if let Some((column, text)) = effects.name_of(change, found).filter(|_| row.once.is_empty()) {
                    found.unique.push(text.clone());
                    row.values.insert(column, text.into());
                }
            }
            // It may be back where the run found it, which is no write to `written`.
            Some(change) if row.once.is_empty() && self.touched.iter().any(|old| old.is_same_row(change)) => {
                return None;
            }
            Some(change) => row.values.extend(change.key().unwrap_or_default()),
            None => {}
        }
        let is_covered = |(table, values): &(String, Object)| {
            *table == row.table && row.values.iter().all(|(column, value)| values.get(column) == Some(value))
        };
        (!self.checked.iter().any(is_covered)).then_some(row)
    }

    fn write(&mut self, row: &Row, number: usize, action: &mut Action, found: &mut Findings) {
        let Row { table, values, .. } = row;
        found.notes.push(note_on(row));
        found
            .stored_texts
            .sort_by_key(|text| (!found.unique.contains(text), !values.values().any(|value| value == text)));
        if number + 1 == self.saves.len() {
            found.points.extend([("db_table".to_owned(), json!(table)), ("expected_values".to_owned(), json!(values))]);
        } else {
            action.checks.push(json!({ "tool": "verify_database", "args": { "table": table, "values": values } }));
        }
        self.checked.push((table.clone(), values.clone()));
    }
}

fn holds(save: &Save, actions: &[Action], inputs: &[Input]) -> bool {
    !inputs.is_empty() && Row::among(&actions[save.action].changes, inputs).is_some()
}

/// Whether two saves fill one row between them, in a table that is not watched. It may be there only after the second.
async fn share_a_row(part: &Row, first: &[Input], second: &[Input], cx: &Context) -> bool {
    let row = |inputs: Typed| async move { Row::anywhere(&inputs, cx).await.ok().flatten() };
    let Some(whole) = row([first, second].concat()).await.filter(|whole| whole.is_new) else { return false };
    let is_part = |part: &Row| part.table == whole.table && part.values.len() < whole.values.len();
    is_part(part) && row(second.to_vec()).await.as_ref().is_some_and(is_part)
}

fn note_on(Row { table, values, is_new, once, change, .. }: &Row) -> String {
    let columns = values.keys().cloned().collect::<Vec<_>>().join(", ");
    let warning =
        " Nothing in this edit can take {{unique}}, so reset the row in setup, or a run changes nothing and fails.";
    let is_old = !is_new && !change.as_ref().is_some_and(|change| change.is_made);
    format!("Database: a row of {table} with {columns}.{}", if is_old && once.is_empty() { warning } else { "" })
}
