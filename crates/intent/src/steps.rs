//! From acts to tool calls.

use crate::{Act, Claim, Click, Element, Password, Wait};
use protocol::Step;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The passwords that were written out, by the name of the `{{secret.NAME}}` that stands for each in the steps.
#[derive(Default)]
pub struct Passwords(pub BTreeMap<String, String>);

/// The name of the secret that holds `user`'s password: `ADMIN_PASSWORD` for `admin`.
pub fn secret_of(user: &str) -> String {
    let words = user.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.chain(["password"]).collect::<Vec<_>>().join("_").to_uppercase()
}

impl Passwords {
    fn placeholder(&mut self, user: &str, Password(written): &Password) -> String {
        let inner = written.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).map(str::trim);
        if inner.is_some_and(|inner| inner.starts_with("secret.") && !inner.contains('}')) {
            return written.clone();
        }
        // Never the name that a login with no password reads, whose value this one would replace.
        let (mut name, mut count) = (format!("TYPED_{}", secret_of(user)), 1);
        while self.0.get(&name).is_some_and(|known| known != written) {
            count += 1;
            name = format!("TYPED_{}_{count}", secret_of(user));
        }
        self.0.insert(name.clone(), written.clone());
        format!("{{{{secret.{name}}}}}")
    }
}

fn quoted(text: &str) -> Value {
    text.into()
}

impl Element {
    fn in_row(&self, selector: String) -> String {
        match &self.row {
            Some(row) => format!("row={} >> {selector}", quoted(row)),
            None => selector,
        }
    }

    /// The selector of what is clicked, hovered over or looked for.
    pub fn target(&self) -> String {
        let name = quoted(&self.name);
        self.in_row(match (self.role, &self.longer_name) {
            (None, _) => format!("named={name}"),
            (Some(role), None) => format!("named={name}[role={role}]"),
            (Some(role), Some(longer)) => format!("named={name}[role={role}][or={}]", quoted(longer)),
        })
    }

    /// The selector of what is filled in.
    pub fn field(&self) -> String {
        self.in_row(format!("field={}", quoted(&self.name)))
    }
}

fn fill(field: &Element, value: &str) -> Step {
    Step::new(
        "browser_fill_form",
        json!({ "fields": [{ "target": field.field(), "name": field.name, "value": value }] }),
    )
}

fn shown(key: &str, subject: &str, visible: bool) -> Step {
    Step::new("verify_ui", json!({ key: subject, "expect": if visible { "visible" } else { "absent" } }))
}

impl Claim {
    fn step(&self) -> Step {
        let page = |args| Step::new("verify_page", args);
        match self {
            Self::Text { text, visible } => shown("text", text, *visible),
            Self::Element { element, visible } => shown("target", &element.target(), *visible),
            Self::Checked { field, checked } => {
                let state = if *checked { "" } else { ":not" };
                shown("target", &format!("{} >> :scope{state}:is(:checked)", field.field()), true)
            }
            Self::Url { url, is_part } => page(json!({ if *is_part { "urlContains" } else { "url" }: url })),
            Self::Title { title, is_part } => page(json!({ if *is_part { "titleContains" } else { "title" }: title })),
        }
    }
}

impl Act {
    /// The calls that carry it out. A password that was written out goes to `passwords`, and not into a step.
    pub fn steps(&self, passwords: &mut Passwords) -> Vec<Step> {
        let typed =
            |field: &Element, text: &str| Step::new("browser_type", json!({ "target": field.field(), "text": text }));
        vec![match self {
            Self::Go { url } => Step::new("browser_navigate", json!({ "url": url })),
            Self::Back => Step::new("browser_navigate_back", json!({})),
            Self::Forward => Step::new("browser_navigate_forward", json!({})),
            Self::Reload => Step::new("browser_reload", json!({})),
            Self::Click { element, how } => Step::new(
                "browser_click",
                match how {
                    Click::Single => json!({ "target": element.target() }),
                    Click::Double => json!({ "target": element.target(), "doubleClick": true }),
                    Click::Right => json!({ "target": element.target(), "button": "right" }),
                },
            ),
            Self::Submit => Step::new("browser_click", json!({ "target": "submit=\"\"" })),
            Self::Type { field, text } => typed(field, text),
            Self::TypePassword { field, password } => typed(field, &passwords.placeholder("", password)),
            Self::Select { field, options } => match options.as_slice() {
                [option] => fill(field, option),
                _ => Step::new("browser_select_option", json!({ "target": field.field(), "values": options })),
            },
            Self::Check { field, checked } => fill(field, &checked.to_string()),
            Self::Press { key } => Step::new("browser_press_key", json!({ "key": key })),
            Self::Hover { element } => Step::new("browser_hover", json!({ "target": element.target() })),
            Self::Upload { field, paths } => {
                let target = field.as_ref().map_or_else(|| "input[type=file]".to_owned(), Element::field);
                Step::new("browser_set_files", json!({ "target": target, "paths": paths }))
            }
            Self::Wait(wait) => Step::new(
                "browser_wait_for",
                match wait {
                    Wait::Time(time) => json!({ "time": time.as_secs_f64() }),
                    Wait::Text(text) => json!({ "text": text }),
                    Wait::TextGone(text) => json!({ "textGone": text }),
                },
            ),
            Self::LogIn { user, password } => {
                let password = match password {
                    Some(password) => passwords.placeholder(user, password),
                    None => format!("{{{{secret.{}}}}}", secret_of(user)),
                };
                Step::new("browser_log_in", json!({ "user": user, "password": password }))
            }
            Self::Verify(claim) => claim.step(),
            Self::Screenshot { full_page, filename } => {
                let mut step = Step::new("browser_take_screenshot", json!({}));
                step.args.extend(full_page.then(|| ("fullPage".to_owned(), true.into())));
                step.args.extend(filename.as_deref().map(|name| ("filename".to_owned(), name.into())));
                step
            }
        }]
    }
}
