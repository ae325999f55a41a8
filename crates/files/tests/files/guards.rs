use crate::{text, tree, with};
use serde_json::{Value, json};
use std::{fs, os::unix::fs::symlink};
use tool::{Acted, Effect, ErrorKind::Denied};
use trial::Trial;

fn reads(path: &str) -> Vec<(&'static str, Value)> {
    let mut calls =
        ["fs_read", "fs_list", "fs_hash", "fs_watch", "fs_backup"].map(|tool| (tool, json!({ "path": path }))).to_vec();
    calls.extend(["fs_copy", "fs_zip", "fs_unzip"].map(|tool| (tool, json!({ "from": path, "to": "new" }))));
    calls.push(("fs_search", json!({ "path": path, "pattern": "a" })));
    calls.push(("fs_diff", json!({ "from": "a", "to": path })));
    calls.push(("fs_template", json!({ "template": path, "to": "new", "values": {} })));
    calls
}

fn writes(path: &str) -> Vec<(&'static str, Value)> {
    let onto = |tool| (tool, json!({ "from": "a", "to": path, "overwrite": true }));
    let mut calls = ["fs_copy", "fs_move", "fs_zip", "fs_unzip"].map(onto).to_vec();
    calls.push(("fs_write", json!({ "path": path, "content": "x", "overwrite": true })));
    calls.push(("fs_write", json!({ "path": path, "content": "x", "append": true })));
    calls.push(("fs_mkdir", json!({ "path": path })));
    calls.push(("fs_chmod", json!({ "path": path, "mode": "777" })));
    calls.push(("fs_template", json!({ "template": "a", "to": path, "values": {}, "overwrite": true })));
    calls
}

fn removals(path: &str) -> Vec<(&'static str, Value)> {
    vec![("fs_remove", json!({ "path": path, "recursive": true })), ("fs_move", json!({ "from": path, "to": "new" }))]
}

async fn all_denied(t: &mut Trial, calls: impl IntoIterator<Item = (&str, Value)>) {
    let before = tree(&t.outside(""));
    for (tool, args) in calls {
        assert_eq!(t.fails(Denied, tool, args).await.acted, Acted::No);
    }
    assert_eq!(tree(&t.outside("")), before);
}

#[tokio::test]
async fn every_change_needs_the_grant() {
    let mut t = Trial::new(barrhawk_files::register);
    let acting: Vec<_> =
        t.toolbox.specs().filter(|spec| spec.effect == Effect::Acts).map(|spec| spec.name.clone()).collect();
    assert_eq!((t.toolbox.specs().count(), acting.len()), (19, 11));
    for tool in acting {
        assert!(t.fails(Denied, &tool, json!({})).await.message.contains("fs-write"));
    }
}

#[tokio::test]
async fn no_tool_leaves_the_root_or_opens_an_env_file() {
    let mut t = with(&[("a", "1"), (".env", "A=1"), ("d/.ENV.local", "A=1")]);
    let sibling = t.outside("root-2/x");
    config::write_atomically(&sibling, "a").unwrap();
    symlink(t.outside("root-2"), t.path("out")).unwrap();
    symlink(t.outside("nothing"), t.path("dangling")).unwrap();
    symlink(".env", t.path("notes")).unwrap();
    for path in ["../root-2/x", sibling.to_str().unwrap(), "out/x", "new/../../x", ".env", "d/.ENV.local"] {
        all_denied(
            &mut t,
            [reads(path), writes(path), removals(path), vec![("fs_stat", json!({ "path": path }))]].concat(),
        )
        .await;
    }
    for link in ["out", "dangling", "notes"] {
        all_denied(&mut t, [reads(link), writes(link)].concat()).await;
    }
    all_denied(&mut t, [removals("d"), removals("."), removals(""), removals("d/..")].concat()).await;
    t.ok("fs_remove", json!({ "path": "out/", "recursive": true })).await;
    assert!(sibling.exists() && !t.path("out").is_symlink());
}

#[tokio::test]
async fn nothing_that_runs_programs_is_changed() {
    let guarded = [
        ".git/hooks/pre-commit",
        "sub/.GIT/config",
        ".mcp.json",
        ".claude/settings.json",
        "barrhawk.config.json",
        ".barrhawk/tools/a.js",
    ];
    let mut t = with(&guarded.map(|name| (name, "old")));
    fs::write(t.path("a"), "1").unwrap();
    config::write_atomically(&t.path("hooks/pre-push"), "old").unwrap();
    symlink("hooks", t.path(".husky")).unwrap();
    symlink(".git", t.path("innocent")).unwrap();
    for path in
        guarded.into_iter().chain(["innocent/hooks/pre-commit", "hooks/pre-push", ".barrhawk/files/../tools/a.js"])
    {
        all_denied(&mut t, [writes(path), removals(path)].concat()).await;
    }
    all_denied(&mut t, removals("sub")).await;
    t.ok("fs_write", json!({ "path": ".gitignore", "content": "" })).await;
}

#[tokio::test]
async fn secrets_and_links_in_a_folder_are_not_carried_off() {
    let mut t = with(&[("d/a", "plain"), ("d/sub/.env.local", "hush"), ("d/.git/config", "hush")]);
    config::write_atomically(&t.outside("beside/x"), "hush").unwrap();
    symlink(t.outside("beside"), t.path("d/out")).unwrap();
    symlink("sub/.env.local", t.path("d/notes")).unwrap();
    assert_eq!(t.ok("fs_search", json!({ "pattern": "hush", "ignored": true })).await.data.unwrap()["total"], 0);
    assert!(!t.ok("fs_list", json!({ "depth": 9 })).await.text.contains("out/x"));
    assert!(t.ok("fs_copy", json!({ "from": "d", "to": "copy" })).await.text.contains("d/sub/.env.local"));
    assert!(t.ok("fs_zip", json!({ "from": "d", "to": "d.zip" })).await.text.contains("d/out (link)"));
    t.ok("fs_unzip", json!({ "from": "d.zip", "to": "unpacked" })).await;
    for folder in ["copy", "unpacked"] {
        assert!(
            tree(&t.path(folder)).values().all(|content| content != "hush")
                && text(&t, &format!("{folder}/a")) == "plain"
        );
    }
    t.ok("fs_remove", json!({ "path": "copy", "recursive": true })).await;
    assert!(t.outside("beside/x").exists());
}
