use crate::*;
use std::process::Stdio;
use tokio::io::{AsyncBufReadExt, BufReader};
use tool::{Acted, ErrorKind::*};

#[tokio::test]
async fn a_call_is_routed_to_the_one_server_that_has_the_tool() {
    let mut trial = with_mocks(&[("a", ""), ("b", "")]).await;
    trial.ok("mcp_register", everything()).await;

    let sum = trial.ok("mcp_route", json!({ "tool": "get-sum", "args": { "a": 2, "b": 3 } })).await;
    assert_eq!(sum.text, "From everything:\nThe sum of 2 and 3 is 5.");
    assert_has(&trial.fails(Invalid, "mcp_route", json!({ "tool": "get_sum" })).await.message, "\"get-sum\"?");
    assert_has(&trial.fails(Invalid, "mcp_route", json!({ "tool": "write" })).await.message, "a, b all have");
    assert_eq!(received(&trial, "a", "write") + received(&trial, "b", "write"), 0);
}

#[tokio::test]
async fn an_aggregate_fails_if_one_server_does_and_keeps_the_other_answers() {
    let mut trial = with_mocks(&[("a", ""), ("b", ""), ("c", "dies")]).await;
    let both = trial.ok("mcp_aggregate", json!({ "tool": "write", "servers": ["a", "b", "a"] })).await;
    assert_eq!((both.data.unwrap(), received(&trial, "a", "write")), (json!({ "a": "a", "b": "b" }), 1));

    let error = trial.fails(CheckFailed, "mcp_aggregate", json!({ "tool": "read" })).await;
    assert_eq!(*error.details.unwrap(), json!({ "failed": ["c"], "answers": { "a": "a", "b": "b" } }));
}

#[tokio::test]
async fn failover_repeats_only_what_is_safe_to_repeat() {
    let mut trial = with_mocks(&[("dies", "dies"), ("hangs", "hangs"), ("good", "")]).await;
    for (first, kind) in [("dies", Crashed), ("hangs", Timeout)] {
        let call = |tool| json!({ "tool": tool, "servers": [first, "good"], "timeoutMs": 1000 });
        assert_eq!(trial.fails(kind, "mcp_failover", call("write")).await.acted, Acted::Maybe);
        assert_eq!((received(&trial, first, "write"), received(&trial, "good", "write")), (1, 0));
        for tool in ["read", "put"] {
            assert_eq!(trial.ok("mcp_failover", call(tool)).await.data.unwrap(), "good");
        }
    }
    trial.fails(CheckFailed, "mcp_failover", json!({ "tool": "fail", "servers": ["good", "hangs"] })).await;
    assert_eq!(received(&trial, "hangs", "fail"), 0);
    trial.fails(Unreachable, "mcp_failover", json!({ "tool": "read", "servers": ["dies"] })).await;
}

#[tokio::test]
async fn a_hanging_server_leaves_time_for_the_next() {
    let mut trial = with_mocks(&[("hangs", "hangs"), ("good", "")]).await;
    trial.settings().tools.step_timeout_ms = 3000;
    assert_eq!(trial.ok("mcp_failover", json!({ "tool": "read" })).await.data.unwrap(), "good");
}

#[tokio::test]
async fn balanced_calls_take_turns_and_avoid_a_server_that_failed() {
    let mut trial = with_mocks(&[("dies", "dies"), ("a", ""), ("b", "")]).await;
    for _ in 0..6 {
        trial.ok("mcp_load_balance", json!({ "tool": "read" })).await;
    }
    assert_eq!(["dies", "a", "b"].map(|name| received(&trial, name, "read")), [1, 3, 3]);
}

#[tokio::test]
async fn a_server_over_http_gets_its_header_and_a_write_that_never_left_fails_over() {
    let mut command = tokio::process::Command::new("node");
    let mut node = command.arg(format!("{HERE}/http.mjs")).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(node.stdout.take().unwrap()).lines();
    let url = lines.next_line().await.unwrap().unwrap();
    let tool = "toggle-simulated-logging";
    let mut trial = with_tools(json!([{ "name": tool, "inputSchema": { "type": "object" } }])).await;

    let refused = trial.fails(Unreachable, "mcp_register", json!({ "name": "web", "url": url })).await;
    assert_has(&refused.message, "401");
    let headers = json!({ "Authorization": "Bearer tok-4711-abc" });
    trial.ok("mcp_register", json!({ "name": "web", "url": url, "headers": headers })).await;
    let echo = call_joined(&mut trial, "mcp_web_echo", json!({ "message": "tok-4711-abc" })).await.unwrap();
    assert_eq!(echo.text, "Echo: ***");
    trial.fails(Invalid, "mcp_logs", json!({ "server": "web" })).await;

    node.kill().await.unwrap();
    assert_eq!(
        trial.ok("mcp_failover", json!({ "tool": tool, "servers": ["web", "m"] })).await.text.lines().next(),
        Some("From m:")
    );
    assert_has(&trial.fails(CheckFailed, "mcp_health", json!({})).await.message, "1 of 2 servers answer");
}

#[tokio::test]
async fn answers_keep_their_data_and_stay_within_limits() {
    let mut trial = with_mocks(&[("m", "")]).await;
    trial.ok("mcp_start", everything()).await;
    let call = |server, tool, args| json!({ "server": server, "tool": tool, "args": args });

    let weather = call("everything", "get-structured-content", json!({ "location": "Chicago" }));
    assert!(trial.ok("mcp_invoke", weather).await.data.unwrap()["temperature"].is_number());
    assert_eq!(
        trial.ok("mcp_invoke", call("everything", "get-tiny-image", json!({}))).await.image.unwrap().mime,
        "image/png"
    );
    // The header of a PNG that is 30,000 px tall.
    let tall = trial.ok("mcp_invoke", call("m", "image", json!({ "data": "iVBORw0KGgoAAAANSUhEUgAAAAEAAHUw" }))).await;
    assert!(tall.image.is_none() && tall.text.ends_with(".png)"), "{}", tall.text);

    assert!(trial.ok("mcp_invoke", call("m", "big", json!({ "bytes": 100_000 }))).await.text.len() < 16_000);
    let huge = trial.fails(Invalid, "mcp_invoke", call("m", "big", json!({ "bytes": 17 << 20 }))).await;
    assert_has(&huge.message, "larger than 16 MiB");
    let failed = trial.fails(CheckFailed, "mcp_invoke", call("m", "fail", json!({}))).await;
    assert_eq!((failed.acted, received(&trial, "m", "initialize")), (Acted::Yes, 1));
}
