//! Doctor's side of the dashboard: the events that only it knows of, the pause, and the answers to inquiries.

mod history;
mod latency;
mod work;

use crate::{Doctor, plans::Tracked, submission::Submitted};
use latency::Latencies;
use parking_lot::Mutex;
use protocol::{
    Address, Origin, Plan, PlanId, Result, Shelf, ToolError,
    dashboard::{Findings, Happening, Inquiry, Steering},
    message::ScanShelf,
};
use serde_json::{Value, json};
use std::{collections::VecDeque, sync::Arc};
use tokio::{sync::watch, task::spawn_blocking, time::Instant};

#[derive(Default)]
pub struct Desk {
    steering: watch::Sender<Steering>,
    latencies: Mutex<Latencies>,
    /// The last missions that ended, oldest first. No listed plan stands for those of the terminal's run.
    missions: Mutex<VecDeque<Arc<Tracked>>>,
}

impl Desk {
    pub fn steer(&self, steering: Steering) {
        self.steering.send_replace(steering);
    }

    pub async fn unpaused(&self) {
        if self.steering.borrow().is_paused {
            drop(self.steering.subscribe().wait_for(|steering| !steering.is_paused).await);
        }
    }

    /// Counts a call to one of Doctor's own tools.
    pub async fn timed<T>(&self, tool: &str, call: impl Future<Output = T>) -> T {
        let started = Instant::now();
        let ended = call.await;
        self.latencies.lock().count(tool, started.elapsed().as_secs_f64());
        ended
    }
}

impl Doctor {
    fn announce(&self, event: &str, facts: impl FnOnce() -> Value) {
        if self.dashboard.steering.borrow().is_watched {
            self.bus.send(Address::Bridge, &Happening { event: event.to_owned(), facts: facts() });
        }
    }

    pub(crate) fn task_began(&self, plan: &Plan, igor: Address) {
        self.announce("igor:task_start", || {
            let tool = plan.steps.first().map(|step| &step.tool);
            json!({ "id": igor, "planId": plan.id, "origin": plan.origin, "tool": tool, "steps": plan.steps.len() })
        });
    }

    pub(crate) fn task_ended(&self, plan: &Plan, tracked: &Arc<Tracked>) {
        let (igor, status, millis) = tracked.read(|record| {
            let (mut latencies, mut millis) = (self.dashboard.latencies.lock(), 0.0);
            let timed = record.steps.iter().filter_map(|step| Some((&step.tool, step.outcome.as_ref()?.duration_ms)));
            // A step whose Igor died has no duration.
            for (tool, duration_ms) in timed.filter(|(_, duration_ms)| *duration_ms > 0.0) {
                latencies.count(tool, duration_ms / 1000.0);
                millis += duration_ms;
            }
            (record.igor, record.status, millis)
        });
        if plan.origin == Origin::Mission {
            let mut missions = self.dashboard.missions.lock();
            missions.push_back(tracked.clone());
            (missions.len() > work::PLANS_SHOWN).then(|| missions.pop_front());
        }
        if let Some(igor) = igor {
            self.announce("igor:task_end", || {
                let error = tracked.failure().map(|error| error.kind);
                json!({ "id": igor, "planId": plan.id, "status": status, "durationMs": millis.round(), "error": error })
            });
        }
    }

    pub(crate) fn announce_swarm(&self, event: &str, swarm: &Tracked) {
        self.announce(event, || {
            swarm.read(|record| {
                let tasks = record.swarm.as_ref().map(|board| board.rows.len());
                json!({ "planId": swarm.id, "status": record.status, "tasks": tasks })
            })
        });
    }

    pub(crate) fn announce_shelf(&self, former: Option<&Shelf>, shelf: &Shelf) {
        if former.map_or(0, |former| former.version) != shelf.version {
            self.announce(
                "doctor:tool_reload",
                || json!({ "tools": shelf.scripts.len(), "broken": shelf.faults.len() }),
            );
        }
    }

    pub(crate) async fn inquire(self: Arc<Self>, inquiry: Inquiry) -> Result<Findings> {
        let mut findings = match inquiry {
            Inquiry::Latencies => return Ok(Findings(self.dashboard.latencies.lock().render().into())),
            Inquiry::Work => self.work_view(),
            Inquiry::Tools => self.tools_view().await?,
            Inquiry::History(reports) => {
                let root = self.settings.root.clone();
                let reading = spawn_blocking(move || history::view(&root, &reports));
                reading.await.map_err(|error| ToolError::crashed(format!("The history cannot be read: {error}.")))??
            }
            Inquiry::Submit(body) => match self.submit_body(body).await? {
                Submitted::Started(plan) => json!({ "planId": plan.id }),
                Submitted::Shown(view) => view,
            },
            Inquiry::CancelPlan(id) => self.cancel_for_viewer(&id, false)?,
            Inquiry::CancelSwarm(id) => self.cancel_for_viewer(&id, true)?,
        };
        self.settings.secrets.mask_value(&mut findings);
        Ok(Findings(findings))
    }

    fn cancel_for_viewer(&self, id: &PlanId, has_to_be_swarm: bool) -> Result<Value> {
        let followed = self.plans.followed().into_iter().find(|plan| plan.id == *id);
        let plan = followed.map_or_else(|| self.plans.find(&id.0), Ok)?;
        if has_to_be_swarm && plan.read(|record| record.swarm.is_none()) {
            return Err(ToolError::invalid(format!("{id} is no swarm. Cancel it with plan:cancel.")));
        }
        if plan.read(|record| record.status.is_final()) {
            return Err(ToolError::invalid(format!("{id} has already ended, so there is nothing to cancel.")));
        }
        plan.cancel.cancel();
        Ok(json!({ "planId": id }))
    }

    async fn tools_view(&self) -> Result<Value> {
        let mut tools = self.bus.request(Address::Frankenstein, &ScanShelf {}).await?;
        let shelf = self.shelf().await;
        for tool in tools.as_array_mut().into_iter().flatten() {
            let script = tool["name"].as_str().and_then(|name| shelf.script(name));
            tool["source"] = json!(script.map(|script| &script.source));
        }
        let frank = self.frank_view().await;
        Ok(json!({ "tools": tools, "patterns": frank["failurePatterns"], "config": frank["config"] }))
    }
}
