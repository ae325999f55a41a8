use crate::*;
use nix::sys::signal::Signal;
use tool::{Effect, ErrorKind::*};

fn call(server: &str, tool: &str) -> Value {
    json!({ "server": server, "tool": tool })
}

#[tokio::test]
async fn nothing_is_started_or_called_without_the_grant() {
    let mut trial = with_mocks(&[("m", "")]).await;
    trial.settings().grants.clear();
    let acting = trial.toolbox.specs().filter(|spec| spec.effect == Effect::Acts).map(|spec| spec.name.clone());
    for name in acting.collect::<Vec<_>>() {
        assert_has(&trial.fails(Denied, &name, json!({})).await.message, "spawn");
    }
    assert_eq!(call_joined(&mut trial, "mcp_m_read", json!({})).await.unwrap_err().kind, Denied);
    assert_eq!(received(&trial, "m", "read"), 0);
}

#[tokio::test]
async fn a_program_gets_only_its_own_variables_and_every_session_masks_them() {
    let (mut trial, mut entry) = (trial(), mock("m", ""));
    entry["env"] = json!({ "COLOR": "red", "API_KEY": "key-0815-xyz" });
    trial.ok("mcp_start", entry).await;
    let mut other = self::trial();
    other.cx.process = trial.cx.process.clone();

    let seen: tool::Object = serde_json::from_str(&other.ok("mcp_invoke", call("m", "env")).await.text).unwrap();
    let allowed: Vec<_> = config::foreign_environment().map(|(name, _)| name.into_string().unwrap()).collect();
    let extra = seen.into_iter().filter(|(name, _)| !allowed.contains(name) && !name.starts_with("__CF"));
    assert_eq!(extra.collect::<Value>(), json!({ "COLOR": "red", "API_KEY": "***", "BARRHAWK_MCP_DEPTH": "1" }));
}

#[tokio::test]
async fn stopping_ends_a_stubborn_program_and_its_children() {
    let mut trial = trial();
    let pid = pid_of(&trial.ok("mcp_start", mock("m", "stubborn")).await);
    let child = Pid::from_raw(trial.ok("mcp_invoke", call("m", "child")).await.text.parse().unwrap());
    assert_eq!(nix::unistd::getpgid(Some(child)), Ok(pid));
    assert_has(&trial.ok("mcp_instances", json!({})).await.text, &format!("runs as pid {pid}"));
    assert_eq!(barrhawk_registry::joined(&trial.cx.process).specs().count(), 0);

    trial.fails(Invalid, "mcp_unregister", json!({ "server": "m" })).await;
    trial.ok("mcp_stop", json!({ "server": "m" })).await;
    assert!(!is_alive(pid));
    eventually("the child ends", async || !is_alive(child)).await;
    assert_eq!(trial.ok("mcp_instances", json!({})).await.text, "Instances: 0.");
}

#[tokio::test]
async fn a_dead_instance_stays_dead_and_a_registered_server_comes_back() {
    let mut trial = with_mocks(&[("kept", "")]).await;
    trial.ok("mcp_start", mock("tested", "")).await;
    for name in ["kept", "tested"] {
        let error = trial.fails(Crashed, "mcp_invoke", call(name, "die")).await;
        assert_has(&error.message, "exit status: 3");
        assert_has(&error.message, "out of luck");
    }
    assert_eq!(trial.ok("mcp_logs", json!({ "server": "tested" })).await.text, "out of luck");
    trial.fails(Unreachable, "mcp_invoke", call("tested", "read")).await;
    trial.fails(CheckFailed, "mcp_health", json!({})).await;

    trial.ok("mcp_invoke", call("kept", "read")).await;
    trial.ok("mcp_health", json!({})).await;
    assert_has(&trial.ok("mcp_list", json!({})).await.text, "2 calls, 1 unanswered, 1 restarts");
    assert_eq!(received(&trial, "kept", "die"), 1);
}

#[tokio::test]
async fn a_call_that_hangs_is_cancelled_and_a_frozen_server_is_replaced() {
    let mut trial = trial();
    let pid = pid_of(&trial.ok("mcp_register", mock("m", "")).await);
    trial.fails(Timeout, "mcp_invoke", json!({ "server": "m", "tool": "hang", "timeoutMs": 100 })).await;
    eventually("it is cancelled", async || received(&trial, "m", "notifications/cancelled") == 1).await;
    trial.ok("mcp_invoke", call("m", "read")).await;
    assert!(is_alive(pid));

    kill(pid, Signal::SIGSTOP).unwrap();
    trial.fails(CheckFailed, "mcp_health", json!({ "timeoutMs": 100 })).await;
    trial.fails(Timeout, "mcp_invoke", json!({ "server": "m", "tool": "read", "timeoutMs": 100 })).await;
    trial.ok("mcp_invoke", call("m", "read")).await;
    assert!(!is_alive(pid));
}

#[tokio::test]
async fn a_flood_fails_its_own_call_only() {
    let mut trial = with_mocks(&[("loud", ""), ("chatty", "")]).await;
    assert_eq!(trial.ok("mcp_invoke", call("chatty", "chatter")).await.text, "done");
    assert_has(&trial.fails(Crashed, "mcp_invoke", call("loud", "flood")).await.message, "flooding");
    for name in ["loud", "chatty"] {
        trial.ok("mcp_invoke", call(name, "read")).await;
    }
    assert_has(&trial.ok("mcp_logs", json!({ "server": "chatty", "lines": 2 })).await.text, "noise");
}

#[tokio::test]
async fn a_start_that_fails_says_why_and_leaves_nothing() {
    let mut trial = with_mocks(&[("my-db", "")]).await;
    let cases = [
        (Unreachable, json!({ "name": "x", "command": "./missing" }), "cannot be started"),
        (Unreachable, json!({ "name": "x", "command": "sh", "args": ["-c", "echo no key >&2; exit 2"] }), "no key"),
        (Denied, json!({ "name": "x", "command": "node", "cwd": ".." }), "outside the root"),
        (Invalid, json!({ "name": "x", "command": "node", "url": "x" }), "either"),
        (Invalid, json!({ "name": "x", "url": "file:///x" }), "not a web address"),
        (Invalid, json!({ "name": "", "command": "node" }), "A name"),
        (Invalid, mock("My_DB", ""), "already"),
        (Invalid, mock("x", "endless"), "100 pages"),
    ];
    for (kind, args, wanted) in cases {
        assert_has(&trial.fails(kind, "mcp_register", args).await.message, wanted);
    }
    trial.settings().tools.step_timeout_ms = 1000;
    trial.fails(Timeout, "mcp_register", mock("mute", "mute")).await;
    for file in ["x.pid", "mute.pid"] {
        let pid = async || std::fs::read_to_string(trial.path(file)).ok()?.parse().ok().map(Pid::from_raw);
        eventually("it ends", async || pid().await.is_some_and(|pid| !is_alive(pid))).await;
    }
    assert_has(&trial.ok("mcp_list", json!({})).await.text, "servers: 1.");
}

#[tokio::test]
async fn a_server_without_initialize_is_reached_by_discover() {
    let mut trial = with_mocks(&[("m", "modern")]).await;
    assert_has(&trial.ok("mcp_list", json!({})).await.text, "MCP 2026-07-28");
    assert_eq!(trial.ok("mcp_invoke", call("m", "read")).await.text, "m");
}
