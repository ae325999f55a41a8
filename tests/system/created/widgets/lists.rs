use super::{Bench, Outcome, fill, step};
use crate::support::assert_has;
use serde_json::json;

/// Draws only the rows in view, of 300.
const VIRTUAL: &str = "<button id=rooms role=combobox onclick='list.hidden = false; draw()'>Room</button>\
    <div id=list role=listbox hidden onscroll=draw() style='height: 200px; overflow: auto'>\
    <div id=rows style='height: 6000px; position: relative'></div></div><script>\
    function draw() { const top = Math.floor(list.scrollTop / 20); rows.innerHTML = [...Array(11).keys()].map((n) => \
    `<div role=option onclick=pick(innerText) style='position: absolute; top: ${(top + n) * 20}px'>Room ${top + n}</div>`).join('') }\
    function pick(room) { saw(room); rooms.innerText = room; list.hidden = true }</script>";

async fn bench_with_tool() -> Bench {
    let mut bench = Bench::start().await;
    bench.show(&bench.library("lists.jsx", &[]).await);
    bench.provoke(&[fill("label=Searchable", "Pear")], "not_a_select", "dropdown_handler").await;
    bench
}

async fn choose(bench: &Bench, name: &str, values: &[&str]) -> Outcome {
    bench.call(json!({ "target": format!("role=combobox[name={name}]"), "values": values })).await
}

#[tokio::test]
async fn dropdown_handler_works_react_select() {
    let bench = bench_with_tool().await;
    bench.recover(&[fill("label=Searchable", "Pear")]).await.completes(&["searchable Pear"]);
    let fields = [("Name", "Ann"), ("Plain", "plum"), ("Remote", "Pear")]
        .map(|(name, value)| json!({ "target": format!("label={name}"), "value": value }));
    let form = step("browser_fill_form", json!({ "fields": fields }));
    bench.recover(&[form]).await.completes(&["name Ann", "plain Plum", "remote Pear"]);
    choose(&bench, "Many", &["Apple", "Plum", "Pear"]).await.completes(&["many Apple,Plum", "many Apple,Plum,Pear"]);
}

#[tokio::test]
async fn dropdown_handler_works_mui_and_virtual_lists() {
    let bench = bench_with_tool().await;
    let select = step("browser_select_option", json!({ "target": "role=combobox[name=Menu]", "values": ["Pear"] }));
    bench.recover(&[select, fill("label=Suggested", "Pear")]).await.completes(&["menu Pear", "suggested Pear"]);
    choose(&bench, "Ticks", &["Plum", "Pear"]).await.completes(&["ticks ", "ticks Plum", "ticks Plum,Pear"]);

    bench.show(&VIRTUAL.replace("Array(11)", "Array(600)"));
    bench.recover(&[fill("#rooms", "Room 250")]).await.completes(&["Room 250"]);
    bench.show(VIRTUAL);
    bench.recover(&[fill("#rooms", "Room 70")]).await.completes(&["Room 70"]);
}

#[tokio::test]
async fn dropdown_handler_takes_only_the_exact_option_and_reads_it_back() {
    let bench = bench_with_tool().await;
    assert_has(choose(&bench, "Searchable", &["Pea"]).await.refuses("invalid"), r#""Pear", "Apple", "Plum""#);
    assert_has(choose(&bench, "Plain", &["Quince"]).await.refuses("invalid"), "Disabled option");
    assert_has(choose(&bench, "Stubborn", &["Pear"]).await.refuses("invalid"), r#"shows "pear tart""#);

    let deaf = "<input role=combobox aria-label=Deaf readonly onclick='menu.hidden = false'><p role=combobox>Pear</p>\
        <ul id=menu hidden onclick='hidden = true'><li>Pear</ul>";
    bench.show(deaf);
    assert_has(choose(&bench, "Deaf", &["Pear"]).await.refuses("invalid"), r#"shows """#);
}

#[tokio::test]
async fn dropdown_handler_sends_no_form_and_never_clicks_twice() {
    let bench = bench_with_tool().await;
    let args = json!({ "target": "#list", "values": ["Blue"] });
    for button in ["<button id=list>Save</button>", "<button><b id=list>Save</b></button>"] {
        bench.show(&format!("<form onsubmit=\"saw('sent'); return false\">{button}</form>"));
        assert_has(bench.call(args.clone()).await.refuses("invalid"), "would send");
    }
    bench.show("<button id=list onclick=saw('clicked')>Colour</button>");
    let Outcome { plan, saw } = bench.call(args).await;
    assert_eq!(plan["status"], "failed");
    assert_eq!(saw, ["clicked"]);
}

#[tokio::test]
async fn dropdown_handler_takes_neither_its_search_nor_nearby_text_for_a_choice() {
    let bench = bench_with_tool().await;
    let searching = |on_choice: &str| {
        format!(
            "<input id=field role=combobox aria-label=Colour oninput='menu.hidden = false'>\
            <ul id=menu role=listbox hidden onclick='hidden = true; {on_choice}'><li role=option>Blue</ul>"
        )
    };
    bench.show(&searching("saw(field.value = `Blue`)"));
    choose(&bench, "Colour", &["Blue"]).await.completes(&["Blue"]);
    for deaf in [searching(""), searching("").replace("<input", "<input value=Blue")] {
        bench.show(&deaf);
        assert_has(choose(&bench, "Colour", &["Blue"]).await.refuses("invalid"), "only the search text");
    }
    let popular = searching("").replace("oninput", "readonly onclick");
    bench.show(&format!("<div>{popular}<p>Popular:<p>Blue</div>"));
    assert_has(choose(&bench, "Colour", &["Blue"]).await.refuses("invalid"), "stood by the list before");
}

#[tokio::test]
async fn an_exported_dropdown_handler_fills_a_missions_form() {
    let bench = bench_with_tool().await;
    let made = bench.project.read(&format!(".barrhawk/tools/{}.js", bench.tool));
    bench.project.write("barrhawk-tools/lists.js", made.replace(&bench.tool, "lists"));
    bench.daemon.until("frankenstein", "/tools", |tools| tools.to_string().contains(r#""lists""#)).await;
    let mission = json!({
        "intent": "A fruit can be chosen",
        "target_url": bench.site.url("/"),
        "actions": [{ "component_selector": "form", "test_data": { "Searchable": "Plum", "Menu": "Pear" }, "submit": false }],
        "verification_points": { "ui_text": ["Plum"] },
    });
    let plan = bench.daemon.run(json!({ "mission": mission })).await;
    Outcome { plan, saw: bench.site.bodies("POST /saw") }.completes(&["searchable Plum", "menu Pear"]);
}
