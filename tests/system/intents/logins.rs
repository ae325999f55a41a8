use super::{intent, members, post};
use crate::{
    processes::rig::Daemon,
    support::{Project, assert_has, assert_lacks},
};
use serde_json::json;

#[tokio::test]
async fn a_written_password_reaches_the_server_and_nothing_else() {
    let (project, site) = (Project::new(), members().await);
    let daemon = Daemon::start(&project).await;
    let mut body = intent(&site, "log in as bob with password s3cret-bob, then verify \"Welcome\" is visible");
    let plan = daemon.run(body.clone()).await;
    assert_eq!(plan["status"], "completed", "{plan}");
    body["dryRun"] = true.into();
    let route = format!("POST /plans/{}/mission", plan["planId"].as_str().unwrap());
    let saved = daemon.send("doctor", &route, &[], json!({ "path": "in.mission.json" })).await.is(200);
    assert_has(&saved["notes"].to_string(), "BARRHAWK_SECRET_TYPED_BOB_PASSWORD");
    let refusal =
        post(&daemon, intent(&site, "log in as bob with password s3cret-bob somehow")).await.fails(422, "invalid");
    for shown in
        [plan.to_string(), post(&daemon, body).await.text, project.read("in.mission.json"), refusal, daemon.log()]
    {
        assert_lacks(&shown, "s3cret");
    }
    drop(daemon);
    project
        .env("BARRHAWK_SECRET_TYPED_BOB_PASSWORD", "s3cret-bob")
        .barrhawk(&["run", "in.mission.json"])
        .await
        .exits(0);
    assert_eq!(site.bodies("POST /login"), ["user=bob&password=s3cret-bob"; 2]);
}

#[tokio::test]
async fn a_login_that_is_refused_or_has_no_password_goes_no_further() {
    let (project, site) = (Project::new().impatient(), members().await);
    let daemon = Daemon::start(&project).await;
    assert_has(
        &post(&daemon, intent(&site, "log in as al@example.com")).await.fails(400, "invalid"),
        "BARRHAWK_SECRET_AL_EXAMPLE_COM_PASSWORD",
    );
    assert!(site.seen("GET /").is_empty());
    for (user, why) in [("bob", "still asks"), ("plain", "wrong password"), ("status", "401")] {
        let plan = daemon.run(intent(&site, &format!("log in as {user} with password guess-1, go to /next"))).await;
        assert_has(plan["steps"][1]["error"]["message"].as_str().unwrap_or_default(), why);
    }
    assert_eq!((site.seen("POST /login").len(), site.seen("GET /next").len()), (3, 0));
}

#[tokio::test]
async fn a_clients_own_login_is_saved_without_its_password() {
    let (project, site) = (Project::new(), members().await);
    let mut client = project.mcp().await;
    client.open(site.url("/")).await;
    client.call("browser_log_in", json!({ "user": "bob", "password": "s3cret-bob" })).await.ok();
    client.call("verify_ui", json!({ "text": "Welcome" })).await.ok();
    client.call("mission_save", json!({ "path": "in.mission.json" })).await.ok();
    assert_lacks(&project.read("in.mission.json"), "s3cret");
    client.call("mission_run", json!({ "path": "in.mission.json" })).await.ok();
    assert_eq!(site.bodies("POST /login"), ["user=bob&password=s3cret-bob"; 2]);
}
