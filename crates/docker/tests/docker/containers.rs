use crate::podman::{IMAGE, Podman, fetch, has, script, session};
use config::Grant;
use serde_json::json;
use tool::{ANSWER_BYTES, Acted, ErrorKind::*};

#[tokio::test]
async fn a_service_is_published_on_loopback_stopped_started_and_removed() {
    let mut p = Podman::start().await;
    p.write("site/index.html", "hello");
    let more = json!({ "network": "front", "ports": [80], "volumes": ["./site:/www:ro", "data:/data"], "waitForLog": "ready" });
    let run = p.ok("docker_run", script("web", "httpd -h /www && echo ready && sleep 99", more)).await;
    let port = &run.data.unwrap()["ports"]["80"];
    assert_eq!(fetch(port).await, "hello");
    assert_eq!(p.cli("port web"), format!("80/tcp -> 127.0.0.1:{port}"));

    has(&p.ok("docker_ps", json!({})).await.text, &format!("ports 127.0.0.1:{port} -> 80/tcp; ours"));
    has(&p.ok("docker_networks", json!({ "name": "front" })).await.text, "containers web; ours");
    has(&p.ok("docker_volumes", json!({})).await.text, "data: driver local; containers web; ours");
    p.fails(CheckFailed, "docker_exec", json!({ "container": "web", "command": ["touch", "/www/new"] })).await;

    p.ok("docker_stop", json!({ "container": "web", "graceSeconds": 0 })).await;
    assert_eq!(p.cli("inspect web --format={{.State.Running}}"), "false");
    assert_eq!(p.ok("docker_ps", json!({})).await.text, "Containers: 0.");
    has(&p.ok("docker_ps", json!({ "all": true })).await.text, "state exited");
    p.fails(Invalid, "docker_exec", json!({ "container": "web", "command": ["true"] })).await;
    p.ok("docker_start", json!({ "container": "web" })).await;
    assert_eq!(p.cli("inspect web --format={{.State.Running}}"), "true");
    p.ok("docker_rm", json!({ "container": "web" })).await;
    assert_eq!(p.containers(), "");
    p.fails(Invalid, "docker_rm", json!({ "container": "web" })).await;
}

#[tokio::test]
async fn a_container_that_fails_or_is_never_ready_is_no_success() {
    let mut p = Podman::start().await;
    let failed =
        p.fails(CheckFailed, "docker_run", script("job", "echo boom >&2; exit 3", json!({ "wait": true }))).await;
    assert_eq!((failed.message.as_str(), failed.acted), ("Exit code 3 in job.\nboom", Acted::Yes));
    let crash =
        p.fails(CheckFailed, "docker_run", script("crash", "echo no; exit 4", json!({ "waitForLog": "up" }))).await;
    has(&crash.message, "exited with code 4. Its output:\nno");
    p.fails(Invalid, "docker_run", script("lost", "", json!({ "command": ["no-such-program"] }))).await;
    assert_eq!(p.containers(), "crash job");

    p.ok("docker_run", script("idle", "sleep 99", json!({}))).await;
    p.limit_steps(4000);
    let slow = p.fails(Timeout, "docker_exec", json!({ "container": "idle", "command": ["sleep", "99"] })).await;
    assert_eq!(slow.acted, Acted::Maybe);
}

#[tokio::test]
async fn a_command_gets_its_arguments_as_they_are_and_its_output_is_bounded() {
    let mut p = Podman::start().await;
    p.settings().grants.push(Grant::FsWrite);
    p.write("out/keep", "");
    p.ok("docker_run", script("box", "sleep 99", json!({ "volumes": ["./out:/out"] }))).await;
    let command = json!(["sh", "-c", "echo \"$1 $N\" | tee made; echo oops >&2; exit 2", "-", "$(id); 'é'"]);
    let args =
        json!({ "container": "box", "command": command, "env": { "N": 7 }, "workdir": "/out", "allowFailure": true });
    let data = p.ok("docker_exec", args).await.data.unwrap();
    assert_eq!(
        [&data["stdout"], &data["stderr"], &data["exitCode"]],
        [&json!("$(id); 'é' 7"), &json!("oops"), &json!(2)]
    );
    assert_eq!(std::fs::read_to_string(p.path("out/made")).unwrap(), "$(id); 'é' 7\n");
    assert!(p.call("docker_exec", json!({ "container": "box", "command": ["no-such-program"] })).await.is_err());

    let flood = p.ok("docker_exec", json!({ "container": "box", "command": ["seq", "300000"] })).await.text;
    assert!(flood.len() <= ANSWER_BYTES);
    has(&flood, "\n300000\n… Cut to fit");
    let failing = json!({ "container": "box", "command": ["sh", "-c", "seq 9000; echo the cause; exit 1"] });
    has(&p.fails(CheckFailed, "docker_exec", failing).await.message, "9000\nthe cause");
    let line = json!({ "container": "box", "command": ["sh", "-c", "head -c 5000000 /dev/zero | tr '\\0' x"] });
    assert!(p.ok("docker_exec", line).await.text.len() <= ANSWER_BYTES);
}

#[tokio::test]
async fn logs_give_the_end_or_the_matches() {
    let mut p = Podman::start().await;
    p.ok("docker_run", script("job", "seq 5000", json!({ "wait": true }))).await;
    let end = p.ok("docker_logs", json!({ "container": "job", "tail": 2, "sinceSeconds": 600 })).await;
    assert_eq!(end.data.unwrap()["lines"], json!(["4999", "5000"]));
    has(&end.text, "There are earlier ones");
    let found = p.ok("docker_logs", json!({ "container": "job", "contains": "1234" })).await;
    assert_eq!(found.text, "job (exited), lines: 1.\n1234");

    p.cli(&format!("run --tty --name=terminal --network=none {IMAGE} echo plain"));
    assert_eq!(p.ok("docker_logs", json!({ "container": "terminal" })).await.data.unwrap()["lines"], json!(["plain"]));
}

#[tokio::test]
async fn credentials_are_masked_in_inspect_and_in_logs() {
    let mut p = Podman::start().await;
    let env = "-e DB_PASSWORD=hunter -e STRIPE_KEY=abc123xyz789 -e URL=postgres://app:pw1@db/x -e A=ghp_0123456789 -e MODE=test";
    p.cli(&format!(
        "run --name=app --network=none --label=api.token=tok1 {env} {IMAGE} sh -c env --password pw2 --secret=pw3"
    ));
    let shown = format!("{:?}", p.ok("docker_inspect", json!({ "name": "app" })).await);
    for secret in ["hunter", "abc123xyz789", "pw1", "pw2", "pw3", "tok1", "ghp_0"] {
        assert!(!shown.contains(secret), "{secret} in {shown}");
    }
    has(&shown, "MODE=test");
    has(&session().ok("docker_logs", json!({ "container": "app" })).await.text, "STRIPE_KEY=***");
    assert_eq!(p.ok("docker_inspect", json!({ "name": "app", "field": "State.ExitCode" })).await.text, "0");
    has(&p.fails(Invalid, "docker_inspect", json!({ "name": "app", "field": "Stat" })).await.message, "State");
    assert_eq!(
        p.ok("docker_inspect", json!({ "name": IMAGE, "kind": "image", "field": "Os" })).await.text,
        "\"linux\""
    );
}

#[tokio::test]
async fn clean_up_removes_only_what_was_made_for_this_root() {
    let (mut p, mut other) = (Podman::start().await, session());
    p.write("Dockerfile", &format!("FROM {IMAGE}\nENV A=1"));
    p.ok("docker_build", json!({ "tag": "localhost/built" })).await;
    p.ok("docker_run", script("mine", "sleep 99", json!({ "network": "my-net", "volumes": ["my-data:/d"] }))).await;
    other.ok("docker_run", script("theirs", "true", json!({ "volumes": ["their-data:/d"] }))).await;
    p.cli("create --name=users --network=none localhost/built true");
    p.cli("network create users-net");

    p.fails(Denied, "docker_rm", json!({ "container": "theirs" })).await;
    p.fails(Denied, "docker_rm", json!({ "container": "users" })).await;
    let partly = p.fails(Invalid, "docker_cleanup", json!({ "images": true })).await;
    has(&partly.message, "localhost/built is still there");
    assert_eq!(p.containers(), "theirs users");
    assert_eq!(p.cli("volume ls --quiet"), "their-data");
    assert_eq!(p.cli("network ls --quiet"), "podman\nusers-net");

    p.cli("rm users");
    p.ok("docker_cleanup", json!({ "images": true })).await;
    assert_eq!(p.cli("images --format={{.Repository}}"), "localhost/box");
}
