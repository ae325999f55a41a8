//! `barrhawk map` and `barrhawk generate`.

mod crawling;
mod django;
mod generating;
mod harmless;
mod rows;

use crate::support::Project;
use serde_json::Value;

const GRAPH: &str = "semantic_graph.json";

/// The text at `key` in each item.
fn each<'a>(items: &'a Value, key: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or_default()).collect()
}

#[track_caller]
fn page(project: &Project, path: &str) -> Value {
    let graph = project.json(GRAPH);
    let found = graph["pages"].as_array().unwrap().iter().find(|page| page["path"] == path);
    found.unwrap_or_else(|| panic!("{path} is not in {graph:#}")).clone()
}
