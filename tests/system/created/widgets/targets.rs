//! Targets that are renamed, slow or in a frame.

use super::{Bench, click, fill, step, witnessed};
use crate::support::assert_has;
use serde_json::json;

#[tokio::test]
async fn smart_selector_finds_a_renamed_button_and_no_other() {
    let mut bench = Bench::start().await;
    bench.show(
        "<button onclick=saw('cancel')>Cancel</button><button id=submit-button onclick=saw('sent')>Submit</button>",
    );
    let steps = [click("#submit-btn")];
    bench.provoke(&steps, "not_found", "smart_selector").await;
    bench.recover(&steps).await.completes(&["sent"]);
    bench.call(json!({})).await.completes(&["sent"]);

    bench.show("<button onclick=saw('deleted')>Delete</button>");
    bench.run(&steps).await.refuses("not_found");
}

/// A page on which `#late` runs `script` only after a step's own patience has ended.
fn slow(markup: &str, script: &str) -> String {
    format!("{markup}<script>setTimeout(() => {{ {script} }}, 4000)</script>")
}

#[tokio::test]
async fn wait_helper_waits_for_a_button_to_be_enabled() {
    let mut bench = Bench::start().await;
    let button = "<button id=late disabled onclick=saw('sent')>Send</button>";
    bench.show(button);
    let steps = [click("#late")];
    bench.provoke(&steps, "timeout", "wait_helper").await;
    bench.show(&slow(button, "late.disabled = false"));
    bench.recover(&steps).await.completes(&["sent"]);
}

#[tokio::test]
async fn wait_helper_waits_for_a_text() {
    let mut bench = Bench::start().await;
    let button = "<button id=late onclick=saw(this.innerText)>Working</button>";
    bench.show(button);
    let steps = [step("browser_wait_for", json!({ "text": "Ready" })), click("#late")];
    bench.provoke(&steps, "timeout", "wait_helper").await;
    bench.show(&slow(button, "late.innerText = 'Ready'"));
    bench.recover(&steps).await.completes(&["Ready"]);
}

#[tokio::test]
async fn frame_handler_goes_into_the_one_frame_that_has_the_target() {
    let mut bench = Bench::start().await;
    let form = "<input id=card aria-label=Card><button id=pay onclick=saw(card.value)>Pay</button>";
    bench.site.reply("GET /pay", witnessed(form)).page("/outer", "<iframe src=/pay></iframe>");
    bench.show("<iframe srcdoc=Advert></iframe><iframe src=/outer width=500></iframe>");
    let steps = [fill("#card", "4242"), click("#pay")];
    bench.provoke(&steps, "in_other_frame", "frame_handler").await;
    bench.recover(&[steps[0].clone(), click("iframe[width] >> iframe >> #pay")]).await.completes(&["4242"]);
    // The tool was made for the card, so it leads no other target into a frame.
    bench.run(&steps).await.refuses("in_other_frame");

    bench.show("<iframe id=mine src=/pay></iframe><iframe id=theirs src=/pay></iframe>");
    assert_has(bench.call(json!({ "target": "#pay" })).await.refuses("ambiguous"), "#theirs >> #pay");
}
