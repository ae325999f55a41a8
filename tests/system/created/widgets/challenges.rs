//! The challenges here are local frames that only look like the real ones from outside.

use super::{Bench, click, witnessed};
use crate::{
    created::tool_in,
    support::{Client, Project, Site, assert_has, eventually},
};
use serde_json::json;

const SEND: &str = "<button id=send disabled>Send</button>";
const CHECKBOX: &str = "<iframe src=/recaptcha/api2/anchor?size=normal></iframe>";

async fn bench() -> Bench {
    let bench = Bench::start().await;
    bench.site.reply("GET /recaptcha/api2/anchor", witnessed("<button id=human onclick=saw('touched')>Human</button>"));
    bench
}

#[tokio::test]
async fn captcha_handler_asks_for_a_person_and_touches_nothing() {
    let mut bench = bench().await;
    bench.show(&format!("{SEND}{CHECKBOX}<textarea name=g-recaptcha-response hidden></textarea>"));
    bench.provoke(&[click("#send")], "captcha", "captcha_handler").await;
    assert_has(bench.run(&[click("#send")]).await.refuses("needs_human"), "--headed");
    bench.call(json!({})).await.refuses("needs_human");

    bench.show(SEND);
    bench.call(json!({})).await.completes(&[]);
}

#[tokio::test]
async fn only_a_challenge_that_is_shown_and_unsolved_is_blamed() {
    let covering = "<iframe title='Widget containing a Cloudflare security challenge' src=/turnstile/v0 \
        style='position: fixed; inset: 0'></iframe><a href=/>Home</a>";
    for (markup, target, kind) in [
        (CHECKBOX, "#human", "captcha"),
        (covering, "a", "captcha"),
        (&format!("<div style='position: fixed; inset: 0'>{CHECKBOX}</div><a href=/>Home</a>"), "a", "captcha"),
        (&format!("{CHECKBOX}<div style='position: fixed; inset: 0'>Cookies</div><a href=/>Home</a>"), "a", "covered"),
        (&CHECKBOX.replace("normal", "invisible"), "#send", "timeout"),
        (&format!("<div hidden>{CHECKBOX}</div>"), "#missing", "not_found"),
        (&format!("{CHECKBOX}<input type=hidden name=cf-turnstile-response value=token>"), "#send", "timeout"),
    ] {
        let bench = bench().await;
        bench.show(&format!("{markup}{SEND}"));
        bench.run(&[click(target)]).await.refuses(kind);
    }
}

#[tokio::test]
async fn captcha_handler_waits_for_the_person_at_the_window() {
    let token = "<textarea id=token name=h-captcha-response hidden></textarea>";
    let (project, site) = (Project::new().impatient(), Site::showing(format!("{SEND}{CHECKBOX}{token}")).await);
    let mut command = project.program("xvfb-run");
    command.args(["--auto-servernum", env!("CARGO_BIN_EXE_barrhawk"), "mcp", "--headed"]);
    let mut client = Client::connect(command).await;
    client.open(site.url("/")).await;
    let tool = eventually("the tool to be named", async || {
        let refusal = client.click("#send").await.fails("captcha");
        refusal.contains("auto_captcha_handler_").then(|| tool_in(&refusal))
    })
    .await;

    client.evaluate("setTimeout(() => (token.value = 'solved'), 1000)").await;
    client.call(&tool, json!({})).await.ok();
    assert_eq!(client.evaluate("token.value").await, "solved");
    client.stdin.take();
    client.process.wait().await.unwrap();
}
