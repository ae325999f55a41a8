//! `db_restore`.

use super::{Snapshot, Snapshots, TableCopy, UNNAMED, crossing};
use crate::{
    catalog::{Catalog, Table},
    engine::{Source, restoring},
    named, shown, transaction,
    writer::Writer,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Acted, Answer, Effect, Result, ToolError, declare};

/// Put the tables of this session's db_snapshot back as they were, all or none. No other table changes.
/// Keywords: database reset revert undo clean up teardown rewind reload backup checkpoint state
#[derive(Deserialize, JsonSchema)]
pub struct Restore {
    /// The snapshot's, if it was given one.
    name: Option<String>,
    connection: Option<String>,
}

declare!(Restore, "db_restore", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    let key = (named::key(self.connection.as_deref()), self.name.unwrap_or(UNNAMED.to_owned()));
    let snapshot = cx.session.get_or_default::<Snapshots>().0.lock().get(&key).cloned().ok_or_else(|| {
        ToolError::invalid(format!(
            "This session has no snapshot {:?} of the connection {:?}, and each plan has its own session. Take one with db_snapshot.",
            key.1, key.0
        ))
    })?;
    snapshot.was_used.store(true, std::sync::atomic::Ordering::Relaxed);
    cx.call.acted = Acted::Maybe;
    // A mission that fails between db_begin and db_commit comes to its teardown with locks held.
    let note = transaction::abandon(cx, &key.0).await?;
    let mut writer = Writer::open(cx, &snapshot.database).await?;
    let (rewritten, late) = (snapshot.put_back(&mut writer).await)
        .map_err(|error| ToolError::new(error.kind, error.message).at("Nothing was restored"))?;
    writer.script("COMMIT").await?;
    cx.call.acted = Acted::Yes;
    for counter in late {
        writer.script(&counter).await.map_err(|error| error.at("The rows were restored, but not every key counter"))?;
    }

    let sizes: Vec<_> = rewritten.iter().map(|copy| format!("{} ({})", copy.table.label, shown::rows(copy.contents.rows))).collect();
    let text = if sizes.is_empty() { "The rows of the saved tables had not changed.".to_owned() } else { format!("Restored {}.", sizes.join(", ")) };
    let names: Vec<_> = rewritten.iter().map(|copy| &copy.table.label).collect();
    Ok(Answer::text(text + note).with_data(json!({ "restored": names })))
});

impl Snapshot {
    /// Does all but commit. Gives the tables that had changed, and the statements that have to follow the commit.
    async fn put_back(&self, writer: &mut Writer) -> Result<(Vec<&TableCopy>, Vec<String>)> {
        let tables: Vec<_> = self.copies.iter().map(|copy| &copy.table).collect();
        writer.script(&writer.engine().begin_restore_sql(&tables)).await?;
        let (mut changed, mut switches) = (Vec::new(), Vec::new());
        for copy in &self.copies {
            copy.require_same_columns(writer).await?;
            if !copy.is_current(writer).await? {
                restoring::require_restorable(writer, &copy.table, self.allow_triggers).await?;
                // A foreign key comes once for each of its ends.
                let mut own = restoring::switches(writer, &copy.table).await?;
                own.retain(|switch| !switches.contains(switch));
                switches.extend(own);
                changed.push(copy);
            }
        }
        for (off, _) in &switches {
            writer.script(off).await?;
        }
        for copy in &changed {
            copy.write_back(writer, &self.spool).await.map_err(|error| error.at(&copy.table.label))?;
        }
        if !changed.is_empty() {
            self.verify(writer, &tables).await?;
        }
        for (_, on) in &switches {
            writer.script(on).await?;
        }

        let now = restoring::counters(writer, &tables).await?;
        let mut moved: Vec<_> = self.counters.iter().filter(|counter| !now.contains(counter)).cloned().collect();
        if writer.engine().sets_counters_in_transaction() && !moved.is_empty() {
            writer.script(&std::mem::take(&mut moved).join("; ")).await?;
        }
        Ok((changed, moved))
    }

    /// Reads everything back, and checks the foreign keys that were switched off.
    async fn verify(&self, writer: &mut Writer, tables: &[&Table]) -> Result<()> {
        for copy in &self.copies {
            if !copy.is_current(writer).await? {
                return Err(ToolError::invalid(format!(
                    "{} did not take its rows back as they were. Look for a trigger or a rule that changes them.",
                    copy.table.label
                )));
            }
        }
        for key in crossing(writer, tables).await? {
            let broken = key.orphans(writer).await?.saturating_sub(self.orphans.get(&key).copied().unwrap_or(0));
            if broken > 0 {
                let all = Catalog::read(writer).await?.0;
                return Err(ToolError::invalid(format!(
                    "{} of {} would point to rows that {} lacks. Name both tables in db_snapshot, or mend the other with db_execute.",
                    shown::rows(broken),
                    key.from.label(&all),
                    key.to.label(&all)
                )));
            }
        }
        Ok(())
    }
}
