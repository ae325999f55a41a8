use super::{Bench, click, fill, witnessed};
use crate::support::assert_has;
use serde_json::json;

const SHOP: &str = "<style>.cover { position: fixed; inset: 0; width: 100%; height: 100%; background: white }</style>\
    <input aria-label=Note oninput=saw(value)><button id=buy onclick=saw('bought')>Buy</button>";

/// A cover with these buttons, each of which tells of its click and takes the cover away.
fn cover(text: &str, buttons: &[&str]) -> String {
    let button = |label: &&str| format!("<button onclick='saw(innerText); parentNode.remove()'>{label}</button>");
    format!("<div class=cover>{text} {}</div>", buttons.iter().map(button).collect::<String>())
}

async fn bench_with_tool() -> Bench {
    let mut bench = Bench::start().await;
    bench.show(&format!("{SHOP}{}", cover("News", &["Close"])));
    bench.provoke(&[click("#buy")], "covered", "popup_handler").await;
    bench
}

#[tokio::test]
async fn popup_handler_rejects_a_real_consent_banner_for_any_target() {
    let mut bench = Bench::start().await;
    let banner = bench.library("consent.js", &["vanilla-cookieconsent/dist/cookieconsent.css"]).await;
    bench.show(&format!("{SHOP}{banner}"));
    let shown = super::step("browser_ready", json!({ "target": "text=Accept all" }));
    let steps = [shown.clone(), click("#buy")];
    bench.provoke(&steps, "covered", "popup_handler").await;
    bench.recover(&steps).await.completes(&["consent to necessary", "bought"]);
    bench.recover(&[shown, fill("label=Note", "x")]).await.completes(&["consent to necessary", "x"]);
}

#[tokio::test]
async fn popup_handler_gets_through_stacks_shadows_frames_and_backdrops() {
    let bench = bench_with_tool().await;
    let in_frame = "Cookies <button onclick=saw('yes')>Agree</button>\
        <button onclick='saw(innerText); frameElement.remove()'>Decline</button>";
    bench.site.reply("GET /consent", witnessed(in_frame));
    let in_shadow = "<div class=cover><template shadowrootmode=open>\
        <button aria-label=Close onclick='saw(ariaLabel); this.getRootNode().host.remove()'>×</button></template></div>";
    let beside = "<div id=back class=cover></div><div style='position: fixed; top: 50%'>\
        <button onclick='saw(innerText); back.remove()'>No thanks</button></div>";
    let escapable = "<dialog id=ask><button onclick=saw('yes')>Yes</button></dialog><script>ask.showModal()</script>";
    let stack = cover("Cookies", &["Accept", "Only necessary"]) + &cover("News", &["Subscribe", "×"]);
    for (covers, saw) in [
        (stack.as_str(), &["×", "Only necessary", "bought"][..]),
        ("<iframe class=cover src=/consent></iframe>", &["Decline", "bought"]),
        (in_shadow, &["Close", "bought"]),
        (beside, &["No thanks", "bought"]),
        (escapable, &["bought"]),
    ] {
        bench.show(&format!("{SHOP}{covers}"));
        bench.recover(&[click("#buy")]).await.completes(saw);
    }
}

#[tokio::test]
async fn popup_handler_never_accepts_confirms_or_decides() {
    let bench = bench_with_tool().await;
    let disguised = "<div class=cover><button aria-label=Dismiss onclick=saw('accepted')>Got it</button></div>";
    for covers in [
        &cover("Cookies", &["Accept all", "Accept necessary", "OK"]),
        &cover("Ann asks for leave", &["Yes", "Delete", "Reject", "Close account", "Decline invitation"]),
        disguised,
    ] {
        bench.show(&format!("{SHOP}{covers}"));
        assert_has(bench.call(json!({})).await.refuses("covered"), "Accepting is left to you");
    }
}
