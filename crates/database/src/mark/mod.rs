//! A session's mark: what the database held at one time, against which later rows are new, changed or removed.

mod comparison;
mod survey;
mod take;

pub use comparison::{Comparison, Novelty};
pub use survey::{Change, Gap, Survey};
pub use take::{Kept, Mark, Seen};

use crate::{named::DEFAULT, pool::Reader};
use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc, time::Duration};
use tool::{Context, Result, ToolError};

/// The session's first action waits for this.
const BACKGROUND_TIME: Duration = Duration::from_secs(1);

type Taking = Shared<BoxFuture<'static, Result<Arc<Mark>>>>;

/// By the connection's name.
#[derive(Default)]
struct Slot(Mutex<HashMap<String, Taking>>);

/// Starts taking the session's mark, if a database is configured and there is no mark yet. A failure is kept for
/// whoever needs the mark.
pub fn begin_mark(cx: &Context) {
    if cx.settings.database_url.is_none() {
        return;
    }
    cx.session.get_or_default::<Slot>().0.lock().entry(DEFAULT.to_owned()).or_insert_with(|| {
        let reader = Reader::of(cx);
        let task = tokio::spawn(async move { Mark::take(&mut reader?, &[], BACKGROUND_TIME).await.map(Arc::new) });
        let crashed = |_| Err(ToolError::crashed("The mark hit a bug in BarrHawk. The log on stderr says where."));
        task.map(move |ended| ended.unwrap_or_else(crashed)).boxed().shared()
    });
}

/// Waits until the mark that was begun is taken, or has failed.
pub async fn await_mark(cx: &Context) {
    let _ = current(cx, DEFAULT).await;
}

pub fn forget_mark(cx: &Context) {
    forget(cx, DEFAULT);
}

pub(crate) fn forget(cx: &Context, connection: &str) {
    cx.session.get_or_default::<Slot>().0.lock().remove(connection);
}

pub(crate) fn replace(cx: &Context, connection: &str, mark: Arc<Mark>) {
    let taken = std::future::ready(Ok(mark)).boxed().shared();
    cx.session.get_or_default::<Slot>().0.lock().insert(connection.to_owned(), taken);
}

/// The session's mark. `otherwise` is one more thing to try, should there be none.
pub(crate) async fn require(cx: &Context, connection: &str, otherwise: &str) -> Result<Arc<Mark>> {
    let advice = format!("Call db_diff with mark: true before the action{otherwise}.");
    match current(cx, connection).await {
        Some(Ok(mark)) => Ok(mark),
        Some(Err(error)) => Err(ToolError::new(
            error.kind,
            format!("The database could not be read before this session's first action. {} {advice}", error.message),
        )),
        None => Err(ToolError::invalid(format!("Nothing records what the database held before. {advice}"))),
    }
}

async fn current(cx: &Context, connection: &str) -> Option<Result<Arc<Mark>>> {
    let taking = cx.session.get::<Slot>()?.0.lock().get(connection).cloned()?;
    Some(taking.await)
}
