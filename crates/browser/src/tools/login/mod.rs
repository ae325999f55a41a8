//! Logging in through a page's own form.

mod form;
mod outcome;

use crate::{
    Target,
    actions::{Filling, Press},
    doubts,
    elements::Element,
    page::{Page, Stop},
};
use outcome::Outcome;
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;
use tokio::time::Instant;
use tool::{Effect, ErrorKind, Poll, Result, ToolError, declare};

/// How long a refusal is waited for while nothing speaks for the login or against it.
const REFUSAL_WITHIN: Duration = Duration::from_secs(2);

/// Fill the page's login form and submit it. Fails if the app refuses the login.
/// Keywords: sign signin authenticate credentials account username
#[derive(Deserialize, JsonSchema)]
pub struct LogIn {
    user: String,
    /// Such as {{secret.ADMIN_PASSWORD}}
    password: String,
}

fn target(selector: &str) -> Result<Target> {
    selector.parse().map_err(ToolError::invalid)
}

/// Whether a word of `text` begins one of `phrases`, which `|` separates.
fn says(text: &str, phrases: &str) -> bool {
    let words = format!(" {}", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    phrases.split('|').any(|phrase| words.contains(&format!(" {phrase}")))
}

impl Page<'_> {
    async fn visible(&self, selector: &str) -> Result<Vec<Element>> {
        match self.elements(&target(selector)?, false).await {
            Ok(found) => Ok(found.into_iter().filter(|element| element.visible).collect()),
            Err(Stop::Navigated) => Ok(Vec::new()),
            Err(stop) => Err(stop.into()),
        }
    }
}

declare!(LogIn, "browser_log_in", Effect::Acts, listed: false, |self, cx| {
    cx.secrets.hide_typed(&self.password);
    let mut page = Page::current(cx).await?;
    let (fields, mark) = (page.login_form().await?, page.mark());
    for (field, text) in fields.iter().zip([&self.user, &self.password]) {
        let (_, settled) = page.fill(field, &Filling::Text { text, slowly: false }, &mark, false).await?;
        settled.differs.map_or(Ok(()), |why| Err(ToolError::invalid(why)))?;
    }
    let (button, before) = (page.login_button().await?, page.before_login().await?);
    let mut answer = page.click(&button, &Press::default()).await?;
    let (user, mut poll, mut unknown_since) = (&self.user, Poll::new(page.cx.call.patience), None);
    let said = loop {
        let doubt = match page.login_outcome(&before, &self.password).await {
            Ok(Outcome::Doubted(doubt)) => doubt,
            Ok(Outcome::Unknown) => {
                if unknown_since.get_or_insert_with(Instant::now).elapsed() < REFUSAL_WITHIN {
                    poll.extend(REFUSAL_WITHIN);
                    if poll.again().await {
                        continue;
                    }
                }
                let said = format!("Sent the login as {user}, but nothing shows that it was accepted.");
                doubts::raise(page.cx, &said);
                break said;
            }
            Ok(accepted) => {
                doubts::dismiss_doubts(page.cx);
                break match accepted {
                    Outcome::LoggedIn => format!("Logged in as {user}."),
                    _ => format!("Sent the login as {user}. The app stored a cookie or the like, and moved on."),
                };
            }
            Err(Stop::Navigated) => "the page is still loading".to_owned(),
            Err(stop) => return Err(stop.into()),
        };
        if !poll.again().await {
            let message = format!("The login as {user} did not go through: {doubt}. Check the user and the password.\n{}", answer.text);
            return Err(ToolError::new(ErrorKind::CheckFailed, message));
        }
    };
    answer.text.insert_str(0, &format!("{said} "));
    Ok(answer)
});
