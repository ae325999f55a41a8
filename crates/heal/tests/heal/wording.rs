use barrhawk_heal::{Element, Wanted, vetoes};
use serde_json::json;

use crate::page::*;

#[track_caller]
fn check_words(selector: &str, field: Option<&str>, page: &[Element], expected: Option<usize>) {
    check_wanted(Wanted::Words { selector, field }, page, expected);
}

fn with_placeholder(placeholder: &str) -> Element {
    field("", "").with(json!({"placeholder": placeholder}))
}

#[test]
fn a_field_that_lost_its_placeholder_is_found_by_its_name_attribute() {
    let page = [with_placeholder("Item name"), field("", "tag").with(json!({"form": ""}))];
    check_words("input[placeholder='Item tag']", Some("Item tag"), &page, Some(1));
    check(&[with_placeholder("Item tag").with(json!({"name_attr": "tag"})), page[0].clone()], &page, Some(1));
    check(&[with_placeholder("Item tag"), page[0].clone()], &[page[0].clone(), field("", "tag")], Some(1));
}

#[test]
fn a_field_that_moved_into_a_labelled_group_is_found() {
    let page = [field("Name", ""), field("Tag", "")];
    check_words("form input[placeholder='Item tag']", Some("Item tag"), &page, Some(1));
    check(&[with_placeholder("Item tag"), with_placeholder("Item name")], &page, Some(1));
}

#[test]
fn a_field_that_has_only_the_text_beside_it_is_found() {
    let beside = |text: &str| field("", "").with(json!({"neighbour_text": text}));
    check_words("form input[placeholder='Item tag']", Some("Item tag"), &[beside("Name"), beside("Tag")], Some(1));
}

#[test]
fn several_matches_are_settled_by_the_field_name() {
    let page = [with_placeholder("Item name"), with_placeholder("Item tag")];
    check_words("input[type='text']", Some("Item tag"), &page, Some(1));
    check_words("input[type='text']", None, &page, None);
    check(&[page[1].clone(), page[0].clone()], &page, Some(1));
}

#[test]
fn every_kind_of_selector_gives_its_words() {
    let fields = [field("Name", "name"), field("E-mail address", "contact")];
    for selector in [
        "#email",
        "input#id_email",
        "[name=\"email\"]",
        "label=Email",
        "placeholder=\"Your email\"",
        "field=\"Email\"",
        "testid=email-input",
        "role=textbox[name=\"Email\"]",
        "xpath=//form//input[@name='email']",
        "form >> input.email",
    ] {
        check_words(selector, None, &fields, Some(1));
    }
    let buttons = [button("Cancel"), button("Save changes")];
    for selector in
        ["text=Save", "button:has-text(\"Save\")", "submit=\"Save\"", "#saveBtn", "//button[contains(., 'Save')]"]
    {
        check_words(selector, None, &buttons, Some(1));
    }
    check_words(".group:has-text('Name') input", None, &fields, Some(0));
}

#[test]
fn a_submit_id_finds_the_button_that_submits() {
    check_words("#submit-btn", None, &[button("Cancel"), button("Submit")], Some(1));
    check_words("#submit-btn", None, &[button("Search"), button("Add item"), link("Home", "/")], Some(1));
    check_words("#submit-btn", None, &[button("Place order").with(json!({"id": "submitButton"}))], Some(0));
    check_words("button[type=submit]", None, &[button("Log out"), button("Save")], Some(1));
    check_words("#submit-btn", None, &[button("Search"), button("Cancel")], None);
    check_words("#submit-btn", None, &[button("Add item"), button("Send invite")], None);
}

#[test]
fn words_never_lead_to_a_harmful_control() {
    for name in ["Delete", "Cancel", "Log out", "Discard and save"] {
        let harmful = button(name).with(json!({"id": "save"}));
        check_words("#save-btn", None, std::slice::from_ref(&harmful), None);
        assert!(vetoes(Wanted::Words { selector: "#save-btn", field: None }, &harmful).is_some(), "{name}");
    }
    check_words("#delete-btn", None, &[button("Save"), button("Remove")], Some(1));
}

#[test]
fn words_never_lead_to_a_sibling() {
    check_words("text=Save", None, &[button("Save and add another")], None);
    check_words("text=Save", None, &[button("Save search")], None);
    check_words("text=Save", None, &[button("Save and add another"), button("Save")], Some(1));
    for (wanted, other) in [
        ("Password", field("Password confirmation", "password")),
        ("Company name", field("Name", "name")),
        ("Item name", field("Company", "name")),
        ("Email", field("Backup email", "email2")),
        ("Address 1", field("Address 2", "address")),
    ] {
        check_words(&format!("field=\"{wanted}\""), Some(wanted), &[other], None);
    }
}

#[test]
fn the_scope_of_a_selector_still_binds() {
    let rows = [in_row("Remove", "Desk"), in_row("Remove", "Lamp")];
    check_words("tr:has-text('Lamp') >> text=Delete", None, &rows, Some(1));
    for selector in [
        "tr:has-text('Lamp') button.delete",
        "#item-17 .delete",
        "tr:nth-child(2) .delete",
        "#delete-17",
        "text=Delete >> nth=1",
    ] {
        check_words(selector, None, &rows[..1], None);
    }
    check_words("role=dialog >> text=Save", None, &[button("Save")], None);
    check_words("#billing input[name=zip]", None, &[field("Zip", "zip").with(json!({"form": "shipping"}))], None);
}

#[test]
fn a_selector_with_no_words_or_a_broken_one_is_refused() {
    for selector in [
        "",
        " >> ",
        "div > :nth-child(2)",
        "[name='",
        "xpath=//[",
        ":has-text(",
        "text=",
        "role=",
        "é)]\\",
        ":has(:has(",
    ] {
        check_words(selector, None, &[button("Save"), field("Name", "name")], None);
    }
}

#[test]
fn a_control_is_not_taken_from_outside_the_ancestor_that_the_selector_names() {
    for place in ["row", "subject"] {
        let of = |name: &str| [button("Edit").with(json!({"form": "", place: name}))];
        check_words("#alice .edit", None, &of("Bob"), None);
        check_words("#alice .edit", None, &of("Alice"), Some(0));
    }
}
