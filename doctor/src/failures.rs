//! Failure→create: counts failures that are alike, has a tool made at the threshold, and names the tool that would help.

use crate::{Doctor, plans::Tracked};
use protocol::{Address, Failure, Incident, Origin, Script, Standing, ToolError, message::CreateTool};
use serde::Serialize;
use serde_json::{Value, json};
use state::patterns::{self, Pattern};
use std::{sync::Arc, time::Duration};
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout},
};

/// How long a failure's answer waits for its tool, so as to name it. A template takes milliseconds; a model is not waited for.
const NAMED_WITHIN: Duration = Duration::from_secs(1);

/// Since Doctor started.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    requests: u32,
    successes: u32,
    failures: u32,
    /// From the failure that reached the threshold to the tool's being ready.
    last_latency_ms: Option<f64>,
    average_latency_ms: Option<f64>,
}

impl Metrics {
    fn count(&mut self, latency: Option<Duration>) {
        let Some(latency) = latency else { return self.failures += 1 };
        let (millis, earlier) = (latency.as_secs_f64() * 1e3, f64::from(self.successes));
        let average = (self.average_latency_ms.unwrap_or_default() * earlier + millis) / (earlier + 1.0);
        [self.last_latency_ms, self.average_latency_ms] = [millis, average].map(|ms| Some((ms * 10.0).round() / 10.0));
        self.successes += 1;
    }
}

impl Doctor {
    async fn update_pattern<T: Send + 'static>(
        &self,
        failure: &Failure,
        change: impl FnOnce(&mut Pattern) -> T + Send + 'static,
    ) -> Option<T> {
        let (root, failure) = (self.settings.root.clone(), failure.clone());
        let updated = spawn_blocking(move || patterns::update(&root, &failure, change)).await.ok()?;
        updated.inspect_err(|error| tracing::warn!("{}", error.message)).ok()
    }

    /// Takes a plan that has run. However many of its steps failed, it is one occurrence.
    pub(crate) async fn learn_from(self: &Arc<Self>, tracked: &Tracked, origin: Origin) {
        let found = tracked.read(|record| {
            record
                .steps
                .iter()
                .enumerate()
                .find_map(|(index, step)| Some((index, *step.outcome.as_ref()?.incident.clone()?)))
        });
        let Some((index, incident)) = found else { return };
        let (since, frank, failure) = (Instant::now(), &self.settings.doctor.frank, incident.failure.clone());
        let has_tool = !self.shelf().await.remedies(&failure, Origin::Plan).is_empty();
        // What a mission's healer has refused, no tool may do for it.
        let is_the_healers = origin == Origin::Mission && failure.kind.is_a_selectors();
        let threshold = (frank.enabled && !has_tool && !is_the_healers).then_some(frank.failure_threshold);
        let (now, limit, message) = (state::now_ms(), frank.timeout_ms.cast_signed(), incident.message.clone());
        let occur = move |pattern: &mut Pattern| {
            pattern.last_message = message;
            pattern.occur(threshold, now, now + limit).then_some(pattern.occurrences)
        };
        if let Some(Some(occurrences)) = self.update_pattern(&failure, occur).await {
            let asking = tokio::spawn(self.clone().ask_for_tool(CreateTool { incident, occurrences }, since));
            drop(timeout(NAMED_WITHIN, asking).await);
        }
        let shelf = self.shelf().await;
        tracked.update(|record| {
            let Some(Err(error)) = record.steps[index].outcome.as_mut().map(|outcome| &mut outcome.result) else {
                return;
            };
            let is_untried = |script: &&Script| !error.message.contains(&script.name);
            let advice = shelf
                .remedies(&failure, origin)
                .into_iter()
                .find(is_untried)
                .map(|script| advice(script, &failure, origin));
            let retired =
                shelf.scripts.iter().find(|script| script.standing == Standing::Retired && script.fits(&failure));
            let revival = |script: &Script| {
                format!(
                    "\n{} kept failing, and is retired. To try it again, edit {}, or delete it.",
                    script.name, script.file
                )
            };
            error.message.extend(advice.or(retired.map(revival)));
        });
    }

    async fn ask_for_tool(self: Arc<Self>, request: CreateTool, since: Instant) {
        self.frank.lock().requests += 1;
        let limit = Duration::from_millis(self.settings.doctor.frank.timeout_ms);
        let silent = |_| Err(ToolError::unreachable(format!("Frankenstein made no tool within {limit:?}.")));
        let answer = timeout(limit, self.bus.request(Address::Frankenstein, &request)).await.unwrap_or_else(silent);
        self.frank.lock().count(answer.is_ok().then(|| since.elapsed()));
        let error = answer.err().map(|error| self.settings.secrets.masked(error.message));
        let CreateTool { incident: Incident { failure, .. }, .. } = request;
        self.update_pattern(&failure, |pattern| pattern.settle(error)).await;
    }

    /// The body of `GET /frank`.
    pub(crate) async fn frank_view(&self) -> Value {
        let (root, shelf, now) = (self.settings.root.clone(), self.shelf().await, state::now_ms());
        let patterns = spawn_blocking(move || patterns::all(&root)).await.unwrap_or_default();
        let view = |(failure, pattern, last_seen_ms): &(Failure, Pattern, i64)| {
            let at_work = shelf.remedies(failure, Origin::Plan).into_iter().next();
            let (status, tool) = match (at_work, shelf.scripts.iter().find(|script| script.fits(failure))) {
                _ if pattern.requested_until_ms > now => ("pending", None),
                (Some(script), _) => ("tool_created", Some(&script.name)),
                (None, Some(script)) => ("retired", Some(&script.name)),
                (None, None) => ("tracking", None),
            };
            let mut view = json!(failure);
            let facts = json!({
                "occurrences": pattern.occurrences, "status": status, "toolName": tool, "lastMessage": pattern.last_message,
                "lastSeenMs": last_seen_ms, "lastError": pattern.last_error,
            });
            view.as_object_mut()
                .zip(facts.as_object())
                .into_iter()
                .for_each(|(view, facts)| view.extend(facts.clone()));
            view
        };
        let patterns: Vec<Value> = patterns.iter().map(view).collect();
        let pending: Vec<&Value> = patterns.iter().filter(|pattern| pattern["status"] == "pending").collect();
        json!({
            "config": self.settings.doctor.frank, "metrics": *self.frank.lock(), "failurePatterns": patterns,
            "pendingRequests": pending,
        })
    }
}

fn advice(Script { name, schema, standing, .. }: &Script, failure: &Failure, origin: Origin) -> String {
    let arguments: Vec<&str> =
        schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
    let how = match origin {
        Origin::Call if *standing == Standing::Exported || failure.kind.is_a_selectors() => {
            format!("Call it with tools_call; it takes {{{}}}.", arguments.join(", "))
        }
        Origin::Call => format!(
            "Call it with tools_call; it takes {{{}}}. For missions to use it, call tool_export with its name.",
            arguments.join(", ")
        ),
        Origin::Plan => "It is applied when the plan runs again.".to_owned(),
        Origin::Mission => {
            format!("Missions use it once it is exported: barrhawk tool export {name} (or tool_export over MCP).")
        }
    };
    format!("\nThe tool {name} may help. {how}")
}
