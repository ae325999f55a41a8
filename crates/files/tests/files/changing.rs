use crate::{text, tree, with};
use serde_json::json;
use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};
use tool::{Acted, ErrorKind::Invalid};
use trial::Trial;

#[tokio::test]
async fn a_write_replaces_only_on_request_and_keeps_the_mode() {
    let mut t = with(&[]);
    t.ok("fs_write", json!({ "path": "d/a", "content": "1" })).await;
    assert_eq!(t.fails(Invalid, "fs_write", json!({ "path": "d/a", "content": "2" })).await.acted, Acted::No);
    t.ok("fs_write", json!({ "path": "d/a", "content": "2", "append": true })).await;
    assert_eq!(text(&t, "d/a"), "12");
    t.ok("fs_chmod", json!({ "path": "d/a", "mode": 770 })).await;
    t.ok("fs_write", json!({ "path": "d/a", "content": "Mw==", "encoding": "base64", "overwrite": true })).await;
    assert_eq!((text(&t, "d/a"), t.path("d/a").metadata().unwrap().permissions().mode() & 0o777), ("3".into(), 0o770));
    for mode in ["4755", "rwx", "7", "888", "+77"] {
        t.fails(Invalid, "fs_chmod", json!({ "path": "d/a", "mode": mode })).await;
    }
    t.fails(Invalid, "fs_write", json!({ "path": "d", "content": "", "overwrite": true })).await;
}

#[tokio::test]
async fn folders_are_made_moved_and_removed() {
    let mut t = with(&[("a", "1"), ("b", "2")]);
    t.ok("fs_mkdir", json!({ "path": "x/y" })).await;
    assert!(t.path("x/y").is_dir());
    symlink("a", t.path("link")).unwrap();
    t.fails(Invalid, "fs_mkdir", json!({ "path": "a" })).await;
    t.fails(Invalid, "fs_move", json!({ "from": "a", "to": "b" })).await;
    t.fails(Invalid, "fs_move", json!({ "from": "link", "to": "a", "overwrite": true })).await;
    t.fails(Invalid, "fs_move", json!({ "from": "x", "to": "x/y/z" })).await;
    t.ok("fs_move", json!({ "from": "a", "to": "x/new/a" })).await;
    assert!(text(&t, "x/new/a") == "1" && !t.path("a").exists());
    t.fails(Invalid, "fs_remove", json!({ "path": "x" })).await;
    t.ok("fs_remove", json!({ "path": "x", "recursive": true })).await;
    assert!(!t.path("x").exists());
    t.fails(Invalid, "fs_remove", json!({ "path": "x" })).await;
    t.ok("fs_remove", json!({ "path": "x", "missingOk": true })).await;
}

#[tokio::test]
async fn a_copy_merges_whole_or_not_at_all() {
    let mut t = with(&[("a/1", "new"), ("a/sub/2", "new"), ("a/3", "new"), ("b/sub/2", "old"), ("b/own", "old")]);
    let before = tree(&t.path(""));
    t.fails(Invalid, "fs_copy", json!({ "from": "a", "to": "b" })).await;
    t.fails(Invalid, "fs_copy", json!({ "from": "a", "to": "a/sub/in" })).await;
    t.fails(Invalid, "fs_copy", json!({ "from": "a/1", "to": "b", "overwrite": true })).await;
    assert_eq!(tree(&t.path("")), before);
    t.ok("fs_copy", json!({ "from": "a", "to": "b", "overwrite": true })).await;
    assert_eq!(["b/1", "b/sub/2", "b/own"].map(|name| text(&t, name)), ["new", "new", "old"]);
    t.ok("fs_copy", json!({ "from": "a", "to": "c/d" })).await;
    assert_eq!(tree(&t.path("c/d")), tree(&t.path("a")));
    t.ok("fs_copy", json!({ "from": "a/1", "to": "one" })).await;
    assert_eq!(text(&t, "one"), "new");
}

#[tokio::test]
async fn a_template_escapes_values_and_fills_them_in_once() {
    let mut t = with(&[("t", r#"{"name": "{{ user.name }}", "n": {{n}}}"#), ("h", "<p>{{n}}</p>")]);
    let values = json!({ "user": { "name": "\"{{n}}\"\n" }, "n": 3 });
    t.ok("fs_template", json!({ "template": "t", "to": "o.json", "values": values })).await;
    assert_eq!(text(&t, "o.json").parse::<serde_json::Value>().unwrap(), json!({ "name": "\"{{n}}\"\n", "n": 3 }));
    t.ok("fs_template", json!({ "template": "h", "to": "o.html", "values": { "n": "<&>" } })).await;
    assert_eq!(text(&t, "o.html"), "<p>&lt;&amp;&gt;</p>");
    t.fails(Invalid, "fs_template", json!({ "template": "t", "to": "p", "values": { "n": 1 } })).await;
    assert!(!t.path("p").exists());
}

#[tokio::test]
async fn a_restore_undoes_everything_but_leaves_secrets() {
    let mut t = with(&[("d/a", "1"), ("d/sub/b", "2"), ("d/c", "3"), ("d/.env", "A=1")]);
    symlink("a", t.path("d/link")).unwrap();
    let before = tree(&t.path("d"));
    t.ok("fs_backup", json!({ "path": "d", "name": "clean" })).await;
    t.fails(Invalid, "fs_backup", json!({ "path": "d", "name": "clean" })).await;
    assert!(!t.path(".barrhawk/backups/clean/content/.env").exists());
    fs::write(t.path("d/a"), "changed").unwrap();
    fs::remove_dir_all(t.path("d/sub")).unwrap();
    fs::remove_file(t.path("d/c")).unwrap();
    ["d/sub", "d/c/now-a-folder", "d/new/x"]
        .iter()
        .for_each(|name| config::write_atomically(&t.path(name), "").unwrap());
    t.ok("fs_restore", json!({ "name": "clean" })).await;
    assert_eq!(tree(&t.path("d")), before);
    assert!(t.fails(Invalid, "fs_restore", json!({ "name": "claen" })).await.message.contains("\"clean\""));

    t.ok("fs_backup", json!({ "path": "d/a", "name": "clean", "overwrite": true })).await;
    fs::remove_file(t.path("d/a")).unwrap();
    t.ok("fs_restore", json!({ "name": "clean" })).await;
    let name = t.ok("fs_backup", json!({ "path": "." })).await.data.unwrap()["name"].clone();
    fs::write(t.path("extra"), "").unwrap();
    t.ok("fs_restore", json!({ "name": name })).await;
    assert!(tree(&t.path("d")) == before && !t.path("extra").exists());
}

#[tokio::test]
async fn a_restore_that_fails_midway_puts_back_what_it_had_moved() {
    let mut t = with(&[("d/a", "1"), ("d/b", "2")]);
    t.ok("fs_backup", json!({ "path": "d", "name": "x" })).await;
    fs::remove_file(t.path("d/b")).unwrap();
    ["d/new", "d/b/.env"].iter().for_each(|name| config::write_atomically(&t.path(name), "kept").unwrap());
    let before = tree(&t.path(""));
    t.fails(Invalid, "fs_restore", json!({ "name": "x" })).await;
    assert_eq!(tree(&t.path("")), before);
}

#[tokio::test]
async fn scratch_files_need_no_grant_and_never_collide() {
    let mut t = Trial::new(barrhawk_files::register);
    let folder = t.ok("fs_temp", json!({})).await.data.unwrap();
    assert!(t.path(folder["path"].as_str().unwrap()).is_dir());
    for content in ["1", "2"] {
        let made = t.ok("fs_temp", json!({ "name": "a.csv", "content": content })).await.data.unwrap();
        let path = made["path"].as_str().unwrap();
        assert!(path.starts_with(".barrhawk/files/") && text(&t, path) == content);
    }
    t.fails(tool::ErrorKind::Denied, "fs_temp", json!({ "name": "../../../a" })).await;
}
