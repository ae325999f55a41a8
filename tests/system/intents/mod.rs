//! Plain steps, judged by what the server saw.

mod branches;
mod logins;
mod model;
mod plans;

use crate::{
    processes::rig::{Daemon, Response},
    support::{Reply, Site},
};
use serde_json::{Value, json};

const LOGIN: &str = r#"<form action=/search><input name=q aria-label=Search></form>
    <form method=post action=/login><label>Name <input name=user></label>
    <label>Password <input type=password name=password></label><button>Enter</button></form>"#;

/// Lets in whoever's password is `s3cret-` and their name, and greets them by their cookie.
async fn members() -> Site {
    let site = Site::start().await;
    site.page("/", LOGIN).on("POST /login", |seen| {
        let user = seen.body.trim_start_matches("user=").split('&').next().unwrap();
        match user {
            _ if seen.body.ends_with(&format!("=s3cret-{user}")) => {
                Reply::redirect("/home").header("set-cookie", &format!("user={user}"))
            }
            "plain" => Reply::html("Wrong password. <a href=/>Back</a>"),
            "status" => Reply::html("No.").status(401),
            _ => Reply::html(LOGIN),
        }
    });
    site.on("GET /home", |seen| {
        let cookie = seen.headers["cookie"].to_str().unwrap();
        Reply::html(format!("Welcome. {}", if cookie == "user=admin" { "Reports" } else { "" }))
    });
    site
}

fn intent(site: &Site, text: &str) -> Value {
    json!({ "url": site.url("/"), "intent": text })
}

async fn post(daemon: &Daemon, body: Value) -> Response {
    daemon.send("doctor", "POST /plan?wait=true", &[], body).await
}
