//! What `verify_ui` does not look at: the address, the title and a field's value.

use crate::{
    Target,
    page::{Page, Stop},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Answer, Effect, Leg, Poll, ToolError, declare};
use url::Url;

/// Check the page's URL or title, or a field's value. Retries.
/// Keywords: assert address location redirected landed path
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VerifyPage {
    /// A whole URL or a path. Its query and fragment count only if it has them
    url: Option<String>,
    url_contains: Option<String>,
    title: Option<String>,
    title_contains: Option<String>,
    /// The field that has to hold value
    target: Option<Target>,
    value: Option<String>,
}

fn is_at(actual: &Url, wanted: &str) -> bool {
    let whole =
        if wanted.starts_with('/') || wanted.contains("://") { wanted.to_owned() } else { format!("//{wanted}") };
    actual.join(&whole).is_ok_and(|wanted| {
        wanted.origin() == actual.origin()
            && wanted.path().trim_end_matches('/') == actual.path().trim_end_matches('/')
            && wanted.query().is_none_or(|query| actual.query() == Some(query))
            && wanted.fragment().is_none_or(|fragment| actual.fragment() == Some(fragment))
    })
}

impl VerifyPage {
    /// The first thing that is not as wanted.
    async fn miss(&self, page: &Page<'_>) -> Result<Option<String>, Stop> {
        if page.error_status().is_some() || page.with_tab(|tab| tab.shows_error_page) {
            return Ok(Some("The page is an error page".to_owned()));
        }
        let (url, title): (String, String) = page.call(&page.tab, "whereabouts", &json!({})).await?;
        let unless = |wanted: &Option<String>, holds: &dyn Fn(&str) -> bool, said: &str| {
            wanted.as_deref().filter(|wanted| !holds(wanted)).map(|wanted| format!("{said} {wanted:?}"))
        };
        let miss = unless(&self.url, &|wanted| Url::parse(&url).is_ok_and(|url| is_at(&url, wanted)), "The URL is not")
            .or_else(|| unless(&self.url_contains, &|part| url.contains(part), "The URL does not contain"))
            .or_else(|| unless(&self.title, &|wanted| title == wanted, &format!("The title is {title:?}, not")))
            .or_else(|| {
                unless(
                    &self.title_contains,
                    &|part| title.contains(part),
                    &format!("The title {title:?} does not contain"),
                )
            });
        let (None, Some(target)) = (&miss, &self.target) else { return Ok(miss) };
        Ok(match &page.elements(target, false).await?[..] {
            [field] => {
                unless(&self.value, &|wanted| field.value == wanted, &format!("{field} holds {:?}, not", field.value))
            }
            fields => Some(format!("{} has {} matches, not one", target.source(), fields.len())),
        })
    }
}

declare!(VerifyPage, "verify_page", Effect::Checks(Leg::Ui), listed: false, |self, cx| {
    let says_something = [&self.url, &self.url_contains, &self.title, &self.title_contains].into_iter().flatten().any(|text| !text.is_empty());
    if self.target.is_some() != self.value.is_some() || !(says_something || self.target.is_some()) {
        return Err(ToolError::invalid("verify_page needs url, urlContains, title, titleContains, or target and value."));
    }
    let page = Page::current(cx).await?;
    let mut poll = Poll::new(page.cx.call.patience);
    loop {
        let miss = match self.miss(&page).await {
            Err(Stop::Navigated) => Some("The page is still loading".to_owned()),
            miss => miss?,
        };
        let details = json!({ "url": page.with_tab(|tab| tab.shown_url()) });
        match miss {
            None => return Ok(Answer::text("The page is as expected.").with_data(details)),
            Some(_) if poll.again().await => {}
            Some(miss) => return Err(ToolError::check_failed(format!("{miss}, on {}.", page.with_tab(|tab| tab.shown_url())), details)),
        }
    }
});
