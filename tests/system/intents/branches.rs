use super::{intent, members};
use crate::{
    processes::rig::{Daemon, asked, step},
    support::{Project, Reply, Site, assert_has},
};
use serde_json::{Value, json};

fn statuses(plan: &Value) -> Value {
    plan["branches"].as_array().unwrap().iter().map(|branch| json!([branch["name"], branch["status"]])).collect()
}

fn project() -> Project {
    let project = Project::new().config(json!({ "checkTimeoutMs": 200 }));
    project.env("BARRHAWK_SECRET_ADMIN_PASSWORD", "s3cret-admin").env("BARRHAWK_SECRET_GUEST_PASSWORD", "s3cret-guest")
}

#[tokio::test]
async fn each_user_has_a_session_and_one_that_fails_fails_the_plan() {
    let (project, site) = (project(), members().await);
    let daemon = Daemon::start(&project).await;
    let plan = daemon.run(intent(&site, "as admin and as guest, verify \"Reports\" is visible")).await;
    assert_eq!(
        (&plan["status"], statuses(&plan)),
        (&json!("failed"), json!([["admin", "completed"], ["guest", "failed"]]))
    );
    assert_has(plan["error"]["message"].as_str().unwrap(), "Branch guest");
    assert!(site.seen("POST /login").iter().all(|seen| !seen.headers.contains_key("cookie")));
    assert_eq!(statuses(&daemon.get("doctor", "/branches").await[0]), statuses(&plan));
    let admin = daemon.get("doctor", &format!("/plans/{}", plan["branches"][0]["planId"].as_str().unwrap())).await;
    assert_eq!(admin["steps"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn branches_run_side_by_side_and_are_cancelled_together() {
    let (project, site) = (project(), members().await);
    site.reply("GET /slow", Reply::html("Late").after(25_000));
    let daemon = Daemon::start(&project).await;
    let path = daemon.submit(intent(&site, "log in as admin and as guest, then go to /slow")).await;
    asked(&site, "GET /slow", 2).await;
    let plan = daemon.ask("doctor", &format!("DELETE {path}")).await.is(200);
    assert_eq!(
        (&plan["status"], statuses(&plan)),
        (&json!("cancelled"), json!([["admin", "cancelled"], ["guest", "cancelled"]]))
    );
}

#[tokio::test]
async fn a_missions_variants_are_branches() {
    let (project, site) = (project(), Site::showing("Lamp").await);
    let daemon = Daemon::start(&project).await;
    let mission = json!({
        "target_url": site.url("/"), "actions": [step("verify_ui", json!({ "text": "{{var.item}}" }))],
        "variants": { "desk": { "item": "Desk" }, "lamp": { "item": "Lamp" } },
    });
    assert_eq!(daemon.run(json!({ "mission": mission })).await["status"], "failed");
    let mut shown = statuses(&daemon.get("doctor", "/branches").await[0]);
    shown.as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(shown, json!([["desk", "failed"], ["lamp", "completed"]]));
}

#[tokio::test]
async fn each_branch_keeps_its_own_screenshot() {
    let (project, site) = (project(), members().await);
    let daemon = Daemon::start(&project).await;
    let plan = daemon.run(intent(&site, "log in as admin and as guest, take a screenshot named \"x.png\"")).await;
    assert_eq!(plan["status"], "completed", "{plan}");
    assert_has(&plan["steps"][2]["output"].to_string(), "x-1.png");
    assert_has(&plan["steps"][5]["output"].to_string(), "x-2.png");
}
