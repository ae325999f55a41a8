//! `mission_save`: from what a client did to a mission that holds.

use super::shop::{FORM, Shop, name_in};
use crate::support::{Client, Reply, assert_has, assert_lacks};
use serde_json::json;

async fn save(client: &mut Client) -> String {
    client.call("mission_save", json!({ "path": "a.mission.json", "intent": "A user adds an item" })).await.ok()
}

#[tokio::test]
async fn a_wandering_session_becomes_a_short_mission_that_checks_the_real_save() {
    let shop = Shop::open().await;
    shop.sql("CREATE UNIQUE INDEX once ON items (name); CREATE TABLE audit_log (id INTEGER PRIMARY KEY, message TEXT); CREATE TRIGGER logged AFTER INSERT ON items BEGIN INSERT INTO audit_log (message) VALUES (new.name); END");
    let noisy = "save = async (item) => {
        await Promise.all([post('/items/validate', item), post('/search', item), post('/graphql', { query: '{ me }' }), post('/missing', item), fetch('/gone')]);
        await post('/items', item); await post('/items/list', {}); await post('/events', item); show(item.name) }";
    shop.shows(
        &format!(
            "<a href=/help>Help</a>{}",
            FORM.replace(
                "<button>",
                "<label><input type=checkbox name=sale class=css-1x9z> On sale</label><button class=css-8f2k>"
            )
        ),
        noisy,
    );
    shop.site.page("/help", "Help");
    for route in ["/items/validate", "/search", "/graphql", "/items/list", "/events"] {
        shop.site.reply(&format!("POST {route}"), Reply::json(json!({})));
    }
    let mut client = shop.project.mcp().await;
    client.open(shop.site.url("/help")).await;
    client.open(shop.site.url("/")).await;
    client.click("text=Help").await.ok();
    let page = client.call("browser_navigate_back", json!({})).await.ok();
    client.click("#no-such-button").await.fails("not_found");
    client.evaluate("document.title").await;
    client.call("browser_take_screenshot", json!({})).await.ok();
    let [name, sale, button] = ["textbox \"Name\"", "checkbox", "button"].map(|text| Client::ref_in(&page, text));
    client.click(&name).await.ok();
    for text in ["Lmap", "Brass lamp"] {
        client.call("browser_type", json!({ "target": name, "text": text })).await.ok();
    }
    client.click(&sale).await.ok();
    client.click(&button).await.ok();
    client.open(shop.site.url("/help")).await;
    assert_has(&save(&mut client).await, "became \"Brass lamp {{unique}}\"");

    let value = "Brass lamp {{unique}}";
    let expected = json!({
        "intent": "A user adds an item",
        "target_url": shop.site.url("/"),
        "actions": [
            { "component_selector": "#f", "test_data": { "Name": value, "On sale": true }, "submit": "Save" },
            { "tool": "verify_api", "args": { "endpoint": "POST /items", "status": 201, "request": { "name": value } } },
        ],
        "verification_points": { "db_table": "items", "expected_values": { "name": value }, "ui_text": [value] },
    });
    assert_eq!(shop.project.json("a.mission.json"), expected);
    shop.run_again(&[]).await.exits(0);
    assert_has(&client.call("mission_run", json!({ "path": "a.mission.json" })).await.ok(), "✓ Database");
    shop.site.reply("POST /items", Reply::json(json!({})).status(201));
    assert_has(
        &client.call("mission_run", json!({ "path": "a.mission.json" })).await.fails("check_failed"),
        "✗ Database",
    );
}

#[tokio::test]
async fn a_refused_attempt_is_dropped_and_a_password_becomes_a_secret_that_only_this_client_knows() {
    let shop = Shop::open().await;
    let form = "<form method=post action=/items><label>Name <input name=name></label><label>Password <input type=password name=pw></label><button>Save</button></form>";
    let store = shop.store();
    shop.site.page("/items", form).page("/items/12", "<h1>Saved</h1>").on("POST /items", move |request| {
        if name_in(request) == "x" {
            return Reply::html(format!("Too short{form}"));
        }
        store(request);
        Reply::redirect("/items/12")
    });
    let mut client = shop.project.mcp().await;
    client.open(shop.site.url("/items")).await;
    for name in ["x", "Lamp"] {
        client.fill(&[("label=Name", name), ("label=Password", "opensesame")]).await.ok();
        client.click("button").await.ok();
    }
    let said = save(&mut client).await;
    assert_has(&said, "Set BARRHAWK_SECRET_PASSWORD");
    assert_lacks(&(said + &shop.project.read("a.mission.json")), "opensesame");
    let actions = shop.project.json("a.mission.json")["actions"].clone();
    assert_eq!(actions[0]["test_data"], json!({ "Name": "Lamp", "Password": "{{secret.PASSWORD}}" }), "{actions}");
    assert_eq!(
        json!([actions[1]["args"]["status"], actions[1]["args"]["redirect"], actions[2]]),
        json!([302, "/items/*", null])
    );

    client.call("mission_run", json!({ "path": "a.mission.json" })).await.ok();
    assert_eq!(shop.site.bodies("POST /items")[2..], ["name=Lamp&pw=opensesame"]);
    assert_has(&shop.run_again(&[]).await.exits(2), "BARRHAWK_SECRET_PASSWORD");
}

#[tokio::test]
async fn a_rows_button_is_saved_by_its_row_and_db_diff_shows_what_changed() {
    let shop = Shop::open().await;
    let row = "const now = save; save = (item) => now(item).then(() => list.lastChild.insertAdjacentHTML('beforeend', ' <button onclick=\"show(`Pinned`)\">Pin</button>'))";
    shop.shows(&FORM.replace("<ul id=list>", "<ul id=list><li>Old desk <button>Pin</button>"), row);
    let mut client = shop.project.mcp().await;
    client.open(shop.site.url("/")).await;
    let added =
        client.call("browser_type", json!({ "target": "label=Name", "text": "New lamp", "submit": true })).await.ok();
    client.click(&Client::ref_in(&added, "button \"Pin\"")).await.ok();
    assert_has(&client.call("db_diff", json!({})).await.ok(), "New lamp");
    client.call("browser_close", json!({})).await.ok();
    save(&mut client).await;
    assert_has(&shop.project.read("a.mission.json"), r#"li:has-text(\"New lamp\") >> role=button[name=\"Pin\"]"#);
    shop.run_again(&[]).await.exits(0);
    assert_eq!(shop.legs(), [Some(true); 3]);
}

#[tokio::test]
async fn it_says_what_it_could_not_check_and_writes_nothing_but_missions() {
    let shop = Shop::open().await.env("DATABASE_URL", "");
    let mut client = shop.project.mcp().await;
    let saving = |path: &str| json!({ "path": path });
    assert_has(&client.call("mission_save", saving("a.json")).await.fails("invalid"), "nothing to save");
    client.open(shop.site.url("/")).await;
    assert_has(&client.call("mission_save", saving("a.json")).await.fails("invalid"), "checks nothing");

    client.fill(&[("label=Name", "Lamp")]).await.ok();
    client.click("button").await.ok();
    shop.project.write("data.json", "{}");
    shop.project.write("old.mission.json", shop.adding("Mine").to_string());
    for path in ["data.json", "package.json", "../a.mission.json", ".mcp.json", "a.js"] {
        client.call("mission_save", saving(path)).await.fails("denied");
    }
    assert_has(&client.call("mission_save", saving("old.mission.json")).await.fails("invalid"), "overwrite");
    let said = client.call("mission_save", saving("tests/add.json")).await.ok();
    assert_has(&said, "Not checked: the database, because DATABASE_URL is not set.");
    assert_has(&said, "A folder run would miss this file");
    shop.project.barrhawk(&["run", "tests/add.json"]).await.exits(0);
}

/// A client on the shop's first page.
async fn visit(shop: &Shop) -> Client {
    let mut client = shop.project.mcp().await;
    client.open(shop.site.url("/")).await;
    client
}

async fn add(client: &mut Client, field: &str, text: &str, button: &str) {
    client.fill(&[(format!("label={field}").as_str(), text)]).await.ok();
    client.click(&format!("text={button}")).await.ok();
}

/// Makes `route` run this SQL.
fn runs(shop: &Shop, route: &str, sql: &'static str) {
    let path = shop.project.path("app.db");
    shop.site.on(route, move |_| {
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        Reply::json(json!({}))
    });
}

#[tokio::test]
async fn a_page_that_is_loaded_again_is_checked_only_for_what_is_new_in_each_run() {
    for shows_the_latest in [false, true] {
        let shop = Shop::open().await;
        let form = "<h1>Items</h1><form method=post action=/items><label>Name <input name=name></label><button>Save</button></form>";
        let (site, store) = (&shop.site, shop.store());
        let latest = std::sync::Arc::new(std::sync::Mutex::new(String::new()));
        let shown = latest.clone();
        site.on("GET /", move |_| Reply::html(format!("{form}{}", shown.lock().unwrap())));
        site.on("POST /items", move |request| {
            store(request);
            if shows_the_latest {
                *latest.lock().unwrap() = format!("<p>Last added: {}", name_in(request));
            }
            Reply::redirect("/")
        });
        let mut client = visit(&shop).await;
        add(&mut client, "Name", "Lamp", "Save").await;
        assert_has(&save(&mut client).await, if shows_the_latest { "Lamp{{unique}}" } else { "Not checked: the UI" });
        shop.run_again(&[]).await.exits(0);
    }
}

#[tokio::test]
async fn a_write_that_carries_nothing_typed_and_a_choice_that_saves_itself_are_checked() {
    let shop = Shop::open().await;
    shop.sql("INSERT INTO items (name) VALUES ('Lamp'), ('Desk')");
    shop.shows(
        "<label>Find <input></label><a href=# onclick=\"fetch('/items/1', { method: 'DELETE' })\">Delete</a>
        <select onchange=\"fetch('/items/2', { method: 'PATCH' }).then(() => show('Updated'))\"><option>Open<option>In progress</select><ul id=list></ul>",
        "",
    );
    runs(&shop, "DELETE /items/1", "DELETE FROM items WHERE id = 1");
    runs(&shop, "PATCH /items/2", "UPDATE items SET tag = 'in_progress' WHERE id = 2");
    let mut client = visit(&shop).await;
    add(&mut client, "Find", "Lam", "Delete").await;
    client.call("browser_select_option", json!({ "target": "select", "values": ["In progress"] })).await.ok();
    client.call("verify_ui", json!({ "text": "Updated" })).await.ok();
    let said = save(&mut client).await;
    for note in ["API: DELETE /items/*", "API: PATCH /items/*", "reset the row in setup"] {
        assert_has(&said, note);
    }
    let values = shop.project.json("a.mission.json")["verification_points"]["expected_values"].clone();
    assert_eq!(values, json!({ "tag": "in_progress", "id": 2 }));

    shop.sql("UPDATE items SET tag = NULL; INSERT INTO items (id) VALUES (1)");
    shop.run_again(&[]).await.exits(0);
    shop.sql("UPDATE items SET tag = NULL; INSERT INTO items (id) VALUES (1), (3)");
    runs(&shop, "PATCH /items/2", "UPDATE items SET tag = 'in_progress' WHERE id = 3");
    assert_has(&shop.run_again(&[]).await.exits(1), "✗ Database");
}

#[tokio::test]
async fn a_field_named_like_a_credential_becomes_a_secret_and_slow_typing_is_checked() {
    let shop = Shop::open().await;
    shop.shows(&FORM.replace("<button>", "<label>Password <input></label><input name=api_key><button>"), "");
    let mut client = visit(&shop).await;
    for (target, text) in [("label=Name", "Lamp"), ("label=Password", "opensesame"), ("[name=api_key]", "sk_12345")] {
        client.call("browser_type", json!({ "target": target, "text": text, "slowly": true })).await.ok();
    }
    client.click("button").await.ok();
    let written = save(&mut client).await + &shop.project.read("a.mission.json");
    for secret in ["opensesame", "sk_12345"] {
        assert_lacks(&written, secret);
    }
    assert_has(&written, "{{secret.KEY}}");
    assert_has(&written, "\"request\"");
    client.call("mission_run", json!({ "path": "a.mission.json" })).await.ok();
}

#[tokio::test]
async fn a_password_that_a_prompt_asked_for_becomes_a_secret() {
    let shop = Shop::open().await;
    shop.shows(FORM, "const send = save; save = (item) => prompt('Your password?') === 'opensesame' && send(item)");
    let mut client = visit(&shop).await;
    add(&mut client, "Name", "Lamp", "Save").await;
    client.call("browser_handle_dialog", json!({ "accept": true, "promptText": "opensesame" })).await.ok();
    let written = save(&mut client).await + &shop.project.read("a.mission.json");
    assert_lacks(&written, "opensesame");
    assert_has(&written, "{{secret.PASSWORD}}");
    client.call("mission_run", json!({ "path": "a.mission.json" })).await.ok();
    assert_eq!(shop.names().len(), 2);
}

#[tokio::test]
async fn a_wizards_steps_and_a_lists_lines_are_not_taken_for_refused_attempts() {
    let wizard = "<form><p id=a><label>Name <input name=name></label></p><p id=b hidden><label>City <input></label></p><button>Save</button></form><ul id=list></ul>";
    let steps = "const send = save; save = (item) => b.hidden ? (a.hidden = true, b.hidden = false) : send(item)";
    let lines = "const send = save; save = (item) => list.children.length ? send(item) : show(item.name)";
    for (markup, script, second) in [(wizard, steps, "City"), (FORM, lines, "Name")] {
        let shop = Shop::open().await;
        shop.shows(markup, script);
        let mut client = visit(&shop).await;
        add(&mut client, "Name", "Lamp", "Save").await;
        add(&mut client, second, "Oslo", "Save").await;
        save(&mut client).await;
        assert_eq!(shop.project.json("a.mission.json")["actions"][0]["test_data"], json!({ "Name": "Lamp" }));
        shop.run_again(&[]).await.exits(0);
    }
}

#[tokio::test]
async fn a_text_from_which_a_unique_column_is_derived_gets_unique() {
    for (text, derived) in [("My post", "lower(replace(new.name, ' ', '-'))"), ("Ada@Ex.com", "lower(new.name)")] {
        let shop = Shop::open().await;
        shop.sql(&format!("CREATE UNIQUE INDEX once ON items (tag); CREATE TRIGGER slug AFTER INSERT ON items BEGIN UPDATE items SET tag = {derived} WHERE id = new.id; END"));
        let mut client = visit(&shop).await;
        add(&mut client, "Name", text, "Save").await;
        assert_has(&save(&mut client).await, &format!("{text:?} became"));
        shop.run_again(&[]).await.exits(0);
    }
}

#[tokio::test]
async fn a_visit_that_redirects_or_sets_a_cookie_stays() {
    for reply in [Reply::redirect("/"), Reply::html("Signed in").header("set-cookie", "user=1")] {
        let shop = Shop::open().await;
        shop.site.reply("GET /enter", reply);
        let mut client = shop.project.mcp().await;
        client.open(shop.site.url("/enter")).await;
        client.open(shop.site.url("/")).await;
        add(&mut client, "Name", "Lamp", "Save").await;
        save(&mut client).await;
        shop.run_again(&[]).await.exits(0);
        assert_eq!(shop.site.seen("GET /enter").len(), 2);
    }
}

#[tokio::test]
async fn a_row_that_a_wizard_writes_in_its_last_step_is_checked_after_that() {
    let shop = Shop::open().await;
    shop.site.page("/", "<form method=post><label>Name <input name=name></label><button>Next</button></form>");
    let second = "<form onsubmit=\"fetch('/items', { method: 'POST' }); return false\"><label>Tag <input name=tag></label><button>Finish</button></form>";
    shop.site.reply("POST /", Reply::html(second));
    runs(&shop, "POST /items", "INSERT INTO items (name, tag) VALUES ('Lamp', 'brass')");
    let mut client = visit(&shop).await;
    add(&mut client, "Name", "Lamp", "Next").await;
    add(&mut client, "Tag", "brass", "Finish").await;
    assert_has(&save(&mut client).await, "a row of items with name, tag");
    shop.run_again(&[]).await.exits(0);
}
