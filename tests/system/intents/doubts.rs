//! Where an intent could mean another element, or could pass though the app did not do it.

use super::check;
use crate::{
    processes::rig::Daemon,
    support::{Project, Reply, Site},
};

async fn check_all(cases: &[(&str, &str, &str)]) -> Site {
    let (project, site) = (Project::new().impatient(), Site::start().await);
    site.page("/ok", "Done").reply("POST /ok", Reply::html("Done"));
    site.reply("POST /broken", Reply::html("Server error").status(500).after(300));
    check(&Daemon::start(&project).await, &site, cases).await;
    site
}

/// The cases run side by side.
fn sorted_bodies(site: &Site) -> Vec<String> {
    let mut bodies = site.bodies("POST /ok");
    bodies.sort();
    bodies
}

#[tokio::test]
async fn submit_takes_the_button_that_plainly_sends_the_form_or_none() {
    let form = |buttons: &str| format!("<form method=post action=/ok><input name=n aria-label=Name>{buttons}</form>");
    let fill = "type \"x\" into Name, submit the form";
    let site = check_all(&[
        ("<button onclick=\"fetch('/ok', {method: 'POST'})\">Publish</button>", "submit the form", "plainly"),
        (&form("<button name=a value=trash>Move to trash</button><button name=a value=save>Save</button>"), fill, ""),
        (&form("<button>Duplicate</button><button>Publish</button>"), fill, "plainly"),
        ("<input aria-label=Name><form method=post action=/ok><button>Search</button></form>", fill, "plainly"),
        (&form("<button>Weiter</button>"), "submit the form", ""),
    ])
    .await;
    assert_eq!(sorted_bodies(&site), ["n=", "n=x&a=save"]);
}

#[tokio::test]
async fn the_page_decides_where_a_field_s_name_ends() {
    let form = |fields: &str| format!("<form method=post action=/ok>{fields}<button>Save</button></form>");
    let (short, long) = ("<input name=short aria-label=Alt>", "<input name=long aria-label='Alt text'>");
    let fill = "type Sofa into the Alt text field, click Save";
    let both = form(&[short, long].concat());
    let site = check_all(&[(&form(short), fill, ""), (&form(long), fill, ""), (&both, fill, "matches 2")]).await;
    assert_eq!(sorted_bodies(&site), ["long=Sofa", "short=Sofa"]);
}

#[tokio::test]
async fn what_shows_under_a_like_name_is_not_absent() {
    let (gone, in_row) =
        ("verify the Delete button is not visible", "verify the Delete button in the \"Lamp\" row is not visible");
    check_all(&[
        (r#"<style>i::before{content:"\f1f8"}</style><button><i></i> Delete</button>"#, gone, "is visible"),
        ("<button><span>close</span>Delete</button>", gone, "is visible"),
        ("<button aria-label='Remove Lamp'>🗑 Delete</button>", gone, "is visible"),
        ("<main aria-hidden=true><button>Delete</button></main><p>Cookies", gone, "is visible"),
        ("<a role=menuitem href=/x>Admin</a>", "verify the Admin link is not visible", "is visible"),
        ("<table><tr><td>Lamp (new)<td><button>Delete</button></table>", in_row, "row=\"Lamp\" is not visible"),
        ("<table><tr><td>Lamp<td>-<tr><td>Desk<td><button>Delete</button></table>", in_row, ""),
        ("<h1>Delete</h1><a href=/x>Deleted items</a><button hidden>Delete</button>", gone, ""),
    ])
    .await;
}

#[tokio::test]
async fn a_name_is_not_taken_from_a_part_of_another_or_from_another_row() {
    let (delete, in_row) = ("<button onclick=\"fetch('/hit')\">Delete</button>", "click Delete in the \"Lamp\" row");
    let site = check_all(&[
        ("<a href=/hit><b>Delete</b> all items</a>", "click Delete", "Nothing matches"),
        (&format!("<ul><li><span>Lamp</span><ul><li>Bulb {delete}</ul></ul>"), in_row, "Nothing matches"),
        (&format!("<table><tr><td>Lamp<td>-<tr><td>Desk<td>Lamp<td>{delete}</table>"), in_row, "matches 2"),
        ("<table><tr><td>Lamp<td><ul><li><a href=/ok>Delete</a></ul></table>", in_row, ""),
        ("<a href=/ok><h3>Lamp</h3><p>A bright one</p></a>", "click Lamp", ""),
        (
            "<label><input type=checkbox checked>Gift</label><label><input type=checkbox>Gift</label>",
            "verify Gift is checked",
            "matches 2",
        ),
        ("<button>Save</button><button disabled>Save</button>", "expect the Save button to be enabled", "matches 2"),
    ])
    .await;
    assert_eq!((site.seen("GET /hit").len(), site.seen("GET /ok").len()), (0, 2));
}

#[tokio::test]
async fn a_mishap_fails_the_plan_unless_a_check_shows_that_it_is_meant() {
    let strict = "<form method=post action=/ok><input required oninvalid=\"o.textContent='Needed'\"><button>Save</button></form><p id=o>";
    let (asks, broken) = (
        "<button onclick=\"confirm('Sure')\">Delete</button>",
        "<form method=post action=/broken><button>Save</button></form>",
    );
    check_all(&[
        (strict, "submit the form", "was not sent"),
        (strict, "click Save, I should not see \"Error\"", "was not sent"),
        (strict, "submit the form, verify \"Needed\" is visible", ""),
        (
            &format!("{strict}<li>Lamp"),
            "click Save, verify the Edit button in the Lamp row is not visible",
            "was not sent",
        ),
        (asks, "click Delete", "dialog is open"),
        (asks, "click Delete, accept the dialog", ""),
        (broken, "click Save", "500"),
        (broken, "click Save, verify \"Server error\" is visible", ""),
        ("<button onclick=\"fetch('/broken', {method: 'POST'})\">Save</button>", "click Save", "500"),
    ])
    .await;
}
