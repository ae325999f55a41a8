use crate::podman::{IMAGE, Podman, has, script};
use config::{Grant, Origin};
use serde_json::json;
use std::os::unix::{fs::symlink, net::UnixListener};
use tool::{Acted, Effect, ErrorKind::*};
use trial::Trial;

/// A session whose engine is a socket that does not exist, in the test's own folder.
fn without_engine() -> Trial {
    let trial = Trial::new(barrhawk_docker::register);
    let host = format!("unix://{}", trial.outside("none.sock").display());
    trial.service("DOCKER_HOST", &host)
}

#[tokio::test]
async fn only_reading_needs_no_grant() {
    let mut trial = without_engine();
    let specs: Vec<_> = trial.toolbox.specs().cloned().collect();
    assert_eq!(specs.len(), 19);
    for spec in specs.iter().filter(|spec| spec.effect != Effect::Reads) {
        has(&trial.fails(Denied, &spec.name, json!({})).await.message, "--allow docker");
    }
    has(&trial.fails(Unreachable, "docker_ps", json!({})).await.message, "none.sock");
}

#[tokio::test]
async fn an_engine_on_tcp_is_used_unless_an_env_file_named_it() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = format!("tcp://{}", listener.local_addr().unwrap());
    let engine = axum::Router::new().route("/containers/json", axum::routing::get(async || "[]"));
    tokio::spawn(axum::serve(listener, engine.fallback(async || "<html>")).into_future());
    let mut trial = Trial::new(barrhawk_docker::register).service("DOCKER_HOST", &host);
    assert_eq!(trial.ok("docker_ps", json!({})).await.text, "Containers: 0.");
    has(&trial.fails(Unreachable, "docker_images", json!({})).await.message, "no Docker engine");
    trial.settings().services.get_mut("DOCKER_HOST").unwrap().origin = Origin::File;
    trial.fails(Denied, "docker_ps", json!({})).await;
}

#[tokio::test]
async fn a_name_is_never_a_path_or_query() {
    let mut trial = without_engine().grant(Grant::Docker);
    for name in ["../images", "a/b", "a?force=1", "..", ""] {
        trial.fails(Invalid, "docker_rm", json!({ "container": name })).await;
    }
    for image in ["a/../b", "a?tag=b", "dir:/tmp", ""] {
        trial.fails(Invalid, "docker_pull", json!({ "image": image })).await;
    }
}

#[tokio::test]
async fn nothing_outside_the_root_and_no_env_file_is_mounted() {
    let mut p = Podman::start().await;
    let (outside, sibling) = (p.outside("other"), p.outside("root-2"));
    [&outside, &sibling].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    symlink(&outside, p.path("link")).unwrap();
    for file in ["app/deep/.env.local", "plain/a", "sockets/a"] {
        p.write(file, "");
    }
    let _socket = UnixListener::bind(p.path("sockets/own.sock")).unwrap();
    p.cli(&format!("volume create --opt=type=none --opt=o=bind --opt=device={} door", outside.display()));

    let paths =
        ["../other", "./link", sibling.to_str().unwrap(), "./app", "./app/deep/.env.local", "./sockets", "door"];
    for source in paths {
        let error =
            p.fails(Denied, "docker_run", script("a", "true", json!({ "volumes": [format!("{source}:/m:ro")] }))).await;
        assert_eq!(error.acted, Acted::No);
    }
    has(
        &p.fails(Denied, "docker_run", script("a", "true", json!({ "volumes": ["./plain:/m"] }))).await.message,
        "fs-write",
    );
    for mount in ["./missing:/m:ro", "./plain:/m:ro,rshared", "./plain:/m,x:ro"] {
        p.fails(Invalid, "docker_run", script("a", "true", json!({ "volumes": [mount] }))).await;
    }
    for network in ["host", "container:a"] {
        p.fails(Denied, "docker_run", script("a", "true", json!({ "network": network }))).await;
    }
    p.fails(Invalid, "docker_run", script("a", "true", json!({ "privileged": true }))).await;
    assert_eq!(p.containers(), "");

    // These are only created, and never run.
    let mounted = format!("--volume={}:/m:ro", outside.display());
    for (index, option) in
        ["--privileged", "--pid=host", "--cap-add=SYS_ADMIN", "--volume=door:/m", &mounted].iter().enumerate()
    {
        p.cli(&format!("create --name=c{index} --network=none {option} {IMAGE} true"));
        p.fails(Denied, "docker_start", json!({ "container": format!("c{index}") })).await;
    }
    p.cli(&format!("run --detach --name=users --network=none {mounted} {IMAGE} sleep 99"));
    p.fails(Denied, "docker_exec", json!({ "container": "users", "command": ["true"] })).await;
}
