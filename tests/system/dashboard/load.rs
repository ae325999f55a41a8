use super::viewer::Viewer;
use crate::{
    processes::rig::{Daemon, Remote, idle_step},
    support::{Project, assert_lacks},
};
use serde_json::json;
use tokio::time::Instant;

/// Each is two messages for each of its 1,000 steps. Together they are more than the sockets' buffers hold.
const PLANS: usize = 36;

#[tokio::test]
async fn a_stalled_viewer_holds_up_no_call_and_no_memory_and_is_dropped_or_resynchronised() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let (mut stalled, client) = (Viewer::watch(&daemon).await, Remote::connect(&daemon).await);
    let (started, mut memory) = (Instant::now(), Vec::new());

    for _ in 0..2 {
        for _ in 0..PLANS {
            assert_eq!(daemon.run(json!({ "steps": vec![idle_step(); 1000] })).await["status"], "completed");
            client.call("browser_close", json!({})).await.ok();
        }
        let state = daemon.get("dashboard", "/state").await;
        memory.push(state["stats"]["processes"][0]["memoryBytes"].as_u64().unwrap());
    }

    println!(
        "{:.0} events a second; Bridge held {memory:?} bytes",
        4000.0 * PLANS as f64 / started.elapsed().as_secs_f64()
    );
    assert!(memory[1] < memory[0] + (4 << 20), "{memory:?}");
    while stalled.next().await.is_some_and(|event| event["event"] != "snapshot") {
        assert!(stalled.heard.len() < 4000 * PLANS, "every event was kept");
    }
}

#[tokio::test]
async fn nothing_is_sent_for_the_dashboard_before_a_viewer_comes_or_after_it_goes() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let happenings = async || {
        daemon.run(json!({ "steps": [idle_step()] })).await;
        daemon.ask("bridge", "GET /metrics").await.text
    };
    assert_lacks(&happenings().await, "dashboard.steering");

    drop(Viewer::watch(&daemon).await);
    daemon.until("dashboard", "/state", |state| state["stats"]["viewers"] == 0).await;

    assert_lacks(&happenings().await, "dashboard.happening");
}
