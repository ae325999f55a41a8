//! Hot reload.

use crate::{Frankenstein, folders::Folder};
use notify::{Event, RecursiveMode, Watcher};
use std::{path::Path, sync::Arc, time::Duration};
use tokio::{sync::Notify, time::sleep};

/// An editor empties a file before it writes it, or moves it away and back.
const LET_IT_FINISH: Duration = Duration::from_millis(10);

/// Scans the folders now, and whenever anything in them changes.
pub async fn follow(frankenstein: Arc<Frankenstein>) {
    let root = frankenstein.settings.root.path().to_owned();
    let folders = [Folder::Created, Folder::Exported].map(|folder| root.join(folder.path()));
    // A folder that is not there yet is heard of through the one that will hold it.
    let watched = [root, frankenstein.settings.root.state_path(), folders[0].clone(), folders[1].clone()];
    let changed = Arc::new(Notify::new());
    let ring = changed.clone();
    let concerns = move |path: &Path| folders.iter().any(|folder| path.starts_with(folder) || folder.starts_with(path));
    let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let matters = |event: Event| {
            event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(|path| concerns(path)))
        };
        event.is_ok_and(matters).then(|| ring.notify_one());
    });
    let deaf = |error: &notify::Error| tracing::warn!("Edits of tools are only seen by tool_list: {error}.");
    let (mut watcher, mut reported) = (watcher.inspect_err(deaf).ok(), Vec::new());
    loop {
        if let Some(watcher) = &mut watcher {
            let there = watched.iter().filter(|folder| folder.is_dir());
            there.for_each(|folder| drop(watcher.watch(folder, RecursiveMode::NonRecursive).inspect_err(deaf)));
        }
        let faults = frankenstein.work(|workshop| Ok(workshop.shelf().faults)).await.unwrap_or_default();
        faults.values().filter(|fault| !reported.contains(*fault)).for_each(|fault| tracing::warn!("{fault}"));
        reported = faults.into_values().collect();
        changed.notified().await;
        sleep(LET_IT_FINISH).await;
    }
}
