//! A crawl changes nothing, however eager the page is.

use super::{GRAPH, each, page};
use crate::support::{Project, Reply, Site, assert_has, assert_lacks};

#[tokio::test]
async fn the_server_gets_no_write_and_no_request_to_log_out_or_delete() {
    let (site, project) = (Site::showing(include_str!("pages/eager.html")).await, Project::new());
    site.page("/fine", "<h1>Fine</h1>").reply("GET /bounce", Reply::redirect("/logout"));
    site.reply("GET /worker.js", Reply::new("text/javascript", "fetch('/w/worker', { method: 'POST' })"));

    let said = project.barrhawk(&["map", &site.url("/")]).await.exits(0);

    assert_eq!(Vec::from_iter(site.routes_seen()), ["GET /", "GET /bounce", "GET /fine"]);
    assert_has(&said, "may log out or change data");
    let (graph, buttons) = (project.read(GRAPH), page(&project, "/")["buttons"].clone());
    assert!(each(&buttons, "name").contains(&"Remove all"));
    // The buttons were pressed, and it is the guard that stopped them.
    for stopped in ["PUT /w/fetch", "POST /w/xhr", "POST /w/beacon", "SOCKET /w/socket", "GET /logout", "POST /w/ping"]
    {
        assert_has(&buttons.to_string(), stopped);
    }
    assert_lacks(&graph, "s3cr3t-csrf");
}

#[tokio::test]
async fn a_link_is_avoided_by_its_icon_its_title_or_its_question() {
    let (site, project) = (Site::showing(include_str!("pages/wordless.html")).await, Project::new());
    site.page("/fine", "<h1>Fine</h1>");

    project.barrhawk(&["map", &site.url("/")]).await.exits(0);

    assert_eq!(Vec::from_iter(site.routes_seen()), ["GET /", "GET /delete.png", "GET /fine"]);
}

#[tokio::test]
async fn the_browser_fetches_nothing_ahead() {
    let (site, project) = (Site::start().await, Project::new());
    site.reply("GET /", Reply::html(include_str!("pages/ahead.html")).header("speculation-rules", "\"/rules\""));
    let rules = r#"{ "prefetch": [{ "urls": ["/header/delete"] }] }"#;
    site.reply("GET /rules", Reply::new("application/speculationrules+json", rules));
    site.reply("GET /data", Reply::new("text/plain", "Preloaded").after(300));

    project.barrhawk(&["map", &site.url("/")]).await.exits(0);

    assert_eq!(Vec::from_iter(site.routes_seen()), ["GET /", "GET /data", "GET /rules"]);
    assert_eq!(page(&project, "/")["heading"], "Preloaded");
}

#[tokio::test]
async fn a_crawl_that_cannot_begin_replaces_no_file() {
    let (site, project) = (Site::start().await, Project::new());
    let old = r#"{ "origin": "http://old.test", "pages": [] }"#;
    project.write(GRAPH, old);
    project.write("package.json", "{}");

    assert_has(&project.barrhawk(&["map", &site.url("/")]).await.exits(3), "status 404");
    assert_has(&project.barrhawk(&["map", &site.url("/"), "--out", "package.json"]).await.exits(2), "is no graph");
    assert_has(&project.barrhawk(&["map", "localhost"]).await.exits(2), "not a web address");
    assert_eq!([project.read(GRAPH), project.read("package.json")], [old, "{}"]);
}

#[tokio::test]
async fn a_login_that_does_not_sign_in_gives_no_graph() {
    let (site, project) = (Site::start().await, Project::new());
    site.page(
        "/login",
        "<form method=post><label>Password <input type=password name=p></label><button>Go</button></form>",
    );
    site.reply("POST /login", Reply::html("Wrong")).reply("GET /", Reply::redirect("/login"));
    project.write("login.json", r#"{ "target_url": "/login", "actions": [{ "test_data": { "Password": "nope" } }] }"#);

    let said = project.barrhawk(&["map", &site.url("/"), "--login", "login.json"]).await.exits(1);

    assert_has(&said, "asks for a password");
    assert!(!project.path(GRAPH).exists());
}
