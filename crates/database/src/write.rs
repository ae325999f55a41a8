//! One call's writes: in the session's transaction if there is one, and else on a connection of their own.

use crate::{
    engine::Source,
    named::Database,
    transaction::{Terms, Transactions},
    writer::Writer,
};
use tool::{Acted, Context, Result, ToolError};

const ENDED: &str = "ended early, by a deadlock, a lost connection, or a statement that commits or rolls back \
    (in MySQL, any change of the schema commits)";

#[derive(PartialEq)]
pub enum Scope {
    /// The statements run as they are written, since some cannot run in a transaction.
    AsWritten,
    Atomic,
}

pub struct Write {
    pub writer: Writer,
    name: String,
    scope: Scope,
    joined: Option<Terms>,
}

impl Write {
    pub async fn begin(cx: &mut Context, connection: Option<&str>, scope: Scope) -> Result<Self> {
        let database = Database::named(cx, connection)?;
        let (mut writer, joined) = match cx.session.get_or_default::<Transactions>().take(&database.name)? {
            Some((writer, terms)) => (writer, Some(terms)),
            None => (Writer::open(cx, &database).await?, None),
        };
        if joined.is_some() {
            // With this, a call that fails leaves the transaction as it was, on every engine.
            writer.script("SAVEPOINT barrhawk_call").await?;
        } else if scope == Scope::Atomic {
            writer.script(writer.engine().begin_sql()).await?;
        }
        cx.call.acted = Acted::Maybe;
        Ok(Self { writer, name: database.name, scope, joined })
    }

    /// A sentence for an answer, if the writes are not final.
    pub fn note(&self) -> &'static str {
        if self.joined.is_some() { " Not committed yet: call db_commit." } else { "" }
    }

    /// Whether a failure undoes all that the call wrote.
    pub fn is_atomic(&self) -> bool {
        self.joined.is_some() || self.scope == Scope::Atomic
    }

    /// Keeps the writes if `result` is good, and else undoes them.
    pub async fn end<T>(self, cx: &mut Context, result: Result<T>) -> Result<T> {
        let Self { mut writer, name, scope, joined } = self;
        let ended = match (joined, result.is_ok()) {
            (Some(terms), is_good) => {
                let undone = if is_good { Ok(()) } else { writer.undo("ROLLBACK TO SAVEPOINT barrhawk_call").await };
                let transactions = cx.session.get_or_default::<Transactions>();
                if writer.script("RELEASE SAVEPOINT barrhawk_call").await.is_ok() {
                    transactions.put(&name, writer, terms);
                    undone
                } else {
                    transactions.lose(&name, ENDED);
                    Err(ToolError::invalid(format!("The transaction {ENDED}. See with db_query what was kept.")))
                }
            }
            (None, true) if scope == Scope::Atomic => writer.script("COMMIT").await,
            (None, false) if scope == Scope::Atomic => writer.undo("ROLLBACK").await,
            (None, true) if writer.is_in_transaction().await? => Err(ToolError::invalid(
                "The SQL left a transaction open, which was rolled back. Use db_begin for one that spans calls.",
            )),
            (None, _) => Ok(()),
        };
        match (result, ended) {
            (Ok(value), Ok(())) => {
                cx.call.acted = Acted::Yes;
                Ok(value)
            }
            (Err(error), Err(also)) => Err(ToolError::new(error.kind, format!("{} {}", error.message, also.message))),
            (Err(error), _) | (_, Err(error)) => Err(error),
        }
    }
}
