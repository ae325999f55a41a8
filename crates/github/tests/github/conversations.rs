//! Pull requests, reviews, issues and comments.

use crate::hub::{Hub, TOKEN, has, more};
use serde_json::json;
use tool::{Acted, ErrorKind::*};

#[tokio::test]
async fn pull_requests_are_listed_and_read() {
    let mut hub = Hub::start();
    let mut trial = hub.reader();
    let pull = json!({ "number": 7, "title": "Fix", "state": "open", "draft": true, "body": "Why",
        "head": { "ref": "fix", "sha": "abc" }, "base": { "ref": "main" } });
    hub.on("pulls/list", 200, json!([pull]));
    has(&trial.ok("gh_pr_list", json!({ "head": "fix" })).await.text, &["#7 [draft] Fix (fix → main, by ghost)"]);
    assert_eq!(hub.last()["params"]["head"], "acme:fix");

    hub.on("pulls/get", 200, pull);
    let checks = json!([{ "name": "e2e", "status": "completed", "conclusion": "failure" },
        { "name": "lint", "status": "queued" }]);
    hub.script("checks/list-for-ref", json!([{ "json": { "check_runs": checks } }, { "status": 403 }]));
    hub.on(
        "repos/get-combined-status-for-ref",
        200,
        json!({ "statuses": [{ "context": "deploy", "state": "pending" }] }),
    );
    hub.on("pulls/list-reviews", 200, json!([{ "user": { "login": "ann" }, "state": "APPROVED", "body": "Good" }]));
    hub.on(
        "pulls/list-review-comments",
        200,
        json!([{ "user": { "login": "bo" }, "path": "a.rs", "line": 3, "body": "Hm" }]),
    );
    let read = trial.ok("gh_pr_get", json!({ "number": 7 })).await.text;
    has(
        &read,
        &["> Why", "[failure] e2e", "[queued] lint", "[pending] deploy", "ann: approved", "bo on a.rs:3\n  > Hm"],
    );
    assert_eq!(hub.seen()[1]["params"]["ref"], "abc");
    has(&trial.ok("gh_pr_get", json!({ "number": 7 })).await.text, &["Checks: unknown"]);
}

#[tokio::test]
async fn a_pull_request_is_opened_and_reviewed() {
    let mut hub = Hub::start();
    let mut trial = hub.writer();
    hub.on("repos/get", 200, json!({ "default_branch": "trunk" }));
    hub.on("pulls/create", 201, json!({ "number": 8 }));
    let opened = trial.ok("gh_pr_create", json!({ "title": "Heal", "head": "heal", "draft": true })).await;
    assert_eq!(opened.data.unwrap()["number"], 8);
    assert_eq!(hub.last()["body"], json!({ "title": "Heal", "head": "heal", "base": "trunk", "draft": true }));

    hub.on(
        "pulls/create",
        422,
        json!({ "message": "Validation Failed", "errors": [{ "message": "No commits between" }] }),
    );
    let error = trial.fails(Invalid, "gh_pr_create", json!({ "title": "Heal", "head": "heal" })).await;
    has(&error.message, &["422", "No commits between"]);

    hub.on("pulls/create-review", 200, json!({ "state": "CHANGES_REQUESTED" }));
    let comments = json!([{ "path": "a.rs", "line": 3, "body": "Off by one" }]);
    trial
        .ok("gh_pr_review", json!({ "number": 8, "verdict": "request_changes", "body": "No", "comments": comments }))
        .await;
    assert_eq!(hub.last()["body"], json!({ "event": "REQUEST_CHANGES", "body": "No", "comments": comments }));
    trial.fails(Invalid, "gh_pr_review", json!({ "number": 8, "verdict": "comment" })).await;
}

#[tokio::test]
async fn issues_are_listed_searched_and_read() {
    let mut hub = Hub::start();
    let mut trial = hub.reader();
    let issue = json!({ "number": 3, "title": "Broken", "state": "open",
        "labels": ["bug", { "name": "ui" }], "body": "Steps" });
    hub.on("issues/list-for-repo", 200, json!([issue, { "number": 4, "pull_request": {} }]));
    let listed = trial.ok("gh_issue_list", json!({ "labels": ["bug", "ui"] })).await;
    assert_eq!(listed.text, "Issues: 1.\n#3 [open] Broken (by ghost; labels: bug, ui)");
    assert_eq!(hub.last()["params"]["labels"], "bug,ui");

    hub.on("search/issues-and-pull-requests", 200, json!({ "incomplete_results": true, "items": [{ "number": 3 }] }));
    let found = trial.ok("gh_issue_list", json!({ "query": "save\" repo:a/b", "labels": ["to do"] })).await;
    has(&found.text, &["timed out", "#3"]);
    assert_eq!(hub.last()["params"]["q"], r#"repo:acme/shop is:issue state:open label:"to do" "save" "repo:a/b""#);

    hub.on("issues/get", 200, issue);
    hub.script("issues/list-comments", json!([{ "json": [{ "body": "Me\ntoo" }], "headers": more(&hub) }]));
    has(&trial.ok("gh_issue_get", json!({ "number": 3 })).await.text, &["> Steps", "page 2", "  > Me\n  > too"]);
}

#[tokio::test]
async fn issues_are_opened_changed_and_commented_on() {
    let mut hub = Hub::start();
    let mut trial = hub.writer();
    hub.on("issues/create", 201, json!({ "number": 9, "labels": [{ "name": "Bug" }] }));
    trial.ok("gh_issue_create", json!({ "title": "Broken", "labels": ["bug"] })).await;
    assert_eq!(hub.last()["body"], json!({ "title": "Broken", "labels": ["bug"] }));
    let dropped = trial.fails(Denied, "gh_issue_create", json!({ "title": "Broken", "assignees": ["ann"] })).await;
    has(&dropped.message, &["Opened #9", "did not set the assignees"]);
    assert_eq!(dropped.acted, Acted::Yes);

    hub.on("issues/update", 200, json!({ "number": 9, "state": "closed" }));
    has(
        &trial.ok("gh_issue_update", json!({ "number": 9, "state": "closed", "labels": [] })).await.text,
        &["[closed]"],
    );
    assert_eq!(hub.last()["body"], json!({ "state": "closed", "labels": [] }));
    trial.fails(Invalid, "gh_issue_update", json!({ "number": 9 })).await;

    hub.on("issues/create-comment", 201, json!({ "id": 5 }));
    trial.ok("gh_comment", json!({ "number": 9, "body": format!("Sent {TOKEN} twice") })).await;
    let sent = hub.last();
    assert_eq!(sent["params"]["issue_number"], "9");
    assert_eq!(sent["body"]["body"], format!("Sent {} twice", config::MASK));
}
