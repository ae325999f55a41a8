use super::viewer::{GREETER, Viewer, done};
use crate::{
    processes::rig::{Daemon, Remote, idle_step},
    support::Project,
};
use nix::sys::signal::Signal;
use serde_json::json;

#[tokio::test]
async fn the_snapshot_has_what_happened_before() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let plan = daemon.run(json!({ "steps": [idle_step()] })).await;

    let snapshot = Viewer::watch(&daemon).await.hears("snapshot").await;

    assert_eq!(snapshot["plans"][0]["planId"], plan["planId"]);
    assert_eq!(snapshot["plans"][0]["steps"]["rows"][0]["status"], "completed");
    let igor = &snapshot["stats"]["processes"][2];
    assert!(igor["id"] == "igor-001" && igor["memoryBytes"].as_u64() > Some(1 << 20), "{igor}");
}

#[tokio::test]
async fn calls_swarms_tools_and_memory_have_their_events() {
    let project = Project::new();
    project.write("bridge.config.json", r#"{ "igorWarnMb": 1 }"#);
    let daemon = Daemon::start(&project).await;
    let (mut viewer, client) = (Viewer::watch(&daemon).await, Remote::connect(&daemon).await);

    client.call("swarm_execute", json!({ "tasks": [{ "steps": [idle_step()] }] })).await.ok();
    client.call("tool_create", json!({ "name": "greet", "source": GREETER })).await.ok();

    for (event, fact, value) in [
        ("bridge:mcp_request", "tool", json!("swarm_execute")),
        ("bus:message", "from", json!("bridge")),
        ("doctor:swarm_start", "tasks", json!(1)),
        ("igor:task_start", "tool", json!("browser_close")),
        ("igor:task_end", "status", json!("completed")),
        ("doctor:swarm_end", "status", json!("completed")),
        ("bridge:mcp_response", "ok", json!(true)),
        ("doctor:tool_reload", "broken", json!(0)),
        ("bridge:stats", "viewers", json!(1)),
        ("igor:resource_warn", "id", json!("igor-001")),
    ] {
        assert_eq!(viewer.hears(event).await[fact], value, "{event}");
    }
}

#[tokio::test]
async fn the_lives_of_processes_have_their_events() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let mut viewer = Viewer::watch(&daemon).await;

    done(&daemon, "igor:kill", json!({ "id": "igor-001" })).await;
    for event in ["igor:dying", "igor:terminated", "doctor:igor_died", "doctor:igor_spawned", "igor:ready"] {
        assert_eq!(viewer.hears(event).await["id"], "igor-001");
    }

    daemon.child("doctor", 0).await.signal(Signal::SIGKILL);
    for event in ["bridge:doctor_crash", "bridge:doctor_start", "doctor:ready", "bridge:doctor_ready"] {
        viewer.hears(event).await;
    }
    daemon.run(json!({ "steps": [idle_step()] })).await;
    viewer.hears("igor:task_end").await;
}
