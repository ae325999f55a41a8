//! Logging in through a page's own form.

use crate::{
    Target,
    actions::{Filling, Press},
    elements::Element,
    page::{Page, Stop},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use tool::{Effect, ErrorKind, Poll, Result, ToolError, declare};

const PASSWORD: &str = "input[type=password]:not([autocomplete=new-password])";
/// Some apps answer a refused login with 200 and a page that has no form.
const REFUSALS: [&str; 12] = [
    "invalid credentials",
    "invalid password",
    "invalid username",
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

impl Page<'_> {
    async fn visible(&self, selector: &str) -> Result<Vec<Element>> {
        match self.elements(&target(selector)?, false).await {
            Ok(found) => Ok(found.into_iter().filter(|element| element.visible).collect()),
            Err(Stop::Navigated) => Ok(Vec::new()),
            Err(stop) => Err(stop.into()),
        }
    }

    async fn login_form(&self) -> Result<[Target; 2]> {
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

    async fn refusals(&self) -> Result<Vec<&'static str>, Stop> {
        let mut shown = Vec::new();
        for text in REFUSALS {
            shown.extend((self.look(None, Some(text), true).await?.count > 0).then_some(text));
        }
        Ok(shown)
    }

    /// What speaks against the login that was sent at `sent`. `earlier` are the refusals that showed before it.
    async fn login_doubt(&self, sent: Instant, earlier: &[&str]) -> Result<Option<String>, Stop> {
        let of_requests = self.context.read(|state| {
            let mut writes =
                state.network.since(0).iter().filter(|exchange| exchange.started >= sent && exchange.method != "GET");
            // Other writes, such as those of analytics, may fail without harm.
            let login = writes
                .clone()
                .find(|write| write.sent.as_deref().is_some_and(|body| body.to_lowercase().contains("pass")))
                .or(writes.next());
            match login {
                Some(write) if write.is_pending() => Some("it got no answer".to_owned()),
                Some(write) if write.has_failed() => Some(
                    write
                        .status
                        .map_or("its request failed".to_owned(), |status| format!("it was answered with {status}")),
                ),
                _ => state
                    .frame(&self.tab)
                    .is_some_and(|frame| frame.is_loading())
                    .then(|| "the page is still loading".to_owned()),
            }
        });
        if let Some(doubt) = of_requests
            .or_else(|| self.error_status().map(|status| format!("it led to an error page (status {status})")))
        {
            return Ok(Some(doubt));
        }
        if self.call(&self.tab, "asksForPassword", &json!({})).await? {
            return Ok(Some("the page still asks for a password".to_owned()));
        }
        Ok(self
            .refusals()
            .await?
            .into_iter()
            .find(|text| !earlier.contains(text))
            .map(|text| format!("the page says {text:?}")))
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
    let (earlier, sent) = (page.refusals().await?, Instant::now());
    let mut answer = page.click(&target("submit=")?, &Press::default()).await?;
    let mut poll = Poll::new(page.cx.call.patience);
    loop {
        let doubt = match page.login_doubt(sent, &earlier).await {
            Ok(None) => break,
            Ok(Some(doubt)) => doubt,
            Err(Stop::Navigated) => "the page is still loading".to_owned(),
            Err(stop) => return Err(stop.into()),
        };
        if !poll.again().await {
            let message = format!("The login as {} was refused: {doubt}. Check the user and the password.\n{}", self.user, answer.text);
            return Err(ToolError::new(ErrorKind::CheckFailed, message));
        }
    }
    answer.text.insert_str(0, &format!("Logged in as {}. ", self.user));
    Ok(answer)
});
