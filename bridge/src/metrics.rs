//! Counters, in Prometheus's text format.

use protocol::{
    Envelope,
    message::{Component, ComponentState},
};
use std::{collections::BTreeMap, fmt::Write, time::Duration};

#[derive(Default)]
pub struct Metrics {
    messages: BTreeMap<String, u64>,
    payload_bytes: usize,
    pub undelivered: u64,
    /// MCP calls that passed and that failed.
    calls: [u64; 2],
    call_time: Duration,
}

impl Metrics {
    pub fn count(&mut self, envelope: &Envelope) {
        self.payload_bytes += envelope.payload.get().len();
        match self.messages.get_mut(&envelope.kind) {
            Some(count) => *count += 1,
            None => drop(self.messages.insert(envelope.kind.clone(), 1)),
        }
    }

    pub fn count_call(&mut self, has_failed: bool, time: Duration) {
        self.calls[usize::from(has_failed)] += 1;
        self.call_time += time;
    }

    /// How many messages were routed, and how many MCP calls passed and failed.
    pub fn totals(&self) -> (u64, [u64; 2]) {
        (self.messages.values().sum(), self.calls)
    }

    pub fn render(&self, components: &[Component]) -> String {
        let mut text = String::new();
        let mut family = |name: &str, help: &str, samples: Vec<(String, String)>| {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            let _ = writeln!(text, "# HELP barrhawk_{name} {help}\n# TYPE barrhawk_{name} {kind}");
            text.extend(samples.iter().map(|(labels, value)| format!("barrhawk_{name}{labels} {value}\n")));
        };
        let one = |value: &dyn ToString| vec![(String::new(), value.to_string())];
        let each = |value: fn(&Component) -> u32| {
            components.iter().map(|child| (format!("{{id=\"{}\"}}", child.id), value(child).to_string())).collect()
        };
        family(
            "messages_total",
            "Messages routed, by type.",
            self.messages.iter().map(|(kind, count)| (format!("{{type={kind:?}}}"), count.to_string())).collect(),
        );
        family("message_bytes_total", "Bytes of payload routed.", one(&self.payload_bytes));
        family("undelivered_messages_total", "Messages whose process was gone or overloaded.", one(&self.undelivered));
        let outcomes = ["ok", "error"]
            .iter()
            .zip(self.calls)
            .map(|(outcome, count)| (format!("{{outcome=\"{outcome}\"}}"), count.to_string()));
        family("mcp_calls_total", "MCP tool calls, by outcome.", outcomes.collect());
        family("mcp_call_seconds_total", "Time spent in MCP tool calls.", one(&self.call_time.as_secs_f64()));
        family(
            "component_up",
            "Whether a process is ready.",
            each(|child| (child.state == ComponentState::Ready).into()),
        );
        family("component_restarts_total", "Restarts of a process.", each(|child| child.restarts));
        text
    }
}
