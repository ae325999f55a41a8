//! Phrasings with the acts that they mean. Those in `data/` were written and labelled by a model that had not seen the
//! grammar.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

use barrhawk_intent::{Act, Claim, Click, Element, Wait, parse};
use serde_json::{Value, json};

fn name(element: &Element) -> String {
    element.row.as_ref().map_or(element.name.clone(), |row| format!("{row} > {}", element.name))
}

/// In the notation of the data.
fn label(act: &Act) -> Value {
    let sight = |visible: &bool| if *visible { "visible" } else { "absent" };
    match act {
        Act::Go { url } => json!(["go", url]),
        Act::Click { element, how: Click::Single } => json!(["click", name(element)]),
        Act::Type { field, text } | Act::Set { field, value: text } => json!(["type", name(field), text]),
        Act::TypePassword { field, password } => json!(["type", name(field), password.0]),
        Act::Select { field, options } => json!(["select", name(field), options.join("|")]),
        Act::Check { field, checked } => json!([if *checked { "check" } else { "uncheck" }, name(field)]),
        Act::Press { key } => json!(["press", key]),
        Act::Hover { element } => json!(["hover", name(element)]),
        Act::Upload { field, paths } => json!(["upload", field.as_ref().map(name), paths.join("|")]),
        Act::Wait(Wait::Time(time)) if time.subsec_nanos() == 0 => json!(["wait_seconds", time.as_secs()]),
        Act::Wait(Wait::Time(time)) => json!(["wait_seconds", time.as_secs_f64()]),
        Act::Wait(Wait::Text(text)) => json!(["wait", text]),
        Act::Wait(Wait::TextGone(text)) => json!(["wait_gone", text]),
        Act::LogIn { user, password } => json!(["login", user, password.as_ref().map(|password| &password.0)]),
        Act::Verify(Claim::Text { text, visible }) => json!([sight(visible), text]),
        Act::Verify(Claim::Element { element, visible }) => json!([sight(visible), name(element)]),
        Act::Screenshot { .. } => json!(["screenshot"]),
        other => json!([format!("{other:?}")]),
    }
}

/// The labels of the first branch, or the first clause that is not understood.
fn read(intent: &str) -> Result<Value, String> {
    let clauses = parse(intent).unwrap().remove(0).clauses;
    clauses.iter().map(|clause| clause.act.as_ref().map(label).ok_or(clause.text.clone())).collect()
}

/// "Click Copy link" looks for both "Copy" and "Copy link", as "the Alt text field" does for "Alt" and "Alt text". The
/// page decides, so either label is right.
fn with_longer_names(intent: &str, labelled: &Value, mut steps: Value) -> Value {
    for (index, clause) in parse(intent).unwrap().remove(0).clauses.into_iter().enumerate() {
        let element = match clause.act {
            Some(Act::Click { element, .. } | Act::Hover { element }) => Some(element),
            Some(Act::Type { field, .. } | Act::Set { field, .. } | Act::Select { field, .. }) => Some(field),
            Some(Act::Upload { field, .. }) => field,
            _ => None,
        };
        if let Some(name) = element.and_then(|element| element.longer_name)
            && labelled[index][1] == name
        {
            steps[index][1] = name.into();
        }
    }
    steps
}

fn data(name: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(format!("{}/tests/data/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap())
        .unwrap()
}

fn check_set(name: &str) {
    let (mut right, mut refused, mut wrong) = (0, 0, 0);
    for case in data(name) {
        let intent = case["intent"].as_str().unwrap();
        match read(intent).map(|steps| with_longer_names(intent, &case["steps"], steps)) {
            Ok(steps) if steps == case["steps"] => right += 1,
            Ok(steps) => {
                wrong += 1;
                println!("wrong: {case}\n  read as {steps}");
            }
            Err(clause) => {
                refused += 1;
                println!("refused: {clause}\n  in {case}");
            }
        }
    }
    println!("{name}: {right} right, {refused} refused, {wrong} wrong");
    assert!(right >= 95 && wrong == 0);
}

macro_rules! sets {
    ($($test:ident $letter:literal),*) => {$(
        #[test]
        fn $test() {
            check_set(concat!("phrasings-", $letter));
        }
    )*};
}

sets!(
set_a "a", set_b "b", set_c "c", set_d "d", set_e "e", set_f "f", set_g "g", set_h "h", set_i "i", set_j "j", set_k "k", set_l "l", set_m "m",
set_n "n", set_o "o", set_p "p"
);

#[test]
fn what_is_vague_or_conditional_is_refused() {
    let own = [
        "click Save and Close",
        "click Save twice",
        "click the blue button",
        "click Save click Close",
        "click Edit, then Submit",
        "verify Lamp and Desk are not visible",
        "verify Lamp in stock is not visible",
        "No errors are shown",
        "click Delete in the sidebar",
        "hover over Help for 2 seconds",
        "fill Name with Bob and Continue",
        "click Save, after clicking Edit",
        "press Delete",
        "verify the error is gone",
        "verify error is not visible",
        "wait for the spinner to disappear",
        "verify \"a\" and \"b\" are red",
        "verify \"Lamp\" is visible in the cart",
        "when \"Saved\" is visible, click Next",
        "type a valid email into Email",
        "type \"Lamp into Name",
        "type salt and pepper into Name",
        "select \"Red\" or \"Blue\" from Colour",
        "go to the settings page",
        "log in as admin/hunter2",
        "click Save to continue",
        "click Save in the Profile tab",
        "click Accept on cookie banner",
        "click Edit and save",
        "click Submit afterwards",
        "click \"Menu\" to select Logout",
        "click \"Next\" to go to /b",
        "click Next, once \"Saved\" appears",
        "click No, thanks",
        "click **Save**",
        "tap Enter",
        "press the Enter button",
        "press Delete twice",
        "type Bob into Name to search",
        "type Bob into Name leaving Email blank",
        "type Bob followed by Enter into Name",
        "fill Title with tea with milk",
        "choose \"Sign out\" from the menu",
        "choose photo.png for Avatar",
        "check I am logged in",
        "check the Terms or the Privacy checkbox",
        "verify Login works",
        "verify the Login error appears",
        "verify \"A\" is hidden and \"B\" isn't",
        "wait for \"A\" and \"B\", then click it",
        "before clicking Pay, check Gift and click Wrap",
        "switch user to bob",
        "click Save and celebrate loudly",
        "click Menu and logout",
        "click Delete for Bob",
        "click Export and download it",
        "click Save without entering anything",
        "click the Sign up link in the header",
        "check Gift and Express",
        "check Cart is empty",
        "type Bob into Name and save",
        "type two spaces into Name",
        "I see Total is correct",
        "Scenario: one\nWhen I click A\nScenario: two\nWhen I click B",
    ];
    let all = data("refusals").into_iter().chain(own.map(Value::from));
    let taken: Vec<_> = all.filter_map(|intent| Some(format!("{intent}: {}", read(intent.as_str()?).ok()?))).collect();
    assert!(taken.is_empty(), "{}", taken.join("\n"));
}

#[test]
fn words_of_the_grammar_may_be_names_and_verbs_may_be_left_out() {
    for (intent, steps) in [
        ("click Back, then Next", json!([["click", "Back"], ["click", "Next"]])),
        ("fill Name with Bob and City with Rome", json!([["type", "Name", "Bob"], ["type", "City", "Rome"]])),
        ("wait for Lamp to appear", json!([["wait", "Lamp"]])),
        ("click On hold", json!([["click", "On hold"]])),
        ("click 'Don't save'", json!([["click", "Don't save"]])),
        ("click the Save and Close button", json!([["click", "Save and Close"]])),
        ("press the Delete key, press the Delete button", json!([["press", "Delete"], ["click", "Delete"]])),
        ("click Delete in the \"Lamp\" row", json!([["click", "Lamp > Delete"]])),
        ("verify \"a\" and \"b\" are not visible", json!([["absent", "a"], ["absent", "b"]])),
        (
            "type \"a, then b\" into Name and \"c\" into Tag",
            json!([["type", "Name", "a, then b"], ["type", "Tag", "c"]]),
        ),
        ("check \"Gift\"; check \"Gift\" is visible", json!([["check", "Gift"], ["visible", "Gift"]])),
        ("log in as bob and screenshot", json!([["login", "bob", null], ["screenshot"]])),
        ("click the button labelled Save and take a screenshot", json!([["click", "Save"], ["screenshot"]])),
        ("click Save and open the Billing tab", json!([["click", "Save"], ["click", "Billing"]])),
        ("click Save - take a screenshot", json!([["click", "Save"], ["screenshot"]])),
        ("click Plan - Basic", json!([["click", "Plan - Basic"]])),
        ("verify All clear", json!([["visible", "All clear"]])),
        ("verify Email is required appears", json!([["visible", "Email is required"]])),
        ("check Gift before clicking Pay", json!([["check", "Gift"], ["click", "Pay"]])),
        ("once \"Saved\" appears click Done", json!([["wait", "Saved"], ["click", "Done"]])),
        ("I see \"a\" but not \"b\"", json!([["visible", "a"], ["absent", "b"]])),
        ("select Price: low to high from Sort by", json!([["select", "Sort by", "Price: low to high"]])),
        ("open the Colour dropdown, select Red", json!([["select", "Colour", "Red"]])),
        ("click Yes, delete it", json!([["click", "Yes, delete it"]])),
        ("click Save / verify \"Saved\" is visible", json!([["click", "Save"], ["visible", "Saved"]])),
        ("click Save and screen shows \"Saved\"", json!([["click", "Save"], ["visible", "Saved"]])),
        ("clicking Save should show \"Saved\"", json!([["click", "Save"], ["visible", "Saved"]])),
        ("save by pressing Ctrl+S", json!([["press", "Control+S"]])),
        ("Hello Sam should be visible", json!([["visible", "Hello Sam"]])),
        ("verify Sync failed does not show", json!([["absent", "Sync failed"]])),
        ("verify Sync failed did not appear", json!([["absent", "Sync failed"]])),
        ("verify Old items do not appear", json!([["absent", "Old items"]])),
        ("verify Sync failed will not appear", json!([["absent", "Sync failed"]])),
        ("wait until Sync failed does not appear", json!([["wait_gone", "Sync failed"]])),
        ("verify Things to do is visible", json!([["visible", "Things to do"]])),
        ("CLICK ON THE Save BUTTON", json!([["click", "Save"]])),
        ("1. go to /a 2. click B", json!([["go", "/a"], ["click", "B"]])),
    ] {
        assert_eq!(read(intent), Ok(steps), "{intent}");
    }
}

#[test]
fn alternatives_make_a_branch_each() {
    for intent in [
        "log in as admin and as guest, then verify \"Hi\" is visible",
        "As admin and as guest, verify \"Hi\" is visible",
        "as both admin and guest: verify \"Hi\" is visible",
        "verify \"Hi\" is visible as admin and as guest.",
        "log in as admin or guest\nverify \"Hi\" is visible",
    ] {
        let view = |branch: &barrhawk_intent::Branch| {
            json!([branch.name, branch.clauses.iter().map(|clause| clause.act.as_ref().map(label)).collect::<Vec<_>>()])
        };
        let wanted = ["admin", "guest"].map(|user| json!([user, [["login", user, null], ["visible", "Hi"]]]));
        assert_eq!(parse(intent).unwrap().iter().map(view).collect::<Vec<_>>(), wanted, "{intent}");
    }
    assert!(parse("as a1 and as b1, click X, log in as c1 and as d1").is_err());
}

#[test]
fn a_password_is_in_no_clause_understood_or_not() {
    for intent in [
        "log in as bob with password hunter2",
        "log in as bob / hunter2 somehow",
        "sign in with bob:hunter2",
        "type hunter2 into Password",
        "type \"hunter2\" slowly into the password field",
        "type \"hunter2\", carefully, into Password",
        "enter hunter2 and then tab out of Password",
        "log in as bob, hunter2",
        "log in as bob with password\nhunter2",
        "log in as bob with password \"hunter2",
        "log in as al with password hunter2 and as bo with password hunter2",
    ] {
        let shown = format!("{:?}", parse(intent).unwrap());
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}
