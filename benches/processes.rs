//! What the four processes cost, timed from outside as a client sees it. Each timed answer is checked.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/system/processes/rig/mod.rs"]
mod rig;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/system/support/mod.rs"]
mod support;

use futures_util::StreamExt;
use nix::sys::signal::Signal;
use rig::{Instance, idle_step};
use serde_json::json;
use std::time::{Duration, Instant};
use support::{Client, Project, Site};
use tokio::io::{AsyncBufReadExt, BufReader};

const STARTS: u32 = 50;
const CALLS: u32 = 5000;

async fn sample(count: u32, mut once: impl AsyncFnMut(u32) -> Duration) -> Vec<Duration> {
    let mut times = Vec::new();
    for round in 0..count {
        times.push(once(round).await);
    }
    times
}

fn report(what: &str, mut times: Vec<Duration>, goal_ms: Option<f64>) {
    times.sort();
    let [median, p99] = [50, 99].map(|percent| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e3);
    let verdict =
        goal_ms.map_or(String::new(), |goal| format!("under {goal} ms: {}", if median < goal { "yes" } else { "NO" }));
    println!("{what:<44}{:>6}{median:>11.3}{p99:>10.3}  {verdict}", times.len());
}

/// A call that goes through Bridge and Doctor to an Igor, where it has nothing to do.
async fn idle_call(client: &mut Client) {
    client.call("browser_close", json!({})).await.ok();
}

async fn end(mut client: Client) {
    client.stdin.take();
    assert!(client.process.wait().await.unwrap().success());
}

async fn handshake(project: &Project) -> Duration {
    let start = Instant::now();
    let mut client = project.mcp().await;
    let time = start.elapsed();
    idle_call(&mut client).await;
    end(client).await;
    time
}

/// Until `serve` says that it is ready, which it must then be.
async fn all_ready(project: &Project) -> Duration {
    let start = Instant::now();
    let mut serving = project.command(&["serve"]).spawn().unwrap();
    let mut log = BufReader::new(serving.stderr.take().unwrap()).lines();
    assert!(log.next_line().await.unwrap().unwrap().contains("is ready"));
    let time = start.elapsed();
    let instance = Instance::find(project, rig::Process(serving.id().unwrap())).await.unwrap();
    for role in ["bridge", "doctor", "igor", "frankenstein"] {
        assert_eq!(instance.get(role, "/health").await["status"], "healthy");
    }
    instance.bridge.signal(Signal::SIGTERM);
    serving.wait().await.unwrap();
    time
}

async fn created_tools() {
    let project = Project::new().config(json!({ "fastPathTimeoutMs": 0 })).env("FAILURE_THRESHOLD_FOR_TOOL", "1");
    let (site, mut client) = (Site::showing("Nothing here").await, project.mcp().await);
    let instance = Instance::behind(&client, &project).await;
    client.open(site.url("/")).await;
    // The whole failing call is timed, so this is the most that making the tool can take.
    let creation = async |round| {
        let start = Instant::now();
        assert!(client.click(&format!("#gone-{round}")).await.fails("not_found").contains("auto_smart_selector_"));
        start.elapsed()
    };
    report("A failed call, until it names a new tool", sample(STARTS, creation).await, Some(50.0));
    assert_eq!(instance.get("doctor", "/frank").await["metrics"]["successes"], STARTS);

    let reload = async |round: u32| {
        let start = Instant::now();
        project.write(
            "barrhawk-tools/count.js",
            format!("export const description = 'Counts'; export default () => {round};"),
        );
        while client.call("count", json!({})).await.ok().lines().next() != Some(&round.to_string()) {}
        start.elapsed()
    };
    report("A tool's file saved, to its new answer", sample(STARTS, reload).await, Some(100.0));
}

/// From a start with no browser, on pages of some 400 elements.
async fn accessibility_swarm() -> Duration {
    let (project, site) = (Project::new(), Site::start().await);
    project.write(
        "node_modules/axe-core/axe.min.js",
        std::fs::read(support::repo("node_modules/axe-core/axe.min.js")).unwrap(),
    );
    let row = |number| {
        format!(
            "<tr><td><input type=checkbox><td><a href=/{number}>Item {number}</a><td>In stock<td><button>Edit</button>"
        )
    };
    let urls: Vec<String> = (0..10).map(|page| site.url(&format!("/{page}"))).collect();
    for page in 0..urls.len() {
        site.page(
            &format!("/{page}"),
            format!("<main><h1>Page {page}</h1><table>{}</table></main>", (0..50).map(row).collect::<String>()),
        );
    }
    let (mut client, start) = (project.mcp().await, Instant::now());
    assert!(
        client
            .call("swarm_accessibility", json!({ "urls": urls }))
            .await
            .ok()
            .contains("label, pages: 10, elements: 500")
    );
    start.elapsed()
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let project = Project::new();
    // Every restart is the first of its window, and a plan finds the resident Igor full.
    project.write("bridge.config.json", r#"{ "restarts": { "windowMs": 0 } }"#);
    project.write("doctor.config.json", r#"{ "pool": { "sessionsPerIgor": 1, "idleMs": 0 } }"#);
    println!("{:<44}{:>6}{:>11}{:>10}", "", "runs", "median ms", "p99 ms");
    report("Start to MCP handshake", sample(STARTS, async |_| handshake(&project).await).await, None);
    report("Start to all processes ready", sample(STARTS, async |_| all_ready(&project).await).await, Some(50.0));

    let mut client = project.mcp().await;
    let instance = Instance::behind(&client, &project).await;
    idle_call(&mut client).await;
    let doctor_back = async |restarts| {
        let (doctor, start) = (instance.child("doctor", restarts).await, Instant::now());
        doctor.signal(Signal::SIGKILL);
        idle_call(&mut client).await;
        let time = start.elapsed();
        assert!(!doctor.is_alive());
        time
    };
    report("Doctor killed to a call answered", sample(STARTS, doctor_back).await, Some(50.0));

    let new_igor = async |_| {
        instance.until("doctor", "/igors", |igors| igors[1].is_null()).await;
        let start = Instant::now();
        let plan = instance.run(json!({ "steps": [idle_step()] })).await;
        assert!(plan["status"] == "completed" && plan["igor"] != "igor-001", "{plan}");
        start.elapsed()
    };
    report("A plan on an Igor that has to start", sample(STARTS, new_igor).await, None);

    let ping = async |_| {
        let start = Instant::now();
        assert_eq!(client.request("ping", json!({})).await["result"], json!({}));
        start.elapsed()
    };
    report("A ping, which Bridge answers itself", sample(CALLS, ping).await, None);
    let mut call = async |_| {
        let start = Instant::now();
        idle_call(&mut client).await;
        start.elapsed()
    };
    // The ping's share is not taken off, so this is the most that the bus can add.
    report("An idle call, over the bus to Igor and back", sample(CALLS, &mut call).await, Some(1.0));
    let events = format!("ws://localhost:{}/events", instance.port("dashboard"));
    let (viewer, _) = tokio_tungstenite::connect_async(&events).await.unwrap();
    report("The same, with a viewer that reads nothing", sample(CALLS, &mut call).await, Some(1.0));
    drop(viewer);
    let (viewer, start) = (tokio_tungstenite::connect_async(&events).await.unwrap().0, Instant::now());
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let reading = tokio::spawn(viewer.take_until(stopped).count());
    let times = sample(CALLS, &mut call).await;
    drop(stop);
    let rate = reading.await.unwrap() as f64 / start.elapsed().as_secs_f64();
    report(&format!("The same, with one that reads {rate:.0} events/s"), times, Some(1.0));
    end(client).await;
    created_tools().await;
    report(
        "An accessibility swarm over 10 pages",
        sample(5, async |_| accessibility_swarm().await).await,
        Some(2500.0),
    );
}
