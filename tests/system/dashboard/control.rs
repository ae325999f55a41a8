use super::viewer::{done, endless, order};
use crate::{
    processes::rig::{Daemon, Process, Remote, asked, idle_step, shop},
    support::{Project, assert_has},
};
use serde_json::json;

#[tokio::test]
async fn a_pause_holds_new_plans_through_a_restart_of_doctor_until_it_is_lifted() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    done(&daemon, "bridge:pause", json!({})).await;
    done(&daemon, "doctor:restart", json!({})).await;
    daemon.child("doctor", 1).await;

    let held = daemon.submit(json!({ "steps": [idle_step()] })).await;
    let cancelled = done(&daemon, "plan:submit", json!({ "steps": [idle_step()] })).await;
    done(&daemon, "plan:cancel", json!({ "id": cancelled["planId"] })).await;
    daemon.until("doctor", "/plans", |plans| plans[1]["status"] == "cancelled").await;
    assert_eq!(daemon.get("doctor", &held).await["status"], "pending");

    done(&daemon, "bridge:resume", json!({})).await;
    daemon.until("doctor", &held, |plan| plan["status"] == "completed").await;
}

#[tokio::test]
async fn a_running_swarm_is_cancelled() {
    let (project, shop) = (Project::new(), shop().await);
    let daemon = Daemon::start(&project).await;
    Remote::connect(&daemon)
        .await
        .call("swarm_execute", json!({ "tasks": [endless(&shop)], "wait": false }))
        .await
        .ok();
    asked(&shop, "GET /never", 1).await;

    done(&daemon, "swarm:cancel", json!({ "id": daemon.get("doctor", "/plans").await[0]["planId"] })).await;

    daemon.until("doctor", "/plans", |plans| plans[0]["status"] == "cancelled").await;
}

#[tokio::test]
async fn kills_are_no_crashes_and_so_never_exhaust_the_restarts() {
    let project = Project::new();
    project.write("bridge.config.json", r#"{ "restarts": { "max": 1 } }"#);
    let daemon = Daemon::start(&project).await;

    for kills in 1..=3 {
        done(&daemon, "igor:kill", json!({ "id": "igor-001" })).await;
        daemon.child("igor-001", kills).await;
    }
}

#[tokio::test]
async fn a_mistaken_order_says_what_is_wrong() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let plan = daemon.run(json!({ "steps": [idle_step()] })).await;

    for (action, params, said) in [
        ("dance", json!({}), "The actions are igor:kill"),
        ("igor:kill", json!(null), "needs params.id"),
        ("igor:kill", json!({ "id": "doctor" }), "no Igor's id"),
        ("igor:kill", json!({ "id": "igor-009" }), "igor-009 is not running"),
        ("plan:cancel", json!({ "id": "none" }), "There is no plan"),
        ("swarm:cancel", json!({ "id": plan["planId"] }), "is no swarm"),
    ] {
        assert_has(order(&daemon, action, params).await["error"]["message"].as_str().unwrap(), said);
    }
}

#[tokio::test]
async fn a_shutdown_is_answered_and_ends_every_process() {
    let project = Project::new();
    let mut daemon = Daemon::start(&project).await;
    let family = daemon.bridge.family();

    done(&daemon, "bridge:shutdown", json!({})).await;

    assert_eq!(daemon.exit_status().await, Some(0));
    Process::all_end(&family).await;
}
