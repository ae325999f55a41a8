//! Runs of missions: which run, side by side and in what order, and what is left behind.

mod claims;
mod graph_heals;
mod job;
mod lessons;
mod mapping;
mod messages;
mod selection;
mod server;
mod verdict;

pub use mapping::{Mapped, MappingPage, StartMap};
pub use messages::{CancelRun, MissionFinished, MissionStarted, RunOptions, RunPlanned, RunSummary, StartRun};
pub use selection::Source;

use crate::{Doctor, plans::Tracked};
use futures_util::future::join_all;
use job::{Job, Login};
use mission::Setting;
use parking_lot::Mutex;
use protocol::{Address, Result, ToolError, ToolSpec};
use state::history;
use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    path::PathBuf,
    sync::Arc,
};
use tokio::{task::spawn_blocking, time::Instant};
use tokio_util::sync::CancellationToken;

/// What all runs of one Doctor share.
#[derive(Default)]
pub struct Shared {
    /// Ctrl-C in the terminal.
    pub interrupted: CancellationToken,
    claims: claims::Claims,
    server: server::Launcher,
}

/// A run that has been checked, and can start.
pub struct Suite {
    options: RunOptions,
    out: PathBuf,
    catalog: Vec<ToolSpec>,
    jobs: Vec<Job>,
    logins: HashMap<PathBuf, Login>,
    secrets: BTreeMap<String, String>,
    may_start_server: Result<()>,
}

/// A suite while it runs.
struct Run<'a> {
    suite: &'a Suite,
    doctor: &'a Arc<Doctor>,
    cancel: &'a CancellationToken,
    /// The plan that stands for it. The terminal's run has none, and hears of it by messages.
    plan: Option<&'a Arc<Tracked>>,
    queue: Mutex<VecDeque<&'a Job>>,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// By the name of its report. One that was cancelled says nothing of the mission, and stays out of the history.
    ended: BTreeMap<String, Option<history::Run>>,
    lessons: lessons::Notebook,
    cause: Option<ToolError>,
    exit_status: u8,
    notes: Vec<String>,
}

impl Doctor {
    pub(crate) async fn run_for_terminal(self: Arc<Self>, options: RunOptions) -> Result<RunSummary> {
        let suite = self.prepare_suite(options, Source::Named, BTreeMap::new(), Ok(())).await?;
        suite.run(&self, &self.runs.interrupted, None).await
    }
}

impl Suite {
    pub async fn run(
        &self,
        doctor: &Arc<Doctor>,
        cancel: &CancellationToken,
        plan: Option<&Arc<Tracked>>,
    ) -> Result<RunSummary> {
        let (started, root) = (Instant::now(), doctor.settings.root.clone());
        let server = cancel
            .run_until_cancelled(doctor.runs.server.ensure_up(&doctor.settings, &self.may_start_server))
            .await
            .transpose()?
            .flatten();

        let mut queue: Vec<&Job> = self.jobs.iter().collect();
        let usual = std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 16);
        let workers =
            self.options.workers.unwrap_or(if doctor.settings.flags.headed { 1 } else { usual }).min(queue.len());
        if (2..queue.len()).contains(&workers) {
            // The longest go first, so that no worker is left with one at the end. One that has never run may be long.
            let durations = history::durations(&root);
            queue.sort_by_key(|job| std::cmp::Reverse(durations.get(&job.history_key()).copied().unwrap_or(u64::MAX)));
        }
        plan.is_none().then(|| doctor.bus.send(Address::Bridge, &RunPlanned { missions: queue.len(), workers }));
        let run = Run { suite: self, doctor, cancel, plan, queue: Mutex::new(queue.into()), ledger: Mutex::default() };
        join_all((0..workers).map(|_| run.work())).await;
        if let Some(server) = server.and_then(Arc::into_inner) {
            server.stop().await;
        }

        let setting = run.setting();
        let Ledger { ended, lessons, cause, exit_status, mut notes } = run.ledger.into_inner();
        notes.extend(lessons.write_back(&self.out, setting));
        let (out, (names, ended)): (_, (Vec<_>, Vec<_>)) = (self.out.clone(), ended.into_iter().unzip());
        let remembering = spawn_blocking(move || {
            crate::prune::prune(&root);
            history::remember(&root, &Vec::from_iter(ended.into_iter().flatten()))
        });
        let totals = report::write_suite(&out, &names, started.elapsed())?;
        notes.extend(remembering.await.ok().and_then(Result::err).map(|error| error.message));
        Ok(RunSummary { totals, not_run: self.jobs.len().saturating_sub(names.len()), out, exit_status, cause, notes })
    }
}

impl<'a> Run<'a> {
    fn setting(&self) -> Setting<'a> {
        Setting { settings: &self.doctor.settings, catalog: &self.suite.catalog }
    }
    async fn work(&self) {
        while !self.cancel.is_cancelled() {
            let Some(job) = self.queue.lock().pop_front() else { break };
            self.run_job(job).await;
        }
    }
}
