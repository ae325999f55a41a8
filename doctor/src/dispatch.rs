//! Gets a plan to an Igor, and its outcome back.

use crate::{Doctor, plans::Tracked, pool::Placement};
use protocol::{
    Address, ErrorKind, Origin, Plan, PlanOutcome, PlanStatus, Result, Role, SessionId, ToolError,
    message::{CancelPlan, ComponentState, DescribeIgor, ListComponents, RetireIgor, SpawnIgor},
};
use std::{pin::pin, sync::Arc};
use tokio::time::{Instant, sleep};

impl Doctor {
    /// Waits until the pool is as the Igors say it is.
    pub(crate) async fn take_stock(self: &Arc<Self>) -> Result<()> {
        self.stock.get_or_try_init(|| self.ask_igors()).await.copied()
    }

    async fn ask_igors(self: &Arc<Self>) -> Result<()> {
        let components = self.bus.request(Address::Bridge, &ListComponents {}).await?.0;
        let mut stock = Err(ToolError::unreachable("No Igor is running. See /health, and restart BarrHawk."));
        for igor in components.iter().filter(|component| component.role == Role::Igor) {
            if matches!(igor.state, ComponentState::Failed | ComponentState::Stopping) {
                self.pool.lock().remove(igor.id);
                continue;
            }
            // One that dies as it is asked holds nothing.
            let sessions = self.bus.request(igor.id, &DescribeIgor {}).await.map(|state| state.sessions);
            self.pool.lock().adopt(igor.id, sessions.unwrap_or_default(), Instant::now());
            self.retire_later(igor.id);
            stock = Ok(());
        }
        stock
    }

    /// The session's Igor, and whether it has had the session before.
    async fn place(self: &Arc<Self>, plan: &Plan) -> Result<(Address, bool)> {
        self.take_stock().await?;
        loop {
            self.dashboard.unpaused().await;
            let room = self.room.notified();
            let placement = self.pool.lock().place(&plan.session);
            match placement {
                Placement::Pinned(id) => return Ok((id, true)),
                Placement::Joined(id) => return Ok((id, false)),
                Placement::Founded(id) => {
                    self.bus.send(Address::Bridge, &SpawnIgor { id });
                    return Ok((id, false));
                }
                Placement::Full if plan.origin == Origin::Call => {
                    return Err(ToolError::unreachable(
                        "Every Igor is full. Wait for other sessions to end, or raise pool.sessionsPerIgor.",
                    ));
                }
                Placement::Full => room.await,
            }
        }
    }

    /// Frees a session's place, and gives the Igor that had it.
    pub(crate) fn release(self: &Arc<Self>, session: &SessionId) -> Option<Address> {
        let id = self.pool.lock().release(session, Instant::now())?;
        self.room.notify_waiters();
        self.retire_later(id);
        Some(id)
    }

    fn retire_later(self: &Arc<Self>, id: Address) {
        let (doctor, limit) = (self.clone(), self.pool.lock().idle_limit());
        if id != Address::RESIDENT_IGOR && self.pool.lock().sessions_on(id) == 0 {
            tokio::spawn(async move {
                sleep(limit).await;
                let idle = doctor.pool.lock().retire_idle(Instant::now());
                idle.into_iter().for_each(|id| doctor.bus.send(Address::Bridge, &RetireIgor { id }));
            });
        }
    }

    /// Runs a plan to its end, which it always reaches. `tracked` follows it, and can cancel it.
    pub(crate) async fn execute(self: &Arc<Self>, mut plan: Plan, tracked: &Arc<Tracked>) -> PlanOutcome {
        let cancelled = || PlanOutcome {
            status: PlanStatus::Cancelled,
            error: Some(ToolError::new(ErrorKind::Cancelled, "It was cancelled before it began.")),
            ..PlanOutcome::default()
        };
        let _following = self.plans.follow(tracked);
        let run = async {
            let Some(placed) = tracked.cancel.run_until_cancelled(self.place(&plan)).await else {
                return Ok(cancelled());
            };
            plan.shelf = self.shelf.lock().as_ref().map_or(0, |shelf| shelf.version);
            let igor;
            (igor, plan.resumes) = placed?;
            tracked.update(|record| (record.igor, record.placed_at) = (Some(igor), Some(std::time::SystemTime::now())));
            self.task_began(&plan, igor);
            let mut reply = pin!(self.bus.request(igor, &plan));
            if let Some(outcome) = tracked.cancel.run_until_cancelled(&mut reply).await {
                return outcome;
            }
            self.bus.send(igor, &CancelPlan { plan: plan.id.clone() });
            reply.await
        };
        let outcome = run.await.unwrap_or_else(|error| PlanOutcome {
            status: PlanStatus::Failed,
            error: Some(error),
            ..PlanOutcome::default()
        });
        if plan.origin != Origin::Call {
            self.release(&plan.session);
        }
        self.learn_from(tracked, plan.origin).await;
        tracked.finish(outcome.status, outcome.error.clone());
        self.task_ended(&plan, tracked);
        outcome
    }
}
