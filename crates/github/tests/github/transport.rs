//! Grants, tokens, rate limits, redirects and failures.

use crate::hub::{Hub, TOKEN, has};
use config::{Grant, Origin};
use serde_json::{Value, json};
use std::time::{Duration, Instant};
use tool::{Acted, Effect, ErrorKind::*};

fn comment() -> Value {
    json!({ "number": 1, "body": "Hello" })
}

#[tokio::test]
async fn a_write_needs_the_grant_and_a_token_goes_only_where_it_is_trusted() {
    let mut hub = Hub::start();
    let mut trial = hub.reader();
    let writes = trial.toolbox.specs().filter(|spec| spec.effect != Effect::Reads);
    let writes: Vec<_> = writes.map(|spec| spec.name.clone()).collect();
    assert_eq!(writes.len(), 9);
    for name in writes {
        has(&trial.fails(Denied, &name, json!({})).await.message, &["github-write"]);
    }
    trial.settings().services.get_mut("GITHUB_API_URL").unwrap().origin = Origin::File;
    has(&trial.fails(Invalid, "gh_repo", json!({})).await.message, &["cloned repo"]);
    trial.settings().services.remove("GITHUB_TOKEN");
    has(&trial.fails(Invalid, "gh_repo", json!({ "token": "ghp_once0123" })).await.message, &["cloned repo"]);
    let mut trial = hub.bare_trial().service("GITHUB_REPOSITORY", "acme/shop").grant(Grant::GithubWrite);
    has(&trial.fails(Denied, "gh_comment", comment()).await.message, &["GITHUB_TOKEN"]);
    trial.fails(Invalid, "gh_repo", json!({ "token": "abc\r\nx-evil: 1" })).await;
    assert!(hub.seen().is_empty());

    hub.on("repos/get", 401, json!({ "message": "Bad credentials ghp_once0123" }));
    assert!(!trial.fails(Denied, "gh_repo", json!({ "token": "ghp_once0123" })).await.message.contains("once0123"));
    assert_eq!(hub.last()["authorization"], "Bearer ghp_once0123");
    trial.fails(Denied, "gh_repo", json!({})).await;
    assert_eq!(hub.last()["authorization"], Value::Null);
}

#[tokio::test]
async fn a_read_waits_out_a_short_rate_limit() {
    let mut hub = Hub::start();
    let mut trial = hub.reader();
    // GitHub's clock is decades from ours.
    let primary = json!({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": "4102444801",
        "date": "Fri, 01 Jan 2100 00:00:00 GMT" });
    let answers =
        json!([{ "status": 403, "headers": primary }, { "status": 429, "headers": { "retry-after": "1" } }, {}]);
    hub.script("repos/list-branches", answers);
    let start = Instant::now();
    trial.ok("gh_branch_list", json!({})).await;
    assert!(start.elapsed() >= Duration::from_secs(2));
    assert_eq!(hub.seen().len(), 3);
}

#[tokio::test]
async fn a_long_rate_limit_fails_at_once_and_holds_back_later_calls() {
    let mut hub = Hub::start();
    let mut trial = hub.writer();
    hub.on("search/issues-and-pull-requests", 403, json!({ "message": "You have exceeded a secondary rate limit." }));
    has(&trial.fails(Unreachable, "gh_issue_list", json!({ "query": "a" })).await.message, &["rate limit"]);
    hub.script("repos/list-branches", json!([{}, { "status": 403, "headers": { "retry-after": "900" } }]));
    trial.ok("gh_branch_list", json!({})).await;
    let limited = trial.fails(Unreachable, "gh_branch_list", json!({})).await;
    assert!((870..=900).contains(&limited.details.unwrap()["retry_after_s"].as_u64().unwrap()));
    assert_eq!(trial.fails(Unreachable, "gh_comment", comment()).await.acted, Acted::No);
    assert_eq!(hub.seen().len(), 3);

    hub.script("repos/list-branches", json!([{}]));
    trial.ok("gh_branch_list", json!({ "token": "ghp_another0123" })).await;
}

#[tokio::test]
async fn a_write_is_never_repeated_and_a_read_is() {
    let mut hub = Hub::start();
    let forbidden = json!({ "status": 403, "headers": { "x-accepted-github-permissions": "issues=write" } });
    let cases = [
        (json!({ "status": 502 }), Unreachable, Acted::Maybe, "may have been made"),
        (json!({ "hang_up": true }), Unreachable, Acted::Maybe, "may have been made"),
        (json!({ "status": 201, "raw": "<html>" }), Unreachable, Acted::Maybe, "/api/v3"),
        (json!({ "status": 429, "headers": { "retry-after": "1" } }), Unreachable, Acted::No, "rate limit"),
        (forbidden, Denied, Acted::No, "issues=write"),
    ];
    for (answer, kind, acted, words) in cases {
        hub.script("issues/create-comment", json!([answer, { "status": 201 }]));
        let error = hub.writer().fails(kind, "gh_comment", comment()).await;
        has(&error.message, &[words]);
        assert_eq!((error.acted, hub.seen().len()), (acted, 1), "{answer}");
    }
    hub.script("repos/list-branches", json!([{ "hang_up": true }, { "status": 502 }, {}, { "status": 503 }]));
    hub.reader().ok("gh_branch_list", json!({})).await;
    hub.reader().fails(Unreachable, "gh_branch_list", json!({})).await;
    assert_eq!(hub.seen().len(), 6);

    let mut trial = hub.writer();
    drop(hub);
    assert_eq!(trial.fails(Unreachable, "gh_comment", comment()).await.acted, Acted::No);
}

#[tokio::test]
async fn a_renamed_repository_is_followed_and_another_origin_is_not() {
    let mut hub = Hub::start();
    let mut trial = hub.writer();
    let to = |status: u16, location: &str| json!({ "status": status, "headers": { "location": location } });
    hub.script("repos/list-branches", json!([to(301, "/repositories/4/branches"), {}, to(302, &hub.storage)]));
    trial.ok("gh_branch_list", json!({})).await;
    assert_eq!(hub.last()["authorization"], format!("Bearer {TOKEN}"));
    trial.fails(Invalid, "gh_branch_list", json!({})).await;
    assert_eq!(hub.seen().len(), 1);

    hub.script("issues/create-comment", json!([to(307, "/repositories/4/issues/1/comments"), { "status": 201 }]));
    trial.ok("gh_comment", comment()).await;
    assert_eq!(hub.last()["body"]["body"], "Hello");

    hub.script("repos/list-branches", json!([{ "raw": " ".repeat(17 << 20) }]));
    has(&trial.fails(Invalid, "gh_branch_list", json!({})).await.message, &["16 MB"]);
}

#[tokio::test]
#[should_panic(expected = "against the OpenAPI description")]
async fn the_server_objects_to_an_answer_that_github_would_not_give() {
    let mut hub = Hub::start();
    hub.on("repos/list-branches", 200, json!([{ "name": 5 }]));
    drop(hub.reader().call("gh_branch_list", json!({})).await);
}

#[tokio::test]
async fn the_server_objects_to_a_request_that_github_would_not_take() {
    let mut hub = Hub::start();
    let inputs: tool::Object = (0..26).map(|number| (format!("input{number}"), "x".into())).collect();
    let args = json!({ "workflow": "ci.yml", "ref": "main", "inputs": inputs });
    has(&hub.writer().fails(Invalid, "gh_workflow_run", args).await.message, &["more than 25 properties"]);
    assert_eq!(hub.faults().as_array().unwrap().len(), 1);
}
