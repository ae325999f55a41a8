//! HTTP requests, waits, assertions, test data and figures from past runs.
//!
//! This crate knows no browser and none of the app's databases.

mod assert;
mod data;
mod history;
mod http;
mod reports;
mod totp;
mod value;
mod wait;

use tool::{Result, ToolError};

pub fn register(toolbox: &mut tool::Toolbox) {
    http::register(toolbox);
    wait::register(toolbox);
    assert::register(toolbox);
    data::register(toolbox);
    totp::register(toolbox);
    history::register(toolbox);
    reports::register(toolbox);
}

/// Runs `work` off Igor's one thread, which has heartbeats to send.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let bug = |_| ToolError::crashed("The tool hit a bug in BarrHawk. The log on stderr says where.");
    tokio::task::spawn_blocking(work).await.map_err(bug)?
}
