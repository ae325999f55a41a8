//! How long each tool takes, as Prometheus histograms.

use std::{collections::BTreeMap, fmt::Write};

const NAME: &str = "barrhawk_tool_duration_seconds";
/// The upper bounds, in seconds.
const BOUNDS: [f64; 13] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];
/// Tools can be created without end, and each is a set of series.
const MAX_TOOLS: usize = 2000;

#[derive(Default)]
struct Histogram {
    /// The last is for what is above every bound.
    counts: [u64; BOUNDS.len() + 1],
    seconds: f64,
}

#[derive(Default)]
pub struct Latencies(BTreeMap<String, Histogram>);

impl Latencies {
    pub fn count(&mut self, tool: &str, seconds: f64) {
        if !self.0.contains_key(tool) && self.0.len() < MAX_TOOLS {
            self.0.insert(tool.to_owned(), Histogram::default());
        }
        if let Some(histogram) = self.0.get_mut(tool) {
            histogram.counts[BOUNDS.partition_point(|bound| *bound < seconds)] += 1;
            histogram.seconds += seconds;
        }
    }

    pub fn render(&self) -> String {
        let mut text =
            format!("# HELP {NAME} Time that a tool took, in a call, plan or mission.\n# TYPE {NAME} histogram\n");
        for (tool, Histogram { counts, seconds }) in &self.0 {
            let mut total = 0;
            for (bound, count) in BOUNDS.iter().map(f64::to_string).chain(["+Inf".to_owned()]).zip(counts) {
                total += count;
                let _ = writeln!(text, "{NAME}_bucket{{tool={tool:?},le=\"{bound}\"}} {total}");
            }
            let _ = writeln!(text, "{NAME}_sum{{tool={tool:?}}} {seconds}\n{NAME}_count{{tool={tool:?}}} {total}");
        }
        text
    }
}
