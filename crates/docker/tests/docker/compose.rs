use crate::podman::{IMAGE, Podman, fetch, has};
use serde_json::json;
use tool::{Acted, ErrorKind::*};

#[tokio::test]
async fn a_stack_comes_up_in_order_follows_its_file_and_goes_down() {
    let mut p = Podman::start().await;
    p.write("compose.yaml", &format!("\u{feff}{}", include_str!("stack.yaml").replace('\n', "\r\n")));
    p.write("web/Dockerfile", &format!("FROM {IMAGE}\nENV BUILT=yes"));
    p.write("web.env", "# A comment\nexport FROM_FILE=two words\n");

    let first = p.ok("compose_up", json!({})).await.data.unwrap();
    assert_eq!(fetch(&first["web"]["ports"]["80"]).await, "seeded");
    has(&p.cli(&format!("port {}", first["web"]["id"].as_str().unwrap())), "127.0.0.1:");
    let listed = p.ok("compose_ps", json!({})).await.data.unwrap();
    let states: Vec<_> = listed.as_array().unwrap().iter().map(|row| [&row["service"], &row["state"]]).collect();
    assert_eq!(json!(states), json!([["db", "running"], ["seed", "exited"], ["web", "running"]]));
    has(&p.ok("compose_logs", json!({})).await.text, "web (running), lines: 1.\nhello two words #1");
    let built = p.ok("compose_exec", json!({ "service": "web", "command": ["sh", "-c", "echo $BUILT"] })).await;
    assert_eq!(built.data.unwrap()["stdout"], "yes");
    has(&p.fails(Invalid, "compose_exec", json!({ "service": "wbe", "command": ["true"] })).await.message, "web");

    let second = p.ok("compose_up", json!({ "variables": { "GREETING": "hi" } })).await.data.unwrap();
    assert_eq!(first["db"]["id"], second["db"]["id"]);
    has(&p.cli(&format!("logs {}", second["web"]["id"].as_str().unwrap())), "hi two words");

    p.write("compose.yaml", "broken: [");
    has(&p.ok("compose_down", json!({ "project": "other" })).await.text, "still up: compose");
    p.ok("compose_down", json!({})).await;
    assert_eq!([p.containers(), p.cli("network ls --quiet")], ["", "podman"]);
    has(&p.cli("volume ls --quiet"), "compose-data-");
    p.ok("compose_down", json!({ "volumes": true })).await;
    assert_eq!(p.cli("volume ls --quiet"), "");
    p.fails(Invalid, "compose_logs", json!({})).await;
}

#[tokio::test]
async fn a_service_whose_dependency_fails_is_not_started() {
    let mut p = Podman::start().await;
    let file = |first: &str, condition: &str| {
        let base = format!("image: '{IMAGE}', network_mode: none");
        format!(
            "services:\n  a: {{{base}, container_name: a, {first}}}\n  \
             b: {{{base}, command: 'true', depends_on: {{a: {{condition: service_{condition}}}}}}}"
        )
    };
    p.write("compose.yaml", &file("command: sh -c 'echo bad schema; exit 1'", "completed_successfully"));
    has(&p.fails(CheckFailed, "compose_up", json!({})).await.message, "a exited with code 1. Its output:\nbad schema");

    p.write("compose.yaml", &file("command: sleep 99, healthcheck: {test: 'false', interval: 1s}", "healthy"));
    p.limit_steps(8000);
    has(&p.fails(Timeout, "compose_up", json!({})).await.message, "a is not healthy");
    assert_eq!(p.containers(), "a");
}

#[tokio::test]
async fn what_is_unsafe_or_unsupported_is_refused_by_name_before_anything_starts() {
    let mut p = Podman::start().await;
    p.write(".env", "A=1");
    std::fs::create_dir(p.outside("other")).unwrap();
    let swelling = format!("x-a: &a {}\nx-b: [{}]", "a".repeat(10_000), "*a,".repeat(1000));
    for (kind, service, top, named) in [
        (Denied, "privileged: true", "", "services.b.privileged"),
        (Denied, "<<: {<<: {cap_add: [ALL]}}", "", "services.b.cap_add"),
        (Denied, "pid: host", "", "services.b.pid"),
        (Denied, "network_mode: '${MODE:-host}'", "", "services.b.network_mode"),
        (Denied, "volumes: ['../other:/m:ro']", "", "outside the root"),
        (Denied, "volumes: [{type: bind, source: ../other, target: /m}]", "", "outside the root"),
        (Denied, "volumes: ['.:/m:ro']", "", ".env may hold secrets"),
        (Denied, "volumes: ['v:/m']", "volumes: {v: {driver_opts: {device: ../other}}}", "volumes.v.driver_opts"),
        (Denied, "networks: [n]", "networks: {n: {driver: macvlan}}", "networks.n.driver"),
        (Denied, "env_file: .env", "", "services.b.env_file"),
        (Denied, "build: ../other", "", "services.b.build"),
        (Invalid, "deploy: {}, extends: a", "", "services.b.deploy, services.b.extends"),
        (Invalid, "tty: true", "include: [more.yaml]", "Not supported: include"),
        (Invalid, "labels: {barrhawk.root: x}", "", "services.b.labels"),
        (Invalid, "user: $PATH", "", "${PATH} has no value"),
        (Invalid, "volumes: ['v:/m']", "", "\"v\" is not declared"),
        (Invalid, "depends_on: [b]", "", "b -> b"),
        (Invalid, "ports: ['80-90']", "", "services.b.ports.0"),
        (Invalid, "ports: !reset []", "", "!reset"),
        (Invalid, "user: a, user: b", "", "user is given twice"),
        (Invalid, "tty: true", &swelling, "over 8 MB"),
        (Invalid, "ports: [", "", "line 3"),
    ] {
        p.write(
            "compose.yaml",
            &format!("services:\n  a: {{image: '{IMAGE}'}}\n  b: {{image: '{IMAGE}', {service}}}\n{top}"),
        );
        let error = p.fails(kind, "compose_up", json!({})).await;
        has(&error.message, named);
        assert_eq!(error.acted, Acted::No);
    }
    p.fails(Denied, "compose_up", json!({ "file": "../compose.yaml" })).await;
    assert_eq!([p.containers(), p.cli("network ls --quiet")], ["", "podman"]);
}
