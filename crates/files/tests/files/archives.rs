use crate::{text, tree, with};
use serde_json::json;
use std::{fs, io::Write, os::unix::fs::symlink};
use tool::ErrorKind::{Denied, Invalid};
use trial::Trial;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

/// Writes `in.zip`: a harmless entry, then `name`.
fn archive(t: &Trial, name: &str, content: Option<&[u8]>) {
    let mut zip = ZipWriter::new(fs::File::create(t.path("in.zip")).unwrap());
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    zip.start_file("fine", options).unwrap();
    match content {
        Some(content) => zip.start_file(name, options).map(|()| zip.write_all(content).unwrap()).unwrap(),
        None => zip.add_symlink(name, "../..", options).unwrap(),
    }
    zip.finish().unwrap();
}

#[tokio::test]
async fn a_folder_survives_packing_and_unpacking() {
    let mut t = with(&[("d/a", "1"), ("d/sub/日本.txt", "2")]);
    fs::create_dir(t.path("d/empty")).unwrap();
    let before = tree(&t.path("d"));
    t.ok("fs_zip", json!({ "from": "d", "to": "d/all.zip" })).await;
    t.fails(Invalid, "fs_zip", json!({ "from": "d", "to": "d/all.zip" })).await;
    t.ok("fs_zip", json!({ "from": "d", "to": "d/all.zip", "overwrite": true })).await;
    t.ok("fs_unzip", json!({ "from": "d/all.zip", "to": "out" })).await;
    assert_eq!(tree(&t.path("out")), before);
    fs::write(t.path("out/a"), "mine").unwrap();
    t.fails(Invalid, "fs_unzip", json!({ "from": "d/all.zip", "to": "out" })).await;
    assert_eq!(text(&t, "out/a"), "mine");
    t.ok("fs_unzip", json!({ "from": "d/all.zip", "to": "out", "overwrite": true })).await;
    assert_eq!(tree(&t.path("out")), before);
}

#[tokio::test]
async fn one_bad_entry_keeps_the_whole_archive_packed() {
    let (mut t, bomb) = (with(&[("out/own", "")]), vec![0; 2 << 20]);
    fs::create_dir(t.outside("beside")).unwrap();
    symlink(t.outside("beside"), t.path("out/link")).unwrap();
    let absolute = t.outside("beside/x").display().to_string();
    let names =
        ["../../x", "../x", "a/../../x", "..\\x", "C:\\x", &absolute, "link/x", "a/.env", ".git/hooks/pre-commit"];
    for (name, content) in
        names.map(|name| (name, Some(&b"x"[..]))).into_iter().chain([("l", None), ("bomb", Some(&bomb[..]))])
    {
        archive(&t, name, content);
        let before = tree(&t.outside(""));
        t.fails(Denied, "fs_unzip", json!({ "from": "in.zip", "to": "out", "overwrite": true, "maxMegabytes": 1 }))
            .await;
        assert_eq!(tree(&t.outside("")), before, "{name}");
    }
}

#[tokio::test]
async fn a_damaged_archive_unpacks_nothing() {
    let mut t = with(&[]);
    archive(&t, "a", Some(&(0..=255).collect::<Vec<u8>>()));
    let whole = fs::read(t.path("in.zip")).unwrap();
    let mut flipped = whole.clone();
    flipped[200] ^= 1;
    for bytes in [&whole[..whole.len() / 2], &flipped, b"no zip"] {
        fs::write(t.path("in.zip"), bytes).unwrap();
        t.fails(Invalid, "fs_unzip", json!({ "from": "in.zip", "to": "out/deep" })).await;
        assert_eq!(tree(&t.path("")).len(), 2);
    }
}
