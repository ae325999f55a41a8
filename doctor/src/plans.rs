//! What is known of each plan, as its Igor's messages have told it.

use config::Secrets;
use parking_lot::Mutex;
use protocol::{
    Address, ErrorKind, Object, Origin, Plan, PlanId, PlanStatus, Result, SessionId, Step, StepOutcome, ToolError,
    message::{PlanAccepted, PlanPaused, StepEnded, StepStarted},
};
use serde_json::{Value, json};
use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// How many plans may be waiting or running, and how many that have ended are remembered.
const MAX_OPEN: usize = 1000;
const MAX_ENDED: usize = 200;

/// The clause of an intent that a step came from.
#[derive(Clone)]
pub struct StepSource {
    pub clause: String,
    /// Whether the model wrote the step.
    pub is_models: bool,
}

pub struct StepRecord {
    pub source: Option<StepSource>,
    pub tool: String,
    /// Masked.
    pub args: Object,
    pub has_started: bool,
    pub outcome: Option<StepOutcome>,
}

impl StepRecord {
    pub fn status(&self, plan: PlanStatus) -> &'static str {
        match (self.outcome.as_ref().map(|outcome| &outcome.result), self.has_started) {
            (Some(Ok(_)), _) => "completed",
            (Some(Err(error)), _) if error.kind == ErrorKind::Cancelled => "cancelled",
            (Some(Err(_)), _) => "failed",
            (None, true) if plan == PlanStatus::Paused => "paused",
            (None, true) => "executing",
            (None, false) if plan.is_final() => "skipped",
            (None, false) => "pending",
        }
    }
}

#[derive(Default)]
pub struct Record {
    pub status: PlanStatus,
    /// The name of the mission that it runs.
    pub mission: Option<String>,
    pub igor: Option<Address>,
    /// When it went to that Igor, after any wait for room or for a pause to end.
    pub placed_at: Option<std::time::SystemTime>,
    pub steps: Vec<StepRecord>,
    /// What went wrong outside any step.
    pub error: Option<ToolError>,
    /// While it is paused, what its client is asked.
    pub question: Option<String>,
    /// For a run of missions: the plans that it has become, and what came of the missions.
    pub parts: Vec<Arc<Tracked>>,
    pub missions: Vec<Value>,
    pub summary: Vec<String>,
    /// The alternative or variant that this part of a plan takes.
    pub branch: Option<String>,
    /// Its steps as written, from which a mission can be saved.
    pub draft: Option<crate::branches::Draft>,
    pub swarm: Option<crate::swarm::Board>,
}

pub struct Tracked {
    pub id: PlanId,
    pub cancel: CancellationToken,
    pub origin: Origin,
    record: watch::Sender<Record>,
}

/// Random, so that it differs from those of an earlier Doctor.
fn fresh_id() -> String {
    format!("plan-{:012x}", fastrand::u64(..1 << 48))
}

/// A plan with a session and a `{{unique}}` of its own.
pub fn new_plan(origin: Origin, steps: Vec<Step>) -> Plan {
    let id = fresh_id();
    // Lower case, starting with a letter, so that it fits a name, a slug and an address.
    let unique = [fastrand::lowercase()].into_iter().chain((0..7).map(|_| fastrand::digit(36))).collect();
    Plan { session: SessionId(id.clone()), id: PlanId(id), origin, steps, unique, ..Plan::default() }
}

impl Tracked {
    pub fn new(plan: &Plan, secrets: &Secrets, cancel: CancellationToken) -> Arc<Self> {
        let shown = |step: &Step| {
            if plan.origin == Origin::Call { Object::new() } else { tool::shown_arguments(&step.args, secrets) }
        };
        let steps = plan.steps.iter().map(|step| StepRecord {
            source: None,
            tool: step.tool.clone(),
            args: shown(step),
            has_started: false,
            outcome: None,
        });
        let record = watch::Sender::new(Record { steps: steps.collect(), ..Record::default() });
        Arc::new(Self { id: plan.id.clone(), cancel, origin: plan.origin, record })
    }

    pub fn read<T>(&self, look: impl FnOnce(&Record) -> T) -> T {
        look(&self.record.borrow())
    }

    pub fn update(&self, change: impl FnOnce(&mut Record)) {
        self.record.send_modify(change);
    }

    /// A step that was running when its Igor died gets that as its error.
    pub fn finish(&self, status: PlanStatus, error: Option<ToolError>) {
        self.update(|record| {
            let running = record.steps.iter_mut().find(|step| step.has_started && step.outcome.is_none());
            if let Some((step, error)) = running.zip(error.clone()) {
                step.outcome = Some(StepOutcome::of(step.args.clone(), Err(error)));
            }
            (record.status, record.error, record.question) = (status, error, None);
        });
    }

    pub async fn until(&self, holds: impl Fn(&Record) -> bool) {
        drop(self.record.subscribe().wait_for(holds).await);
    }

    pub async fn finished(self: Arc<Self>) -> Arc<Self> {
        self.until(|record| record.status.is_final()).await;
        self
    }

    /// The first thing that went wrong.
    pub fn failure(&self) -> Option<ToolError> {
        self.read(|record| {
            record.steps.iter().find_map(|step| step.outcome.as_ref()?.result.clone().err()).or(record.error.clone())
        })
    }

    /// Its own steps and those of its parts.
    pub fn step_views(&self) -> Vec<Value> {
        self.read(|record| {
            let view = |step: &StepRecord| {
                let status = step.status(record.status);
                let (outcome, result) = (step.outcome.as_ref(), step.outcome.as_ref().map(|outcome| outcome.result.as_ref()));
                let output = result.and_then(Result::ok);
                without_nulls(json!({
                    "tool": step.tool, "args": outcome.map_or(&step.args, |outcome| &outcome.args), "status": status,
                    "output": output.map(|output| &output.text), "data": output.map(|output| &output.data), "error": result.and_then(Result::err),
                    "clause": step.source.as_ref().map(|source| &source.clause), "branch": record.branch,
                    "by": step.source.as_ref().filter(|source| source.is_models).map(|_| "model"),
                    "recoveredBy": outcome.map(|outcome| &outcome.recovered_by), "durationMs": outcome.map(|outcome| outcome.duration_ms),
                }))
            };
            record.steps.iter().map(view).chain(record.parts.iter().flat_map(|part| part.step_views())).collect()
        })
    }

    pub fn view(&self) -> Value {
        let (steps, error, branches) = (self.step_views(), self.failure(), self.branch_views());
        self.read(|record| {
            let missions = Some(&record.missions).filter(|missions| !missions.is_empty());
            without_nulls(json!({ "planId": self.id, "status": record.status, "igor": record.igor, "steps": steps, "error": error, "missions": missions, "branches": branches, "swarm": record.swarm.as_ref().map(crate::swarm::Board::view) }))
        })
    }
}

pub fn without_nulls(mut view: Value) -> Value {
    view.as_object_mut().into_iter().for_each(|view| view.retain(|_, value| !value.is_null()));
    view
}

#[derive(Default)]
pub struct Plans {
    /// Those that an Igor may speak of.
    followed: Arc<Mutex<HashMap<PlanId, Arc<Tracked>>>>,
    /// Those that callers submitted, oldest first.
    listed: Mutex<VecDeque<Arc<Tracked>>>,
}

/// While this lives, messages about a plan reach its record.
pub struct Following(Arc<Mutex<HashMap<PlanId, Arc<Tracked>>>>, PlanId);

impl Drop for Following {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1);
    }
}

impl Plans {
    pub fn follow(&self, tracked: &Arc<Tracked>) -> Following {
        self.followed.lock().insert(tracked.id.clone(), tracked.clone());
        Following(self.followed.clone(), tracked.id.clone())
    }

    pub fn list(&self, tracked: &Arc<Tracked>) -> Result<()> {
        let mut listed = self.listed.lock();
        let has_ended = |plan: &Arc<Tracked>| plan.read(|record| record.status.is_final());
        let ended = listed.iter().filter(|plan| has_ended(plan)).count();
        if listed.len() - ended >= MAX_OPEN {
            return Err(ToolError::unreachable(format!(
                "{MAX_OPEN} plans are waiting, which is the limit. Submit this one later."
            )));
        }
        let mut excess = ended.saturating_sub(MAX_ENDED);
        listed.retain(|plan| !has_ended(plan) || excess.checked_sub(1).map(|left| excess = left).is_none());
        listed.push_back(tracked.clone());
        Ok(())
    }

    pub fn listed(&self) -> Vec<Arc<Tracked>> {
        self.listed.lock().iter().cloned().collect()
    }

    /// Those that an Igor has, or that wait for one.
    pub fn followed(&self) -> Vec<Arc<Tracked>> {
        self.followed.lock().values().cloned().collect()
    }

    pub fn find(&self, id: &str) -> Result<Arc<Tracked>> {
        let with_branches = |plan: Arc<Tracked>| plan.branches().into_iter().map(|(_, part)| part).chain([plan]);
        self.listed().into_iter().flat_map(with_branches).find(|plan| plan.id.0 == id).ok_or_else(|| {
            let message = format!("There is no plan {id:?}. Doctor remembers the last {MAX_ENDED} since it started.");
            ToolError::new(ErrorKind::NotFound, message)
        })
    }

    fn update(&self, id: &PlanId, change: impl FnOnce(&mut Record, Origin)) {
        let tracked = self.followed.lock().get(id).cloned();
        tracked.map(|tracked| tracked.update(|record| change(record, tracked.origin))).unwrap_or_default();
    }

    pub fn accepted(&self, message: &PlanAccepted) {
        self.update(&message.plan, |record, _| record.status = PlanStatus::Executing);
    }

    pub fn paused(&self, PlanPaused { plan, question }: PlanPaused) {
        self.update(&plan, |record, _| (record.status, record.question) = (PlanStatus::Paused, Some(question)));
    }

    pub fn step_started(&self, message: &StepStarted) {
        self.update(&message.plan, |record, _| {
            record.steps.get_mut(message.index).into_iter().for_each(|step| step.has_started = true)
        });
    }

    pub fn step_ended(&self, StepEnded { plan, index, mut outcome }: StepEnded) {
        self.update(&plan, |record, origin| {
            // A plan's pictures are on disk, and its text says where.
            outcome.result.iter_mut().filter(|_| origin != Origin::Call).for_each(|output| output.image = None);
            record.steps.get_mut(index).map(|step| step.outcome = Some(outcome)).unwrap_or_default();
            record.hide_passwords_of(index);
        });
    }
}
