//! The repository, branches, files and diffs.

use crate::hub::{Hub, TOKEN, has, more};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{fs, os::unix::fs::symlink, process::Command};
use tool::{Acted, ErrorKind::*};

fn file(path: &str, bytes: &[u8]) -> Value {
    let mut content = STANDARD.encode(bytes);
    content.insert(4, '\n');
    json!({ "type": "file", "path": path, "sha": "old", "size": bytes.len(), "encoding": "base64", "content": content })
}

#[tokio::test]
async fn the_repository_is_the_argument_then_the_variable_then_the_remote() {
    let mut hub = Hub::start();
    let facts = json!({ "full_name": "acme/shop", "default_branch": "trunk", "private": true });
    hub.script("repos/get", json!([{ "json": facts, "headers": { "x-ratelimit-remaining": "4321" } }]));
    let mut trial = hub.bare_trial();
    let root = trial.path("");
    let git =
        |args: &str| assert!(Command::new("git").args(args.split(' ')).current_dir(&root).status().unwrap().success());
    git("init -q");
    git("remote add origin https://me:hunter2-pw@gitlab.test/other/thing.git");
    let error = trial.fails(Invalid, "gh_repo", json!({})).await;
    assert!(error.message.contains("GITHUB_REPOSITORY") && !error.message.contains("hunter2"));

    git("remote add fork git@127.0.0.1:me/fork.git");
    has(&trial.ok("gh_repo", json!({})).await.text, &["acme/shop (private)", "trunk", "4321"]);
    git("remote set-url origin http://127.0.0.1/acme/origin.git");
    trial.ok("gh_repo", json!({})).await;
    let mut trial = trial.service("GITHUB_REPOSITORY", "acme/variable");
    trial.ok("gh_repo", json!({})).await;
    trial.ok("gh_repo", json!({ "repo": "acme/argument" })).await;
    for repo in ["shop", "acme/..", "acme/shop/issues", "acme/shop?x=1"] {
        trial.fails(Invalid, "gh_repo", json!({ "repo": repo })).await;
    }
    let asked: Vec<_> = hub.seen().iter().map(|request| request["params"]["repo"].clone()).collect();
    assert_eq!(asked, ["fork", "origin", "variable", "argument"]);
}

#[tokio::test]
async fn branches_are_listed_by_page_and_created() {
    let mut hub = Hub::start();
    let mut trial = hub.writer();
    let first =
        json!({ "json": [{ "name": "main", "protected": true, "commit": { "sha": "abc" } }], "headers": more(&hub) });
    hub.script("repos/list-branches", json!([first, { "json": [{ "name": "next" }] }]));
    let listed = trial.ok("gh_branch_list", json!({ "limit": 1 })).await;
    assert_eq!(listed.text, "Branches: 1 here. More are on page 2.\nmain at abc (protected)");
    let data = trial.ok("gh_branch_list", json!({ "limit": "1", "page": 2 })).await.data.unwrap();
    assert_eq!((&data["items"][0]["name"], &data["next_page"]), (&json!("next"), &Value::Null));
    assert_eq!(hub.last()["params"], json!({ "owner": "acme", "repo": "shop", "per_page": "1", "page": "2" }));
    trial.fails(Invalid, "gh_branch_list", json!({ "limit": 101 })).await;

    hub.on("repos/get", 200, json!({ "default_branch": "release/1#2" }));
    hub.on("repos/get-commit", 200, json!({ "sha": "abc" }));
    hub.on("git/create-ref", 201, json!({ "object": { "sha": "a".repeat(40) } }));
    trial.ok("gh_branch_create", json!({ "name": "heal/login" })).await;
    let seen = hub.seen();
    assert_eq!(seen[1]["params"]["ref"], "release/1#2");
    assert_eq!(seen[2]["body"], json!({ "ref": "refs/heads/heal/login", "sha": "abc" }));
    assert_eq!(trial.cx.call.acted, Acted::Yes);
}

#[tokio::test]
async fn files_and_folders_are_read() {
    let mut hub = Hub::start();
    let mut trial = hub.reader();
    let path = "docs/a b?#%2e\\é.md";
    hub.on("repos/get-content", 200, file(path, "Grüße\n".as_bytes()));
    let read = trial.ok("gh_file_read", json!({ "path": path, "ref": "a&b=c" })).await;
    assert_eq!(read.data.unwrap()["content"], "Grüße\n");
    assert_eq!(hub.last()["params"], json!({ "owner": "acme", "repo": "shop", "path": path, "ref": "a&b=c" }));

    let entries = json!([{ "type": "dir", "path": "src" }, { "type": "file", "path": "a.txt", "size": 3 }]);
    hub.on("repos/get-content", 200, json!({ "type": "dir", "path": "", "entries": entries }));
    assert_eq!(trial.ok("gh_file_read", json!({})).await.text, "Entries: 2.\nsrc/\na.txt (3 bytes)");

    let large = json!({ "type": "file", "size": 2_000_000, "encoding": "none", "content": "" });
    for (kind, answer) in [(Invalid, large), (Invalid, file("a.png", b"\x89PNG")), (Denied, file(".env", b"A=1234"))] {
        hub.on("repos/get-content", 200, answer);
        trial.fails(kind, "gh_file_read", json!({ "path": "a" })).await;
    }
    hub.seen();
    for (kind, path) in [(Invalid, "../issues"), (Invalid, ".\n./issues"), (Denied, "app/.ENV.local/")] {
        trial.fails(kind, "gh_file_read", json!({ "path": path })).await;
    }
    assert!(hub.seen().is_empty());
}

#[tokio::test]
async fn a_file_is_committed_only_from_the_root_and_without_secrets() {
    let mut hub = Hub::start();
    let mut trial = hub.writer();
    let args = |key: &str, value: &str| json!({ "path": "a/b.png", "branch": "fix", "message": "Add it", key: value });
    hub.script("repos/get-content", json!([{ "status": 404 }, { "json": file("a/b.png", b"old text") }]));
    hub.on("repos/create-or-update-file-contents", 201, json!({ "commit": { "sha": "new" } }));
    fs::write(trial.path("b.png"), b"\x89PNG").unwrap();
    has(&trial.ok("gh_file_write", args("from", "b.png")).await.text, &["Created a/b.png on fix, in commit new"]);
    assert_eq!(hub.last()["body"], json!({ "message": "Add it", "content": "iVBORw==", "branch": "fix" }));
    let text = "url: postgres://ci:made-up@db/app";
    trial.ok("gh_file_write", args("content", text)).await;
    let body = &hub.last()["body"];
    assert_eq!((&body["sha"], &body["content"]), (&json!("old"), &json!(STANDARD.encode(text))));

    hub.on("repos/create-or-update-file-contents", 409, json!({ "message": "a/b.png does not match stale" }));
    let mut stale = args("content", "x");
    stale["sha"] = "stale".into();
    assert_eq!(trial.fails(Invalid, "gh_file_write", stale).await.acted, Acted::No);
    assert_eq!(hub.last()["body"]["sha"], "stale");

    fs::write(trial.outside("private"), "x").unwrap();
    fs::write(trial.path(".env"), "x").unwrap();
    fs::write(trial.path("large"), vec![b'x'; 6 << 20]).unwrap();
    symlink(trial.outside("private"), trial.path("link")).unwrap();
    for from in ["../private", "link", ".env"] {
        trial.fails(Denied, "gh_file_write", args("from", from)).await;
    }
    for content in [format!("token={TOKEN}"), format!("https://me:{TOKEN}@host.test/")] {
        trial.fails(Denied, "gh_file_write", args("content", &content)).await;
    }
    trial.fails(Invalid, "gh_file_write", args("from", "large")).await;
    assert!(hub.seen().is_empty());
}

#[tokio::test]
async fn a_diff_is_of_a_pull_request_or_of_two_refs() {
    let mut hub = Hub::start();
    let mut trial = hub.reader();
    let files = json!([
        { "filename": "src/new.rs", "previous_filename": "src/old.rs", "status": "renamed", "patch": "@@\n+hello" },
        { "filename": ".env", "status": "added", "patch": "+KEY=private" },
        { "filename": "logo.png", "status": "added" },
        { "filename": "huge.txt", "status": "added", "patch": "+line\n".repeat(50_000) },
    ]);
    hub.on("pulls/list-files", 200, files.clone());
    let diff = trial.ok("gh_diff", json!({ "number": 7 })).await;
    has(&diff.text, &["renamed src/old.rs → src/new.rs +1 -1", "+hello", "no patch", "Cut to fit", "Give path"]);
    assert!(diff.text.len() < 16_000 && !format!("{diff:?}").contains("private"));

    hub.on("repos/compare-commits", 200, json!({ "ahead_by": 2, "behind_by": 5, "files": files }));
    let diff = trial.ok("gh_diff", json!({ "base": "main", "head": "me:fix/a", "path": "src/" })).await;
    has(&diff.text, &["me:fix/a is 2 ahead of main and 5 behind", "Changed files: 1."]);
    assert_eq!(hub.last()["params"]["head"], "me:fix/a");
    trial.fails(Invalid, "gh_diff", json!({ "number": 7, "head": "x" })).await;
}
