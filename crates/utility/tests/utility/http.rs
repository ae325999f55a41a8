use crate::{
    at_once, kept, seeded,
    server::{Server, silent_port},
};
use proptest::prelude::*;
use serde_json::json;
use std::fs;
use tool::{
    Acted,
    ErrorKind::{CheckFailed, Denied, Invalid, Unreachable},
};

#[tokio::test]
async fn a_get_keeps_its_answer_and_fails_on_an_unexpected_status() {
    let app = Server::start().await;
    let mut t = app.trial();
    let item = kept(&mut t, "http_get", json!({ "url": "/item?a=1", "params": { "q": "a&b=c#", "n": [1, 2] } })).await;
    assert_eq!(app.last().line, "GET /item?a=1&q=a%26b%3Dc%23&n=1&n=2");
    assert_eq!((&item["status"], &item["body"]["id"]), (&json!(200), &json!(9_007_199_254_740_993u64)));
    assert_eq!(item["headers"]["content-type"], "application/json");
    assert!(t.fails(CheckFailed, "http_get", json!({ "url": "/500" })).await.message.contains("boom"));
    t.ok("http_get", json!({ "url": "/500", "status": 500 })).await;
    t.fails(CheckFailed, "http_get", json!({ "url": "/item", "status": [401, 403] })).await;
    assert!(kept(&mut t, "http_get", json!({ "url": "/big" })).await.get("body").is_none());
    for args in [
        json!({ "url": "file:///a" }),
        json!({ "url": "/", "headers": { "a": "b\r\nc: d" } }),
        json!({ "url": "/", "staus": 1 }),
    ] {
        t.fails(Invalid, "http_get", args).await;
    }
    crate::trial().fails(Invalid, "http_get", json!({ "url": "/item" })).await;
}

#[tokio::test]
async fn each_kind_of_body_arrives() {
    let app = Server::start().await;
    let mut t = app.trial();
    for (key, value, media_type, body) in [
        ("json", json!({ "a": null }), "application/json", r#"{"a":null}"#),
        ("json", json!("[1]"), "application/json", "[1]"),
        ("form", json!({ "a b": "c&d", "e": [1, true] }), "application/x-www-form-urlencoded", "a+b=c%26d&e=1&e=true"),
        ("body", json!("<a/>"), "text/plain; charset=utf-8", "<a/>"),
    ] {
        t.ok("http_request", json!({ "method": "put", "url": "/", key: value })).await;
        let seen = app.last();
        assert_eq!(
            [&seen.line, seen.headers["content-type"].to_str().unwrap(), &seen.body],
            ["PUT /", media_type, body]
        );
    }
    t.ok(
        "http_request",
        json!({ "method": "POST", "url": "/", "body": "<a/>", "headers": { "Content-Type": "text/xml" } }),
    )
    .await;
    assert_eq!(app.last().headers.get_all("content-type").iter().collect::<Vec<_>>(), ["text/xml"]);

    ["a.csv", ".env"].iter().for_each(|name| fs::write(t.path(name), "1,2").unwrap());
    t.ok("http_request", json!({ "method": "POST", "url": "/", "form": { "x\"": "y" }, "files": { "f": "a.csv" } }))
        .await;
    let seen = app.last();
    let boundary =
        seen.headers["content-type"].to_str().unwrap().strip_prefix("multipart/form-data; boundary=").unwrap();
    let expected = "--B\r\nContent-Disposition: form-data; name=\"x%22\"\r\n\r\ny\r\n\
        --B\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.csv\"\r\nContent-Type: text/csv\r\n\r\n1,2\r\n--B--\r\n";
    assert_eq!(seen.body.replace(boundary, "B"), expected);
    for path in [".env", "../a"] {
        t.fails(Denied, "http_request", json!({ "method": "POST", "url": "/", "files": { "f": path } })).await;
    }
    t.fails(Invalid, "http_request", json!({ "method": "POST", "url": "/", "json": {}, "body": "" })).await;
}

#[tokio::test]
async fn a_failure_says_whether_the_app_was_reached() {
    let (app, (_socket, port)) = (Server::start().await, silent_port());
    let mut t = app.trial();
    assert_eq!(
        t.fails(CheckFailed, "http_request", json!({ "method": "POST", "url": "/500" })).await.acted,
        Acted::Yes
    );
    let closed = json!({ "method": "POST", "url": format!("http://127.0.0.1:{port}/") });
    assert_eq!(t.fails(Unreachable, "http_request", closed).await.acted, Acted::No);
}

#[tokio::test]
async fn redirects_are_followed_as_a_browser_does_and_never_to_a_login() {
    let app = Server::start().await;
    let mut t = app.trial();
    for (url, line, body) in [("/302?/next", "GET /next", ""), ("/307?/next", "POST /next", "a")] {
        t.ok("http_request", json!({ "method": "POST", "url": url, "body": "a" })).await;
        assert_eq!([app.last().line, app.last().body], [line, body]);
    }
    assert_eq!(
        kept(&mut t, "http_get", json!({ "url": "/302?/next", "status": 302 })).await["headers"]["location"],
        "/next"
    );
    for tool in ["http_get", "http_download"] {
        t.fails(CheckFailed, tool, json!({ "url": "/302?/login" })).await;
    }
    t.fails(CheckFailed, "http_get", json!({ "url": "/loop" })).await;
    t.fails(Denied, "http_get", json!({ "url": "/302?file:///a" })).await;
}

#[tokio::test]
async fn another_origin_gets_no_credential_and_nothing_unless_it_is_allowed() {
    let (app, other) = (Server::start().await, Server::start().await);
    let (mut t, away) = (app.trial(), format!("/302?{}/", other.url));
    t.ok("http_get", json!({ "url": "/session" })).await;
    t.ok("http_get", json!({ "url": away, "bearerToken": "t", "headers": { "x-key": "k" } })).await;
    assert!(
        ["authorization", "x-key", "cookie"]
            .iter()
            .all(|name| app.last().headers.contains_key(*name) && !other.last().headers.contains_key(*name))
    );
    t.fails(Denied, "http_request", json!({ "method": "POST", "url": away.replace("/302", "/307"), "body": "a" }))
        .await;

    t.settings().flags.allowed_origins = vec![app.url.clone()];
    for url in [away, other.url.clone(), other.url.replace("http:", "")] {
        t.fails(Denied, "http_get", json!({ "url": url })).await;
    }
    t.fails(Denied, "wait_url", json!({ "url": other.url })).await;
    t.fails(Denied, "wait_port", json!({ "host": "127.0.0.1", "port": other.url.rsplit(':').next() })).await;
    assert_eq!(other.count(), 1);
    t.settings().flags.allowed_origins = vec!["127.0.0.1:*".into()];
    t.ok("http_get", json!({ "url": other.url })).await;
}

#[tokio::test]
async fn credentials_are_sent_and_kept_but_never_shown() {
    let app = Server::start().await;
    let mut t = app.trial();
    let mut shown = format!("{:?}", t.ok("http_get", json!({ "url": "/session?token=in-url" })).await);
    shown += &format!("{:?}", t.ok("http_get", json!({ "url": "/headers", "bearerToken": "b3arer-value" })).await);
    assert_eq!(
        [&app.last().headers["authorization"], &app.last().headers["cookie"]],
        ["Bearer b3arer-value", "sid=c00kie-value"]
    );
    shown +=
        &format!("{:?}", t.ok("http_get", json!({ "url": "/headers", "username": "ada", "password": "pw" })).await);
    assert_eq!(app.last().headers["authorization"], "Basic YWRhOnB3");
    shown += &format!("{:?}", t.ok("http_cookies", json!({})).await);
    for secret in ["in-url", "c00kie", "t0ken", "b3arer", "YWRhOnB3", "abc"] {
        assert!(!shown.contains(secret), "{secret} in {shown}");
    }
    assert_eq!(kept(&mut t, "http_get", json!({ "url": "/session" })).await["body"]["access_token"], "t0ken-value");
    assert_eq!(kept(&mut t, "http_cookies", json!({})).await, json!({ "sid": "c00kie-value" }));
    for (tool, args) in [("http_get", json!({ "url": "/logout" })), ("http_cookies", json!({ "clear": true }))] {
        t.ok("http_get", json!({ "url": "/session" })).await;
        t.ok(tool, args).await;
        t.ok("http_get", json!({ "url": "/" })).await;
        assert!(!app.last().headers.contains_key("cookie"));
    }
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn a_cookie_goes_back_only_under_its_path(value in "[a-z0-9=]{0,9}", noise in "[a-z=; -]{0,12}", path in "/(a|a/|ab|a/b)?") {
        at_once(async {
            let app = Server::start().await;
            let mut t = app.trial();
            t.ok("http_request", json!({ "method": "POST", "url": "/cookie", "body": format!("n={value};{noise}; PATH={path}") })).await;
            t.ok("http_get", json!({ "url": "/a/bc" })).await;
            let sent = app.last().headers.get("cookie").map(|cookie| cookie.to_str().unwrap().to_owned());
            assert_eq!(sent, ["/", "/a", "/a/"].contains(&path.as_str()).then(|| format!("n={value}")));
        });
    }
}

#[tokio::test]
async fn graphql_errors_fail_despite_status_200() {
    let app = Server::start().await;
    let mut t = app.trial();
    let reply =
        kept(&mut t, "http_graphql", json!({ "url": "/graphql", "query": "{a}", "variables": { "x": 1 } })).await;
    assert!(reply["body"]["data"]["a"] == 1 && app.last().body.starts_with(r#"{"query":"{a}","variables":{"x":1}"#));
    assert!(
        t.fails(CheckFailed, "http_graphql", json!({ "url": "/graphql", "query": "{broken}" }))
            .await
            .message
            .contains("No such field")
    );
    t.ok("http_graphql", json!({ "url": "/graphql", "query": "{broken}", "expectErrors": true })).await;
    t.fails(CheckFailed, "http_graphql", json!({ "url": "/graphql", "query": "{a}", "expectErrors": true })).await;
    t.fails(CheckFailed, "http_graphql", json!({ "url": "/login", "query": "{a}" })).await;
}

#[tokio::test]
async fn a_download_is_saved_whole_and_an_error_page_is_not() {
    let app = Server::start().await;
    let mut t = app.trial();
    t.fails(CheckFailed, "http_download", json!({ "url": "/500" })).await;
    assert_eq!(fs::read_dir(t.path(".barrhawk/downloads")).unwrap().count(), 0);
    let saved = kept(&mut t, "http_download", json!({ "url": "/big", "filename": "a.txt" })).await;
    assert_eq!(fs::read(t.path(saved["path"].as_str().unwrap())).unwrap().len(), 3 << 20);
    for name in ["../a", ".env"] {
        t.fails(Denied, "http_download", json!({ "url": "/item", "filename": name })).await;
    }
}
