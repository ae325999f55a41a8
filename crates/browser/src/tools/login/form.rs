//! Which fields and which button are a page's login.

use super::{says, target};
use crate::{Target, elements::Element, page::Page};
use tool::{ErrorKind, Poll, Result, ToolError};

const PASSWORD: &str = "input[type=password]:not([autocomplete=new-password])";
pub const LOGS_IN: &str = "log in|login|log on|logon|sign in|signin|sign on";
const SIGNS_UP: &str = "sign up|signup|regist|create|join";
const DOES_OTHER: &str = "forgot|reset|recover|change|update|save|delete|remove|cancel|subscribe|get started";

/// The user's field and the password's, among the visible inputs. None while there is no password field.
fn login_fields(inputs: &[Element]) -> Result<Option<[Target; 2]>> {
    let is_password =
        |input: &Element| input.attribute("type") == "password" && input.attribute("autocomplete") != "new-password";
    let Some(at) = inputs.iter().position(is_password) else { return Ok(None) };
    let mut users: Vec<_> =
        inputs[..at].iter().filter(|input| ["", "text", "email", "tel"].contains(&input.attribute("type"))).collect();
    if users.len() > 1 {
        users.retain(|input| {
            let said = ["type", "name", "autocomplete"].map(|name| input.attribute(name)).join(" ")
                + &input.name.to_lowercase();
            ["user", "mail", "login"].iter().any(|word| said.contains(word))
        });
    }
    match users[..] {
        [user] if !inputs[at + 1..].iter().any(is_password) => {
            Ok(Some([target(&user.r#ref)?, target(&inputs[at].r#ref)?]))
        }
        _ => Err(ToolError::invalid(
            "The page has no form with just one field for the user and one for the password. Type into its fields by name.",
        )),
    }
}

/// The one button that logs in. One that doesn't say so is taken only if it has no rival and nothing speaks of signing up.
fn login_button(buttons: &[Element], is_sign_up: bool) -> Option<&Element> {
    let logs_in = |button: &Element| says(&button.name, LOGS_IN) && !says(&button.name, "with|without|via|forgot");
    let submits = |button: &Element| {
        ["button", "input"].contains(&button.tag.as_str())
            && ["", "submit", "image"].contains(&button.attribute("type"))
    };
    let may_log_in = |button: &Element| !is_sign_up && !says(&button.name, SIGNS_UP) && !says(&button.name, DOES_OTHER);
    // A "Log in" that doesn't submit, in a form that something else does, is a tab.
    let has_submit = buttons.iter().any(submits);
    let rivals: Vec<_> = buttons.iter().filter(|button| submits(button) || !has_submit).collect();
    let named: Vec<_> = rivals.iter().copied().filter(|button| logs_in(button)).collect();
    match (&named[..], &rivals[..]) {
        ([only], _) => Some(only),
        ([], [only]) if may_log_in(only) => Some(only),
        _ => None,
    }
}

impl Page<'_> {
    pub(super) async fn login_form(&self) -> Result<[Target; 2]> {
        let mut poll = Poll::new(self.cx.call.patience);
        loop {
            for inputs in [&format!("form:has({PASSWORD}) input"), "input"] {
                if let Some(fields) = login_fields(&self.visible(inputs).await?)? {
                    return Ok(fields);
                }
            }
            if !poll.again().await {
                let url = self.with_tab(|tab| tab.shown_url());
                return Err(ToolError::new(
                    ErrorKind::NotFound,
                    format!("{url} has no login form. Go to the login page first."),
                ));
            }
        }
    }

    /// Of the form that was just filled.
    pub(super) async fn login_button(&self) -> Result<Target> {
        let mut buttons = self.visible("submit=/^/").await?;
        buttons.retain(|button| button.role == "button");
        let around = self.visible(&format!("h1, form:has({PASSWORD})")).await?;
        let is_sign_up = around.iter().any(|element| {
            let said = if element.tag == "h1" { element.text.as_str() } else { element.attribute("action") };
            says(said, SIGNS_UP) && !says(said, LOGS_IN)
        });
        match login_button(&buttons, is_sign_up) {
            Some(button) => target(&button.r#ref),
            None => {
                let listed: Vec<_> = buttons.iter().take(8).map(ToString::to_string).collect();
                Err(ToolError::invalid(format!(
                    "Nothing was sent, because no one button plainly logs in: [{}]. Go to the login page, or type into the fields and click the button by name.",
                    listed.join(", ")
                )))
            }
        }
    }
}
