use crate::{
    podman::{IMAGE, Podman, has},
    registry::{self, PASSWORD},
};
use serde_json::json;
use tool::ErrorKind::*;

#[tokio::test]
async fn a_pull_logs_in_and_a_failed_one_is_an_error() {
    let mut p = Podman::start().await;
    registry::serve().await;
    let image = "127.0.0.1:5000/team/app";
    has(
        &p.fails(Invalid, "docker_run", json!({ "image": image })).await.message,
        "Pulling 127.0.0.1:5000/team/app failed",
    );
    p.ok("docker_pull", json!({ "image": image, "username": "ada", "password": PASSWORD })).await;
    assert_eq!(p.cli(&format!("run --pull=never --network=none {image}")), "from the registry");
    has(
        &p.ok("docker_images", json!({ "name": "team" })).await.text,
        "Images: 1.\n127.0.0.1:5000/team/app:latest: id ",
    );
    // The login was not kept, and the copy that is there does not pass for a pull.
    p.fails(Invalid, "docker_pull", json!({ "image": image })).await;
}

#[tokio::test]
async fn a_build_gets_neither_env_files_nor_ignored_ones_nor_what_links_lead_to() {
    let mut p = Podman::start().await;
    p.write(
        "docker/App",
        &format!("FROM {IMAGE} AS first\nARG WORD\nCOPY . /app\nRUN echo $WORD > /word\nFROM first\nRUN false"),
    );
    p.write("app/.dockerignore", "**/*.log\ncache\n!cache/keep\n");
    for file in ["main.js", ".env", "sub/.env.local", "sub/a.log", "cache/big", "cache/keep"] {
        p.write(&format!("app/{file}"), "text");
    }
    std::fs::write(p.outside("private"), "text").unwrap();
    std::os::unix::fs::symlink(p.outside("private"), p.path("app/link")).unwrap();

    let mut args = json!({ "tag": "localhost/app:1", "context": "app", "dockerfile": "../docker/App", "args": { "WORD": "a&b=c" }, "stage": "first" });
    has(&p.ok("docker_build", args.clone()).await.text, "left out 2");
    let found = p.cli("run --network=none localhost/app:1 grep -rlx text /app");
    let mut found: Vec<_> = found.lines().collect();
    found.sort();
    assert_eq!(found, ["/app/cache/keep", "/app/main.js"]);
    assert_eq!(p.cli("run --network=none localhost/app:1 cat /word"), "a&b=c");

    // The tag exists by now, and the failure still shows.
    args.as_object_mut().unwrap().remove("stage");
    has(&p.fails(Invalid, "docker_build", args).await.message, "RUN false");
    p.fails(Denied, "docker_build", json!({ "tag": "a", "context": ".." })).await;
    p.fails(Denied, "docker_build", json!({ "tag": "a", "dockerfile": "app/link" })).await;
}
