use crate::with;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use std::{fs, os::unix::fs::symlink};
use tool::ErrorKind::{Invalid, Timeout};

#[tokio::test]
async fn a_file_is_read_whole_by_lines_from_its_end_and_as_bytes() {
    let mut t =
        with(&[("a.txt", "one\ntwo\nthree\n"), ("b.json", "\u{feff}{\"id\": 7}"), ("c.bin", "\0\x01"), ("d", "")]);
    assert_eq!(t.ok("fs_read", json!({ "path": "a.txt" })).await.text, "one\ntwo\nthree\n");
    assert_eq!(t.ok("fs_read", json!({ "path": "a.txt", "line": 2, "lines": 1 })).await.text, "two\n");
    assert_eq!(t.ok("fs_read", json!({ "path": "a.txt", "offset": -6 })).await.text, "three\n");
    assert_eq!(t.ok("fs_read", json!({ "path": "b.json" })).await.data.unwrap()["json"]["id"], 7);
    assert_eq!(t.ok("fs_read", json!({ "path": "c.bin", "encoding": "base64" })).await.text, "AAE=");
    assert_eq!(t.ok("fs_read", json!({ "path": "d" })).await.text, "d is empty.");
    for args in [
        json!({ "path": "c.bin" }),
        json!({ "path": "a.txt", "line": 9 }),
        json!({ "path": "none" }),
        json!({ "path": "." }),
    ] {
        t.fails(Invalid, "fs_read", args).await;
    }
}

#[tokio::test]
async fn the_pages_of_a_long_line_add_up_to_it() {
    let whole = format!("x{}", "日本".repeat(4500));
    let (mut t, mut read, mut offset) = (with(&[("a", &whole)]), String::new(), json!(0));
    while !offset.is_null() {
        let page = t.ok("fs_read", json!({ "path": "a", "offset": offset })).await;
        read += page.text.split("\n…").next().unwrap();
        offset = page.data.unwrap()["nextOffset"].clone();
    }
    assert_eq!(read, whole);
}

#[tokio::test]
async fn a_list_is_sorted_filtered_and_paged() {
    let mut t = with(&[("b.txt", "12"), ("a/c.json", ""), ("a/d/e.json", "")]);
    assert_eq!(t.ok("fs_list", json!({})).await.text, "2 items in ./\na/\nb.txt  2");
    assert_eq!(t.ok("fs_list", json!({ "glob": "*.json" })).await.data.unwrap()["total"], 2);
    assert_eq!(t.ok("fs_list", json!({ "glob": "a/*.json" })).await.data.unwrap()["total"], 1);
    (0..250).for_each(|n| fs::write(t.path(&format!("a/d/{n:03}")), "").unwrap());
    assert!(t.ok("fs_list", json!({ "path": "a/d" })).await.text.ends_with("51 more. Go on with after: \"a/d/199\"."));
    let rest = t.ok("fs_list", json!({ "path": "a/d", "after": "a/d/199" })).await.data.unwrap();
    assert_eq!((&rest["total"], &rest["entries"][0]["path"]), (&json!(51), &json!("a/d/200")));
}

#[tokio::test]
async fn stat_and_hash_describe_a_file() {
    let mut t = with(&[("a", "abc")]);
    symlink("a", t.path("l")).unwrap();
    assert_eq!(t.ok("fs_stat", json!({ "path": "a" })).await.data.unwrap()["size"], 3);
    assert_eq!(t.ok("fs_stat", json!({ "path": "l" })).await.data.unwrap()["target"], "a");
    assert_eq!(t.ok("fs_stat", json!({ "path": "b" })).await.data.unwrap()["exists"], false);
    assert!(t.ok("fs_hash", json!({ "path": "a" })).await.text.starts_with("ba7816bf8f01cfea414140de5dae2223b00361a3"));
    let sha1 = t.ok("fs_hash", json!({ "path": "a", "algorithm": "sha1" })).await.text;
    assert_eq!(sha1, "a9993e364706816aba3e25717850c26c9cd0d89d  a");
}

#[tokio::test]
async fn files_and_folders_are_compared() {
    let mut t =
        with(&[("a/x", "1\n2\n"), ("b/x", "1\n3\n"), ("a/y", ""), ("b/z/deep", ""), ("a/s", "s"), ("b/s", "s")]);
    assert_eq!(
        t.ok("fs_diff", json!({ "from": "a/x", "to": "b/x" })).await.text,
        "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\n"
    );
    assert_eq!(t.ok("fs_diff", json!({ "from": "a", "to": "b" })).await.text, "added z\nchanged x\nremoved y");
    assert_eq!(t.ok("fs_diff", json!({ "from": "a/s", "to": "b/s" })).await.data.unwrap()["same"], true);
    t.fails(Invalid, "fs_diff", json!({ "from": "a", "to": "b/s" })).await;
}

#[tokio::test]
async fn a_search_heeds_gitignore_globs_case_and_secrets() {
    let files = [
        (".git/HEAD", "lamp"),
        (".gitignore", "out\n"),
        ("out/a", "lamp"),
        ("a.ts", "x\r\nLamp(1)\r\n"),
        ("b.bin", "\0lamp"),
    ];
    let mut t = with(&files);
    for (args, total) in [
        (json!({ "pattern": "lamp" }), 0),
        (json!({ "pattern": "lamp", "ignored": true }), 1),
        (json!({ "pattern": "lamp", "path": "out" }), 1),
        (json!({ "pattern": "lamp(", "ignoreCase": true, "glob": "*.ts" }), 1),
        (json!({ "pattern": r"\(\d\)$", "regex": true }), 1),
        (json!({ "pattern": r"x\s+L", "regex": true }), 0),
    ] {
        assert_eq!(t.ok("fs_search", args.clone()).await.data.unwrap()["total"], total, "{args}");
    }
    t.fails(Invalid, "fs_search", json!({ "pattern": "(", "regex": true })).await;
    t.cx.secrets.insert("key", "s3cr3t-".repeat(40));
    fs::write(t.path("k"), format!("key={}", "s3cr3t-".repeat(40))).unwrap();
    assert!(t.ok("fs_search", json!({ "pattern": "key=" })).await.text.ends_with("k:1: key=***"));
}

#[tokio::test]
async fn a_search_counts_lines_across_chunks_and_bounds_its_answer() {
    let long = format!("{}needle{}\n{}needle", "x".repeat((1 << 20) - 3), "x".repeat(1 << 20), "hay\n".repeat(300_000));
    let mut t = with(&[("a", &long)]);
    let found = t.ok("fs_search", json!({ "pattern": "needle" })).await.data.unwrap();
    assert_eq!([&found["total"], &found["matches"][0]["line"], &found["matches"][1]["line"]], [2, 1, 300_002]);
    let many = t.ok("fs_search", json!({ "pattern": "hay", "limit": 1000 })).await.text;
    assert!(many.starts_with("300000 lines") && many.len() < 13_000, "{}", many.len());
}

/// The peak memory of this process, in KiB. Only Linux tells.
fn peak_memory() -> Option<u64> {
    fs::read_to_string("/proc/self/status").ok()?.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()
}

#[tokio::test]
#[expect(clippy::print_stdout, reason = "docs/files.md gives these figures")]
async fn a_search_of_50_000_files_stays_small() {
    let (mut t, content) = (with(&[]), format!("{}a needle\n", "some line of source code\n".repeat(40)));
    for folder in 0..100 {
        fs::create_dir(t.path(&folder.to_string())).unwrap();
        fs::write(t.path(&format!("{folder}/0.txt")), &content).unwrap();
        // Hard links are read like any file, and are far quicker to make.
        let name = |file: u32| t.path(&format!("{folder}/{file}.txt"));
        (1..500).for_each(|file| fs::hard_link(name(0), name(file)).unwrap());
    }
    let (before, started) = (peak_memory(), std::time::Instant::now());
    let found = t.ok("fs_search", json!({ "pattern": "needle" })).await.text;
    let (ours, started) = (started.elapsed(), std::time::Instant::now());
    let grep = std::process::Command::new("grep")
        .args(["-rn", "needle", "."])
        .current_dir(t.path(""))
        .stdout(fs::File::create(t.outside("hits")).unwrap())
        .status();
    println!(
        "fs_search {ours:?}, grep -rn {:?}, {} bytes, peak KiB {before:?} to {:?}",
        started.elapsed(),
        found.len(),
        peak_memory()
    );
    assert!(grep.unwrap().success() && fs::read_to_string(t.outside("hits")).unwrap().lines().count() == 50_000);
    assert!(found.starts_with("50000 lines in 50000 of 50000 files.") && found.len() < tool::ANSWER_BYTES);
    assert!(peak_memory().is_none_or(|peak| peak < 100_000));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
    #[test]
    fn a_search_agrees_with_matching_each_line(text in "[ab \n]{0,30}", pattern in prop::sample::select(vec!["a", "^$", "b$", r"a\s*b", "^", "[^a]b"])) {
        let (mut t, regex) = (with(&[("f", &text)]), regex::Regex::new(pattern).unwrap());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let found = runtime.block_on(t.ok("fs_search", json!({ "pattern": pattern, "regex": true }))).data.unwrap();
        let found: Vec<_> = found["matches"].as_array().unwrap().iter().map(|hit| hit["line"].as_u64().unwrap()).collect();
        let expected: Vec<u64> = text.lines().zip(1..).filter(|(line, _)| regex.is_match(line)).map(|(_, n)| n).collect();
        prop_assert_eq!(found, expected);
    }
}

#[tokio::test]
async fn a_watch_sees_changes_between_calls_and_during_one() {
    let mut t = with(&[("d/a", "1"), ("d/b", "1")]);
    t.ok("fs_watch", json!({ "path": "d", "until": "now" })).await;
    fs::write(t.path("d/a"), "22").unwrap();
    fs::rename(t.path("d/b"), t.path("d/c")).unwrap();
    assert_eq!(t.ok("fs_watch", json!({ "path": "d" })).await.text, "changed d/a\nadded d/c\nremoved d/b");
    for args in
        [json!({ "path": "d" }), json!({ "path": "d/a", "until": "gone" }), json!({ "path": "d/a", "text": "3" })]
    {
        let mut args = args;
        args["timeoutMs"] = 20.into();
        t.fails(Timeout, "fs_watch", args).await;
    }
    let log = t.path("log");
    tokio::join!(t.ok("fs_watch", json!({ "path": "log", "text": "ready" })), async {
        fs::write(log, "is ready\n").unwrap()
    });
    t.ok("fs_watch", json!({ "path": "d/b", "until": "gone" })).await;
}
