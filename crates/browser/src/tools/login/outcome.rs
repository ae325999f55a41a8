//! What speaks for and against a login that was sent.

use super::{form::LOGS_IN, says};
use crate::{
    Exchange,
    elements::Element,
    page::{Page, Stop},
};
use config::Secrets;
use serde_json::{Value, json};
use tokio::time::Instant;

/// Some apps answer a refused login with 200 and a page that has no form.
const REFUSALS: [&str; 13] = [
    "invalid credentials",
    "invalid password",
    "invalid username",
    "invalid user name",
    "invalid email",
    "invalid login",
    "incorrect password",
    "incorrect username",
    "password is incorrect",
    "wrong password",
    "login failed",
    "authentication failed",
    "access denied",
];

/// An alert may as well say "Signed in".
const BAD_NEWS: &str = "invalid|incorrect|wrong|fail|error|denied|locked|disabled|unable|unknown|could not|couldn|not match|try again|sorry";
const SECOND_FACTOR: &str = "one time|otp|totp|2fa|mfa|two factor|verification code|authentication code|security code";
const LOGS_OUT: &str = "log out|logout|log off|sign out|signout";

/// How things stood just before the login was sent.
pub struct Before {
    at: Instant,
    document: u64,
    place: String,
    complaints: Vec<String>,
    stored: Value,
    offers_logout: bool,
}

pub enum Outcome {
    Doubted(String),
    /// The page now offers to log out.
    LoggedIn,
    /// The app stored something, and went to another page.
    MovedOn,
    Unknown,
}

/// Any write that may be the login counts. Others, such as those of analytics, may fail without harm.
fn doubt_of_writes(writes: &[&Exchange], password: &str) -> Option<String> {
    let mut secret = Secrets::default();
    secret.insert("password", password.to_owned());
    let may_be_login = |write: &Exchange| {
        write.sent.as_deref().is_some_and(|body| body.to_lowercase().contains("pass") || secret.masked(body) != body)
    };
    let is_known = writes.iter().any(|write| may_be_login(write));
    writes.iter().find_map(|write| match write.status {
        _ if is_known && !may_be_login(write) => None,
        _ if write.is_pending() => Some("it got no answer".to_owned()),
        _ if !write.has_failed() => None,
        Some(status) => Some(format!("it was answered with {status}")),
        None => Some("its request failed".to_owned()),
    })
}

fn asks_for_code(inputs: &[Element]) -> bool {
    inputs.iter().any(|input| {
        let said = [input.name.as_str(), input.attribute("name"), input.attribute("autocomplete")].join(" ");
        let is_box = ["textbox", "spinbutton"].contains(&input.role.as_str());
        is_box && (says(&said, SECOND_FACTOR) || (inputs.len() == 1 && input.name.eq_ignore_ascii_case("code")))
    })
}

impl Page<'_> {
    /// Each refusal as often as it shows, and the alerts that bring bad news.
    async fn complaints(&self) -> Result<Vec<String>, Stop> {
        let mut shown = Vec::new();
        for text in REFUSALS {
            shown.extend(std::iter::repeat_n(text.to_owned(), self.look(None, Some(text), true).await?.count));
        }
        let alerts = self.visible("[role=alert]").await?.into_iter().map(|alert| alert.text);
        shown.extend(alerts.filter(|text| says(text, BAD_NEWS)));
        Ok(shown)
    }

    async fn stored(&self) -> Result<Value, Stop> {
        let cookies = self.context.cookies().await?;
        let mut cookies: Vec<_> =
            cookies.iter().map(|cookie| format!("{}={}", cookie["name"], cookie["value"])).collect();
        cookies.sort();
        Ok(json!([cookies, self.call::<Value>(&self.tab, "readStorage", &json!({})).await?]))
    }

    /// Whether a control's whole name is one of `phrases`.
    async fn offers(&self, phrases: &str) -> Result<bool, Stop> {
        for phrase in phrases.split('|') {
            if !self.visible(&format!("named={phrase:?}[role=button]")).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) async fn before_login(&self) -> Result<Before, Stop> {
        Ok(Before {
            complaints: self.complaints().await?,
            stored: self.stored().await?,
            offers_logout: self.offers(LOGS_OUT).await?,
            document: self.with_tab(|tab| tab.document()),
            place: self.place(),
            at: Instant::now(),
        })
    }

    async fn login_doubt(&self, before: &Before, password: &str) -> Result<Option<String>, Stop> {
        let of_requests = self.context.read(|state| {
            let is_write = |exchange: &&Exchange| {
                exchange.started >= before.at && exchange.method != "GET" && exchange.kind != "Ping"
            };
            let writes: Vec<_> = state.network.since(0).iter().filter(is_write).collect();
            let is_loading = state.frame(&self.tab).is_some_and(|frame| frame.is_loading());
            doubt_of_writes(&writes, password).or(is_loading.then(|| "the page is still loading".to_owned()))
        });
        if let Some(doubt) = of_requests
            .or_else(|| self.error_status().map(|status| format!("it led to an error page (status {status})")))
        {
            return Ok(Some(doubt));
        }
        if self.call(&self.tab, "asksForPassword", &json!({})).await? {
            return Ok(Some("the page still asks for a password".to_owned()));
        }
        if asks_for_code(&self.visible("input:visible").await?) {
            return Ok(Some("the page asks for a one-time code".to_owned()));
        }
        let shown = self.complaints().await?;
        let earlier = if self.with_tab(|tab| tab.document()) == before.document { &before.complaints[..] } else { &[] };
        let count = |texts: &[String], text: &String| texts.iter().filter(|other| *other == text).count();
        let new = shown.iter().find(|text| count(&shown, text) > count(earlier, text));
        Ok(new.map(|text| format!("the page says {text:?}")))
    }

    pub(super) async fn login_outcome(&self, before: &Before, password: &str) -> Result<Outcome, Stop> {
        Ok(match self.login_doubt(before, password).await? {
            Some(doubt) => Outcome::Doubted(doubt),
            None if !before.offers_logout && self.offers(LOGS_OUT).await? => Outcome::LoggedIn,
            None if self.place() != before.place
                && self.stored().await? != before.stored
                && !self.offers(LOGS_IN).await? =>
            {
                Outcome::MovedOn
            }
            None => Outcome::Unknown,
        })
    }
}
