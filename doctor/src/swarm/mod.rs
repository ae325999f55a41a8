//! Swarms: many small plans under one id, side by side or one after another, each in a session of its own.

mod accessibility;
mod board;
mod gate;
mod task;

pub use accessibility::audits;
pub use board::Board;
pub use gate::Gate;
pub use task::Task;

use crate::{
    Doctor,
    plans::{Tracked, new_plan},
};
use board::Standing;
use futures_util::{StreamExt, stream};
use protocol::{Origin, PlanStatus, Result, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Parallel,
    Pipeline,
    MapReduce,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    Abort,
    #[default]
    Continue,
    Retry,
}

#[derive(Default)]
pub struct Swarm {
    pub mode: Mode,
    pub on_failure: OnFailure,
    pub tasks: Vec<Task>,
    /// Runs last, with the results of the others.
    pub reduce: Option<Task>,
    pub concurrency: Option<usize>,
    /// Takes the place of a line for each result.
    pub merge: Option<board::Merge>,
    pub secrets: BTreeMap<String, String>,
}

/// A swarm while it runs.
struct Flight<'a> {
    swarm: &'a Swarm,
    doctor: &'a Arc<Doctor>,
    whole: &'a Tracked,
    /// Set when the swarm is cancelled, or aborts.
    stop: CancellationToken,
}

impl Doctor {
    pub(crate) fn launch(self: &Arc<Self>, swarm: Swarm) -> Result<Arc<Tracked>> {
        let places = self.swarms.admit(swarm.tasks.len())?;
        let whole = Tracked::new(&new_plan(Origin::Plan, Vec::new()), &self.settings.secrets, CancellationToken::new());
        let names = swarm
            .tasks
            .iter()
            .chain(&swarm.reduce)
            .map(|task| self.settings.secrets.masked(config::without_credentials(&task.name)));
        let board = Board::new(names, swarm.merge);
        whole.update(|record| (record.status, record.swarm) = (PlanStatus::Executing, Some(board)));
        self.plans.list(&whole)?;
        self.announce_swarm("doctor:swarm_start", &whole);
        let (doctor, running) = (self.clone(), whole.clone());
        tokio::spawn(async move {
            Flight { swarm: &swarm, doctor: &doctor, whole: &running, stop: running.cancel.child_token() }.fly().await;
            drop(places);
            running.update(|record| record.swarm.iter_mut().for_each(Board::close));
            match running.read(|record| record.swarm.as_ref()?.first_failure()) {
                _ if running.cancel.is_cancelled() => running.finish(PlanStatus::Cancelled, None),
                Some(error) => running.finish(PlanStatus::Failed, Some(error)),
                None => running.finish(PlanStatus::Completed, None),
            }
            doctor.announce_swarm("doctor:swarm_end", &running);
        });
        Ok(whole)
    }
}

impl Flight<'_> {
    async fn fly(&self) {
        let Swarm { mode, tasks, reduce, concurrency, .. } = self.swarm;
        if *mode == Mode::Pipeline {
            // A stage has nothing to go on from one that failed, whatever `on_failure` says.
            let mut previous = Value::Null;
            for (index, task) in tasks.iter().enumerate() {
                let Some(result) = self.run(index, task, Some(("previous", previous))).await else { return };
                previous = result;
            }
            return;
        }
        let running = stream::iter(0..tasks.len()).map(|index| self.run(index, &tasks[index], None));
        running.buffer_unordered(concurrency.unwrap_or(gate::MAX_WIDTH)).for_each(async |_| {}).await;
        let results =
            reduce.as_ref().and_then(|_| self.whole.read(|record| record.swarm.as_ref()?.results(tasks.len())));
        if let Some((reduce, results)) = reduce.as_ref().zip(results) {
            self.run(tasks.len(), reduce, Some(("results", results))).await;
        }
    }

    fn post(&self, index: usize, standing: Standing) {
        self.whole.update(|record| record.swarm.iter_mut().for_each(|board| board.post(index, standing.clone())));
    }

    /// Gives the task's result, if it completes.
    async fn run(&self, index: usize, task: &Task, input: Option<(&str, Value)>) -> Option<Value> {
        let _turn = self.stop.run_until_cancelled(self.doctor.swarm_turn()).await?;
        let mut attempts = 0;
        loop {
            attempts += 1;
            self.post(index, Standing::Executing);
            let plan = task.plan(input.clone(), &self.swarm.secrets, index + 1 < self.swarm.tasks.len());
            // An abort lets what has begun end, so that no task is left half done. Only a cancellation stops it.
            let tracked = Tracked::new(&plan, &self.doctor.settings.secrets, self.whole.cancel.child_token());
            let outcome = self.doctor.execute(plan, &tracked).await;
            let error = match task.result_of(&tracked, outcome.status) {
                Ok(result) => {
                    self.post(index, Standing::Completed(result.clone()));
                    return Some(result);
                }
                Err(error) => error,
            };
            let catalog = self.doctor.catalog(Origin::Plan).await;
            let is_safe = tracked.read(|record| task::has_changed_nothing(record, &catalog));
            match task::next_try(&error, self.swarm.on_failure, attempts) {
                Some(pause) if is_safe && self.stop.run_until_cancelled(tokio::time::sleep(pause)).await.is_some() => {}
                wanted => {
                    let why = if wanted.is_some() && !is_safe {
                        "\nIt was not tried again, since it may have acted."
                    } else {
                        ""
                    };
                    self.post(index, Standing::Failed(ToolError { message: error.message.clone() + why, ..error }));
                    (self.swarm.on_failure == OnFailure::Abort).then(|| self.stop.cancel());
                    return None;
                }
            }
        }
    }
}
