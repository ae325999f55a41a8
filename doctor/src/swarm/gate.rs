//! How much swarm work may wait and run, and how it gives way to direct calls.

use crate::Doctor;
use protocol::{Result, ToolError};
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit},
    time::timeout,
};

/// In one swarm, and in all that have not ended.
const MAX_TASKS: usize = 1000;
const MAX_QUEUED: usize = 2000;
pub const MAX_WIDTH: usize = 32;
/// A client that never rests slows a swarm, and does not stop it.
const GIVES_WAY_FOR: Duration = Duration::from_secs(1);

pub struct Gate {
    queue: Arc<Semaphore>,
    turns: Semaphore,
    width: usize,
}

impl Default for Gate {
    /// A task waits for its server about as long as it computes.
    fn default() -> Self {
        let width = (2 * std::thread::available_parallelism().map_or(1, usize::from)).min(MAX_WIDTH);
        Self { queue: Arc::new(Semaphore::new(MAX_QUEUED)), turns: Semaphore::new(width), width }
    }
}

impl Gate {
    pub fn require_size(tasks: usize) -> Result<()> {
        let message = || format!("A swarm has 1 to {MAX_TASKS} tasks, not {tasks}.");
        if (1..=MAX_TASKS).contains(&tasks) { Ok(()) } else { Err(ToolError::invalid(message())) }
    }

    /// Places in the queue, which are held until the swarm ends.
    pub(super) fn admit(&self, tasks: usize) -> Result<OwnedSemaphorePermit> {
        self.queue.clone().try_acquire_many_owned(u32::try_from(tasks).unwrap_or(u32::MAX)).map_err(|_| {
            ToolError::unreachable(format!(
                "Swarms may hold {MAX_QUEUED} tasks together. Wait for one to end, or cancel it."
            ))
        })
    }
}

impl Doctor {
    /// Waits until a task may start. It leaves the pool's last place to a client, unless no task runs at all.
    pub(super) async fn swarm_turn(&self) -> Option<SemaphorePermit<'_>> {
        let Gate { turns, width, .. } = &self.swarms;
        loop {
            let turn = turns.acquire().await.ok()?;
            drop(timeout(GIVES_WAY_FOR, self.clients.at_rest()).await);
            let room = self.room.notified();
            if self.pool.lock().free_places() > 1 || turns.available_permits() + 1 == *width {
                return Some(turn);
            }
            drop(turn);
            drop(timeout(GIVES_WAY_FOR, room).await);
        }
    }
}
