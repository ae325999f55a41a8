//! Workflows, runs and logs.

use crate::hub::{Hub, TOKEN, has, more};
use serde_json::json;
use tool::ErrorKind::*;

const LOGS: &str = "actions/download-job-logs-for-workflow-run";

#[tokio::test]
async fn workflows_are_started_and_their_runs_followed() {
    let mut hub = Hub::start();
    let mut trial = hub.writer();
    let workflow = json!({ "id": 5, "name": "CI", "path": ".github/workflows/ci.yml" });
    hub.on("actions/list-repo-workflows", 200, json!({ "workflows": [workflow] }));
    has(&trial.ok("gh_workflow_list", json!({})).await.text, &["5 [active] CI (.github/workflows/ci.yml)"]);

    hub.on("actions/create-workflow-dispatch", 200, json!({ "workflow_run_id": 30_000_000_001_u64 }));
    let args = json!({ "workflow": ".github/workflows/ci.yml", "ref": "main", "inputs": { "shards": 2, "env": "qa" } });
    assert_eq!(trial.ok("gh_workflow_run", args).await.data.unwrap()["id"], 30_000_000_001_u64);
    let sent = hub.last();
    assert_eq!(sent["params"]["workflow_id"], "ci.yml");
    assert_eq!(sent["body"]["inputs"], json!({ "env": "qa", "shards": "2" }));

    let run =
        json!({ "id": 11, "name": "CI", "status": "completed", "conclusion": "failure", "head_sha": "0123456789" });
    hub.on("actions/list-workflow-runs-for-repo", 200, json!({ "workflow_runs": [{ "id": 12, "status": "queued" }] }));
    hub.on("actions/list-workflow-runs", 200, json!({ "workflow_runs": [run] }));
    has(&trial.ok("gh_run_list", json!({ "commit": "abc" })).await.text, &["12 [queued]"]);
    let listed =
        trial.ok("gh_run_list", json!({ "workflow": "ci.yml", "status": "timed_out", "branch": "main" })).await;
    has(&listed.text, &["11 [failure] CI", "at 0123456,"]);
    assert_eq!(hub.last()["params"]["status"], "timed_out");

    hub.on("actions/get-workflow-run", 200, run);
    let steps = json!([{ "name": "Build", "conclusion": "success" }, { "name": "Test", "conclusion": "failure" }]);
    let job = json!({ "id": 21, "name": "e2e", "conclusion": "failure", "steps": steps });
    hub.on("actions/list-jobs-for-workflow-run", 200, json!({ "jobs": [job] }));
    let read = trial.ok("gh_run_get", json!({ "run": 11 })).await;
    has(&read.text, &["21 [failure] e2e\n  Failed step: Test"]);
    assert_eq!(read.data.unwrap()["conclusion"], "failure");
}

#[tokio::test]
async fn a_log_comes_from_another_origin_which_gets_no_token() {
    let mut hub = Hub::start();
    let mut trial = hub.reader();
    let passed = json!({ "json": { "jobs": [{ "id": 20, "conclusion": "success" }] }, "headers": more(&hub) });
    let failed = json!({ "json": { "jobs": [{ "id": 21, "name": "e2e", "conclusion": "failure" }] } });
    hub.script("actions/list-jobs-for-workflow-run", json!([passed, failed]));
    hub.script(
        LOGS,
        json!([{ "status": 302, "headers": { "location": format!("{}/log?sig=signature", hub.storage) } }]),
    );
    let at = "2026-01-02T03:04:05.1234567Z";
    let noise = format!("{at} {}\n", "noise ".repeat(160)).repeat(100);
    let failure = format!("{at} \x1b[31mexpected 2\x1b[0m with {TOKEN}\r\n{at} ##[error]Exit code 1.\n");
    hub.script("storage", json!([{ "parts": [[noise, 200], [failure, 1], [format!("{at} Cleaning up\n"), 500]] }]));

    let log = trial.ok("gh_run_log", json!({ "run": 11 })).await.text;
    has(
        &log,
        &["Job 21 (e2e): 20502 lines", "\n20001: expected 2 with", "\n20002: ##[error]Exit code 1.", "Cut to fit"],
    );
    assert!(log.len() < 16_000 && !log.contains(TOKEN) && !log.contains("Cleaning"));
    let seen = hub.seen();
    assert_eq!(seen[2]["authorization"], format!("Bearer {TOKEN}"));
    assert_eq!(seen[3], json!({ "id": "storage" }));

    hub.script("storage", json!([{ "parts": [["a\nB\nb\nc\nb", 1]] }, { "status": 403 }]));
    let log = trial.ok("gh_run_log", json!({ "job": 21, "filter": "b", "end": 4 })).await.text;
    assert!(log.ends_with("\n2: B\n3: b"), "{log}");
    assert!(!trial.fails(Unreachable, "gh_run_log", json!({ "job": 21 })).await.message.contains("signature"));
    hub.on(LOGS, 410, json!({ "message": "Gone" }));
    has(&trial.fails(Invalid, "gh_run_log", json!({ "job": 21 })).await.message, &["expired"]);
}

#[tokio::test]
async fn enterprise_server_has_its_own_base_and_description() {
    let mut hub = Hub::enterprise();
    let mut trial = hub.writer().service("GITHUB_API_URL", &format!("{}/", hub.api));
    hub.on("repos/get", 200, json!({ "default_branch": "trunk" }));
    hub.script("actions/create-workflow-dispatch", json!([{ "status": 204 }]));
    has(&trial.ok("gh_workflow_run", json!({ "workflow": "ci.yml" })).await.text, &["accepted"]);
    assert_eq!(hub.last()["body"], json!({ "ref": "trunk", "inputs": {} }));
    hub.on("search/issues-and-pull-requests", 200, json!({}));
    trial.ok("gh_issue_list", json!({ "query": "save" })).await;
}
