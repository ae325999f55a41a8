//! Plain steps, judged by what the server saw.

mod branches;
mod doubts;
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

/// Runs each intent on its page, side by side. The error has to hold the third text, and with none the plan has to pass.
async fn check(daemon: &Daemon, site: &Site, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (round, cases) in cases.chunks(3).enumerate() {
        let run = async |(index, (page, text, why)): (usize, &(&str, &str, &str))| {
            let path = format!("/case-{round}-{index}");
            site.page(&path, page);
            let plan = daemon.run(json!({ "url": site.url(&path), "intent": text })).await;
            let is_right = match *why {
                "" => plan["status"] == "completed",
                why => plan["status"] == "failed" && plan["error"]["message"].as_str().unwrap().contains(why),
            };
            (!is_right).then(|| format!("{text} on {page}, wanted {why:?}: {} {}", plan["status"], plan["error"]))
        };
        wrong.extend(futures_util::future::join_all(cases.iter().enumerate().map(run)).await.into_iter().flatten());
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

async fn post(daemon: &Daemon, body: Value) -> Response {
    daemon.send("doctor", "POST /plan?wait=true", &[], body).await
}
