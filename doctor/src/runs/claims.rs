//! Keeps missions that expect the same row from running at the same time.

use parking_lot::Mutex;
use std::sync::Arc;
use tokio::sync::Notify;

#[derive(Default)]
pub struct Claims {
    held: Mutex<Vec<Arc<mission::Claims>>>,
    released: Notify,
}

/// A mission's turn, which ends when this is dropped.
pub struct Turn<'a>(&'a Claims, Arc<mission::Claims>);

impl Claims {
    /// Waits until no running mission's rows could be taken for these.
    pub async fn take(&self, wanted: mission::Claims) -> Turn<'_> {
        let wanted = Arc::new(wanted);
        loop {
            let released = self.released.notified();
            {
                let mut held = self.held.lock();
                if !held.iter().any(|other| wanted.clash_with(other)) {
                    held.push(wanted.clone());
                    return Turn(self, wanted);
                }
            }
            released.await;
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.held.lock().retain(|claims| !Arc::ptr_eq(claims, &self.1));
        self.0.released.notify_waiters();
    }
}
