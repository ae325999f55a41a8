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

fn alert(cover: &str) -> String {
    cover.replacen("<div", "<div role=alertdialog", 1)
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
    let escapable = "<dialog id=ask><button onclick=saw('yes')>Join</button></dialog><script>ask.showModal()</script>";
    let stack = cover("Cookies", &["Accept", "Only necessary"]) + &cover("News", &["Subscribe", "×"]);
    for (covers, saw) in [
        (stack.as_str(), &["×", "Only necessary", "bought"][..]),
        ("<iframe class=cover src=/consent></iframe>", &["Decline", "bought"]),
        (in_shadow, &["Close", "bought"]),
        (beside, &["No thanks", "bought"]),
        (escapable, &["bought"]),
        (&cover("Want 10% off?", &["Join", "No thanks"]), &["No thanks", "bought"]),
        (&alert(&cover("May we use cookies?", &["Accept", "Reject"])), &["Reject", "bought"]),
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
        assert_has(bench.call(json!({})).await.refuses("covered"), "left to you");
    }
}

#[tokio::test]
async fn popup_handler_leaves_decisions_errors_and_filled_forms_alone() {
    let bench = bench_with_tool().await;
    let (decision, error, filled) = ("asks for a decision", "may report an error", "holds a field with a value");
    for (covers, why) in [
        (cover("3 expense claims are waiting", &["Reject all", "Close"]), decision),
        (cover("Return of order 17, tracking number 1Z99", &["Decline", "Close"]), decision),
        (cover("Ann orders 12 cookies", &["Approve", "Reject"]), decision),
        (cover("Ticket 42", &["Cancel", "Close"]), decision),
        (cover("Close ticket 42?", &["Back", "Close"]), decision),
        (cover("You have unsaved changes", &["Close"]), decision),
        (alert(&cover("Status 500", &["Close"])), error),
        (cover("<p role=alert>Status 500</p>", &["Close"]), error),
        (cover("Could not save: 500", &["Close"]), error),
        (cover("Sign-in failed. We use cookies, and yours are off.", &["Close"]), error),
        (cover("<iframe srcdoc='Something went wrong'></iframe>", &["Close"]), error),
        (cover("<template shadowrootmode=open>Saving failed <slot></slot></template>", &["Close"]), error),
        (cover("<textarea>draft</textarea>", &["Close"]), filled),
        (cover("<div contenteditable>draft</div>", &["Close"]), filled),
        (cover("<input type=checkbox checked>", &["Close"]), filled),
    ] {
        bench.show(&format!("{SHOP}{covers}"));
        assert_has(bench.call(json!({})).await.refuses("covered"), why);
    }
}

#[tokio::test]
async fn popup_handler_presses_nothing_that_closes_something_else() {
    let bench = bench_with_tool().await;
    for content in [
        "<button title='Take out Lamp' onclick=saw('removed')>×</button>",
        "<ul><li>Lamp <button class=close onclick=saw('removed')>×</button></ul>",
        "<div>Lamp <button onclick=saw('removed')>×</button></div>",
        "<table><tr><td>Ticket 42<td><button onclick=saw('closed')>Close</button></table>",
        "<form onsubmit=saw('closed')>Ticket 42 <button>Close</button></form>",
    ] {
        bench.show(&format!("{SHOP}{}", cover(&format!("Yours {content}"), &[])));
        assert_has(bench.call(json!({})).await.refuses("covered"), "no reject or close button");
    }

    // Escape would close the dialog that the target is in.
    let busy = cover("Saving", &[]);
    bench.show(&format!("<dialog id=d oncancel=saw('lost')>{SHOP}{busy}</dialog><script>d.showModal()</script>"));
    bench.call(json!({})).await.refuses("covered");
}

#[tokio::test]
async fn popup_handler_says_what_it_pressed_on_which_cover() {
    let bench = bench_with_tool().await;
    bench.show(&format!("{SHOP}{}", cover("<h2>Spring sale</h2>All lamps", &["Close"])));
    let outcome = bench.call(json!({})).await;
    outcome.completes(&["Close"]);
    assert_has(&outcome.plan.to_string(), r#"Pressed \"Close\" on \"Spring sale\"."#);
}
