use super::{Bench, click, fill, step};
use crate::support::{Reply, assert_has};
use serde_json::{Value, json};

const INPUT: &str = "<input type=file hidden multiple onchange='saw([...files].map((file) => file.name))'>";

fn upload() -> Value {
    step("browser_file_upload", json!({ "paths": ["a.txt"] }))
}

async fn bench_with_tool(markup: &str) -> Bench {
    let mut bench = Bench::start().await;
    bench.project.write("a.txt", "first file");
    bench.project.write("b.txt", "second file");
    bench.show(markup);
    bench.provoke(&[upload()], "no_file_chooser", "file_upload").await;
    bench
}

#[tokio::test]
async fn file_upload_reaches_hidden_inputs_and_buttons() {
    let bench = bench_with_tool(INPUT).await;
    bench.recover(&[upload()]).await.completes(&["a.txt"]);
    let dropped = |target| step("browser_drop", json!({ "target": target, "paths": ["a.txt", "b.txt"] }));
    bench.recover(&[dropped("input")]).await.completes(&["a.txt,b.txt"]);

    bench.show(&format!("<button onclick=nextElementSibling.click()>Attach</button>{INPUT}{INPUT}"));
    bench.recover(&[fill("button", "b.txt")]).await.completes(&["b.txt"]);
    bench.recover(&[dropped("button")]).await.completes(&["a.txt,b.txt"]);
}

#[tokio::test]
async fn file_upload_drops_on_the_dropzone_that_is_meant() {
    let bench = bench_with_tool("").await;
    let library = bench.library("zones.js", &["dropzone/dist/dropzone.css"]).await;
    bench.site.reply("POST /photos", Reply::json(json!({}))).reply("POST /papers", Reply::json(json!({})));
    bench.show(&format!("<div class=dropzone id=photos></div>{library}"));
    bench.recover(&[upload()]).await.completes(&[]);

    bench.show(&format!("<div class=dropzone id=photos></div><div class=dropzone id=papers></div>{library}"));
    bench.call(json!({ "paths": ["a.txt"] })).await.refuses("ambiguous");
    bench.recover(&[fill("#papers", "b.txt")]).await.completes(&[]);
    for (route, contents) in [("POST /photos", "first file"), ("POST /papers", "second file")] {
        let [body] = &bench.site.bodies(route)[..] else { panic!("{route} did not get one upload") };
        assert_has(body, contents);
    }
}

#[tokio::test]
async fn file_upload_does_not_guess_send_a_form_or_trust_a_swallowed_drop() {
    let bench = bench_with_tool("").await;
    let swallows = "<div id=dropzone ondragover='return false' ondrop='return false'>Drop here</div>";
    let sends = "<form onsubmit=saw('sent')><button>Upload</button></form>";
    let buys = "<button onclick=saw('bought')>Add to cart</button>";
    let put_away = format!("<div id=photo>Photo <fieldset hidden>Import {INPUT}</fieldset></div>");
    let answers = |text: &str| {
        swallows.replace("ondrop='", &format!("ondrop='answer.innerHTML = `{text}`; ")) + "<p id=answer></p>"
    };
    for (markup, args, kind) in [
        (INPUT.repeat(2).as_str(), json!({ "paths": ["a.txt"] }), "ambiguous"),
        (sends, json!({ "target": "button", "paths": ["a.txt"] }), "no_file_chooser"),
        (swallows, json!({ "paths": ["a.txt"] }), "invalid"),
        (&answers("a.txt is not allowed"), json!({ "paths": ["a.txt"] }), "invalid"),
        (&answers("<b>a.txt</b> is too large"), json!({ "paths": ["a.txt"] }), "invalid"),
        (&answers("We only take PDFs, unlike a.txt"), json!({ "paths": ["a.txt"] }), "invalid"),
        (buys, json!({ "target": "button", "paths": ["a.txt"] }), "no_file_chooser"),
        (&put_away, json!({ "target": "#photo", "paths": ["a.txt"] }), "no_file_chooser"),
    ] {
        bench.show(markup);
        bench.call(args).await.refuses(kind);
    }
    bench.show(&answers("Uploaded a.txt (10 B)"));
    bench.call(json!({ "paths": ["a.txt"] })).await.completes(&[]);
}

#[tokio::test]
async fn file_upload_does_not_stand_in_for_a_broken_button() {
    let bench = bench_with_tool("").await;
    for button in ["<button id=cv>Upload CV</button>", "<div id=cv>Upload CV</div>"] {
        bench.show(&format!("{button}<label>Photo {INPUT}</label>"));
        assert_has(bench.run(&[click("#cv"), upload()]).await.refuses("no_file_chooser"), "opened no chooser");
    }
}
