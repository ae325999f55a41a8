//! Real servers, and a mock that misbehaves. What a server received is judged by its own log.

#![allow(clippy::unwrap_used)]

mod calls;
mod discovery;
mod joined;
mod processes;
mod testing;

use nix::{sys::signal::kill, unistd::Pid};
use protocol::{Origin, Output, Result};
use serde_json::{Value, json};
use std::time::{Duration, Instant};
use tool::Grant;
use trial::Trial;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/registry");
const MODULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules");

fn trial() -> Trial {
    Trial::new(barrhawk_registry::register).grant(Grant::Spawn)
}

fn mock(name: &str, mode: &str) -> Value {
    json!({ "name": name, "command": "node", "args": [format!("{HERE}/mock.mjs"), name, mode] })
}

fn everything() -> Value {
    let script = format!("{MODULES}/@modelcontextprotocol/server-everything/dist/index.js");
    json!({ "name": "everything", "command": "node", "args": [script, "stdio"] })
}

/// A trial with these mocks registered.
async fn with_mocks(mocks: &[(&str, &str)]) -> Trial {
    let mut trial = trial();
    for (name, mode) in mocks {
        trial.ok("mcp_register", mock(name, mode)).await;
    }
    trial
}

/// A trial with a registered mock `m` that declares `tools`, and answers each with its name and arguments.
async fn with_tools(tools: Value) -> Trial {
    let mut trial = trial();
    std::fs::write(trial.path("m.json"), tools.to_string()).unwrap();
    trial.ok("mcp_register", mock("m", "")).await;
    trial
}

/// How often a mock received this call or method.
fn received(trial: &Trial, server: &str, what: &str) -> usize {
    std::fs::read_to_string(trial.path(&format!("{server}.log"))).unwrap().lines().filter(|line| *line == what).count()
}

async fn call_joined(trial: &mut Trial, tool: &str, args: Value) -> Result<Output> {
    trial.cx.begin(Origin::Call, false, None);
    barrhawk_registry::joined(&trial.cx.process)
        .call(tool, args.as_object().unwrap().clone(), &mut trial.cx)
        .await
        .result
}

fn pid_of(output: &Output) -> Pid {
    Pid::from_raw(output.data.as_ref().unwrap()["pid"].as_i64().unwrap() as i32)
}

fn is_alive(pid: Pid) -> bool {
    let is_zombie = std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    kill(pid, None).is_ok() && !is_zombie
}

async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < Duration::from_secs(20), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}
