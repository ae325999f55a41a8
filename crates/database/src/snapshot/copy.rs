//! One table of a snapshot.

use crate::{
    Cell,
    catalog::{Table, name},
    engine::{Visit, restoring},
    structure::Field,
    writer::Writer,
};
use config::{Spool, Spooled};
use std::{
    hash::{DefaultHasher, Hasher},
    io,
    ops::ControlFlow::{Break, Continue},
};
use tool::{Result, ToolError};

/// About one INSERT.
const BATCH_BYTES: usize = 128 << 10;
pub const MOST_BYTES: usize = 256 << 20;

/// What a table holds, whatever the order of its rows.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Contents {
    pub rows: u64,
    digest: u64,
}

pub struct TableCopy {
    pub table: Table,
    from: String,
    fields: Vec<Field>,
    pub contents: Contents,
    batches: Vec<Spooled>,
}

fn unspooled(error: io::Error) -> ToolError {
    ToolError::unreachable(format!(
        "The snapshot's file failed: {error}. Check the free space in the temporary folder."
    ))
}

impl TableCopy {
    /// `bytes` is the size of the snapshot so far.
    pub async fn take(writer: &mut Writer, table: &Table, spool: &mut Spool, bytes: &mut usize) -> Result<Self> {
        let (from, fields) =
            (restoring::own_rows(writer, table).await?, restoring::stored_fields(writer, table).await?);
        let mut copy = Self { table: table.clone(), from, fields, contents: Contents::default(), batches: Vec::new() };
        let (mut batch, mut batches) = (String::new(), Vec::new());
        let keep = |row: &str| {
            *bytes += row.len() + 1;
            if *bytes > MOST_BYTES {
                return Err(ToolError::invalid(format!(
                    "With {} the snapshot passes {} MB, which is the most. Name fewer tables.",
                    table.label,
                    MOST_BYTES >> 20
                )));
            }
            if batch.len() > BATCH_BYTES {
                batches.push(spool.put(&std::mem::take(&mut batch)).map_err(unspooled)?);
            }
            batch.extend([if batch.is_empty() { "" } else { "," }, row]);
            Ok(())
        };
        copy.contents = copy.read(writer, false, keep).await?;
        if !batch.is_empty() {
            batches.push(spool.put(&batch).map_err(unspooled)?);
        }
        Ok(Self { batches, ..copy })
    }

    async fn read(
        &self,
        writer: &mut Writer,
        is_restoring: bool,
        mut keep: impl FnMut(&str) -> Result<()> + Send,
    ) -> Result<Contents> {
        let (mut contents, mut kept) = (Contents::default(), Ok(()));
        let visit: Visit = &mut |_, literals| {
            let (row, mut hasher) =
                (format!("({})", literals.iter().map(name).collect::<Vec<_>>().join(",")), DefaultHasher::new());
            hasher.write(row.as_bytes());
            contents = Contents { rows: contents.rows + 1, digest: contents.digest.wrapping_add(hasher.finish()) };
            // MySQL gives NULL for a literal that is too long to send.
            kept = if literals.contains(&Cell::Null) {
                Err(ToolError::invalid(format!(
                    "A value of {} is too large. Raise max_allowed_packet.",
                    self.table.label
                )))
            } else {
                keep(&row)
            };
            if kept.is_ok() { Continue(()) } else { Break(()) }
        };
        writer
            .execute(&restoring::literals_sql(self.table.engine(), &self.from, &self.fields, is_restoring), &[], visit)
            .await?;
        kept.map(|()| contents)
    }

    pub async fn require_same_columns(&self, writer: &mut Writer) -> Result<()> {
        let shape = |fields: &[Field]| -> Vec<_> {
            fields.iter().map(|field| (field.name.clone(), field.r#type.clone())).collect()
        };
        if shape(&restoring::stored_fields(writer, &self.table).await?) == shape(&self.fields) {
            return Ok(());
        }
        Err(ToolError::invalid(format!(
            "The columns of {} changed since the snapshot. Change them back.",
            self.table.label
        )))
    }

    /// Whether the table holds just what was copied.
    pub async fn is_current(&self, writer: &mut Writer) -> Result<bool> {
        Ok(self.read(writer, true, |_| Ok(())).await? == self.contents)
    }

    pub async fn write_back(&self, writer: &mut Writer, spool: &Spool) -> Result<()> {
        writer.script(&format!("DELETE FROM {}", self.from)).await?;
        let insert = self.table.engine().insert_sql(&self.table, self.fields.iter().map(|field| field.name.as_str()));
        for batch in &self.batches {
            writer.script(&format!("{insert}{}", spool.get(*batch).map_err(unspooled)?)).await?;
        }
        Ok(())
    }
}
