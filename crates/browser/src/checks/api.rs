use super::endpoint::{Endpoint, Place};
use crate::{
    body::{Body, agrees},
    network::{Exchange, shown_url},
    page::Page,
    session,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use tool::{Answer, Context, Effect, Leg, Object, Poll, Result, Tool, ToolError, clip};
use url::Url;

/// For each endpoint, how many requests there had been at its last passing check.
type Checked = Mutex<HashMap<String, usize>>;

/// Check that the page sent a request since the last such check, and that it got 2xx or a redirect. Retries.
/// Keywords: test REST JSON assert confirm expect ensure make sure endpoint backend server HTTP call status code
/// response returned 200 201 POST
#[derive(Deserialize, JsonSchema)]
pub struct VerifyApi {
    /// "POST /items". * or {id} is one segment
    endpoint: String,
    #[schemars(range(min = 100, max = 599))]
    status: Option<u16>,
    /// The path that it has to redirect to
    redirect: Option<String>,
    /// Fields that its body has to hold
    request: Option<Object>,
    response: Option<Object>,
    /// Fields that have to agree only if the body has them
    agree: Option<Object>,
}

fn brief(value: &Value) -> String {
    clip(&value.to_string(), 600)
}

/// Whether markup has a field for a password that exists already.
fn asks_for_password(markup: &str) -> bool {
    let markup = markup.to_lowercase().replace(['"', '\''], "");
    let mut inputs = markup.split("<input").skip(1).filter_map(|rest| rest.split('>').next());
    inputs.any(|input| input.contains("type=password") && !input.contains("new-password"))
}

impl VerifyApi {
    /// Why this request does not pass, if it doesn't. `actual` gets what was seen of it.
    async fn fault(&self, page: &Page<'_>, exchange: &Exchange, actual: &mut Value) -> Result<Option<String>> {
        let sent = exchange.request_body();
        *actual = json!({
            "endpoint": format!("{} {}", exchange.method, Url::parse(&exchange.url).as_ref().map_or("", Url::path)),
            "status": exchange.status, "redirect": exchange.location().map(shown_url), "request": sent.clone().shown(),
        });
        let Some(status) = exchange.status else { return Ok(Some(exchange.to_string())) };
        if !self.status.map_or((200..300).contains(&status) || exchange.location().is_some(), |wanted| wanted == status)
        {
            let wanted = self.status.map_or("2xx or a redirect".to_owned(), |status| status.to_string());
            actual["response"] = response_of(page, exchange).await.brief();
            return Ok(Some(format!("{exchange}, not {wanted}")));
        }
        let destination = exchange.location().and_then(|location| Url::parse(&exchange.url).ok()?.join(location).ok());
        match (&self.redirect, &destination) {
            (Some(wanted), _) => {
                let place = Place::parse(wanted)?;
                if !destination.is_some_and(|url| place.matches(&url)) {
                    return Ok(Some(format!("{exchange}, not a redirect to {wanted}")));
                }
            }
            (None, Some(destination)) => {
                if let Some(why) = redirect_fault(page, exchange, destination).await {
                    return Ok(Some(format!("{exchange}, {why}")));
                }
            }
            (None, None) => {}
        }
        if let Some(fields) = self.request.as_ref().filter(|fields| !sent.holds(fields)) {
            return Ok(Some(format!(
                "{exchange} sent {}, which does not hold {}",
                brief(&actual["request"]),
                brief(&Body(fields.clone().into()).shown())
            )));
        }
        for (name, expected) in self.agree.iter().flatten() {
            let values = sent.values_of(name);
            if !values.is_empty()
                && !expected.is_object()
                && !expected.is_array()
                && !values.iter().any(|value| agrees(value, expected))
            {
                let [sent, wanted] = [values[0], expected].map(|value| brief(&Body(json!({ name: value })).shown()));
                return Ok(Some(format!("{exchange} sent {sent}, not {wanted}")));
            }
        }
        // A body that nobody asked about is worth showing, but not worth waiting for.
        if self.response.is_some() || (exchange.is_finished && exchange.kind != "Document") {
            let body = response_of(page, exchange).await;
            let fault = self.response.as_ref().filter(|fields| !body.holds(fields));
            actual["response"] = body.brief();
            return Ok(fault.map(|fields| {
                format!(
                    "{exchange} answered {}, which does not hold {}",
                    brief(&actual["response"]),
                    brief(&fields.clone().into())
                )
            }));
        }
        Ok(None)
    }

    /// What was asked for beside what was seen of that, and then the rest that was seen.
    fn details(&self, seen: Value) -> Value {
        let mut expected = json!({
            "endpoint": self.endpoint, "status": self.status, "redirect": self.redirect,
            "request": self.request, "response": self.response,
        });
        expected.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let actual: Object =
            expected.as_object().into_iter().flatten().map(|(key, _)| (key.clone(), seen[key].clone())).collect();
        let rest = seen.as_object().into_iter().flatten().filter(|(key, value)| *key != "endpoint" && !value.is_null());
        let compared = [("expected".to_owned(), Body(expected).shown()), ("actual".to_owned(), actual.into())];
        compared.into_iter().chain(rest.map(|(key, value)| (key.clone(), value.clone()))).collect()
    }
}

async fn response_of(page: &Page<'_>, exchange: &Exchange) -> Body {
    Body::parse(
        exchange.response_headers.get("content-type"),
        &page.context.response_text(exchange).await.unwrap_or_default(),
    )
}

/// A save that is sent to the login page was not saved.
async fn redirect_fault(page: &Page<'_>, exchange: &Exchange, destination: &Url) -> Option<&'static str> {
    let last = page
        .context
        .read(|state| std::iter::successors(Some(exchange), |hop| state.network.get(hop.next?)).last().cloned())?;
    let is_shown = page
        .with_tab(|tab| tab.loader == last.id || (last.number == exchange.number && tab.url == destination.as_str()));
    if last.is_pending()
        || (is_shown && page.context.read(|state| state.frame(&page.tab).is_some_and(|frame| frame.is_loading())))
    {
        return Some("which has not loaded yet");
    }
    let live = if is_shown { page.call_briefly::<bool>(&page.tab, "asksForPassword", &json!({})).await } else { None };
    let asks = match live {
        Some(asks) => asks,
        None => asks_for_password(&page.context.response_text(&last).await.unwrap_or_default()),
    };
    asks.then_some("a page that asks for a password. If that is right, name it in redirect")
}

impl Tool for VerifyApi {
    const NAME: &str = "verify_api";
    const EFFECT: Effect = Effect::Checks(Leg::Api);
    const LISTED: bool = true;

    async fn run(self, cx: &mut Context) -> Result<Answer> {
        let endpoint = Endpoint::parse(&self.endpoint)?;
        let checked = cx.session.get_or_default::<Checked>();
        let first_action = cx.call.baseline.as_ref().and_then(Value::as_u64).unwrap_or_default() as usize;
        let since = checked.lock().get(&endpoint.key()).map_or(first_action, |count| first_action.max(*count));
        let mut poll = Poll::new(cx.call.patience);
        let page = Page::current(cx).await?;
        let url_of = |exchange: &Exchange| Url::parse(&exchange.url).ok();
        loop {
            let (sent, count): (Vec<Exchange>, _) = page.context.read(|state| {
                let named = |exchange: &&Exchange| {
                    exchange.method == endpoint.method
                        && url_of(exchange).is_some_and(|url| endpoint.place.matches(&url))
                };
                (state.network.since(since).iter().filter(named).cloned().collect(), state.network.count)
            });
            // A query to the same address, as GraphQL sends, must not stand in for the save.
            let is_the_save = |exchange: &Exchange| {
                let body = exchange.request_body();
                self.agree.iter().flatten().any(|(name, _)| !body.values_of(name).is_empty())
            };
            let has_save = sent.iter().any(is_the_save);
            let mut latest = None;
            for exchange in sent.iter().rev().filter(|exchange| !has_save || is_the_save(exchange)) {
                let mut actual = Value::Null;
                let Some(fault) = self.fault(&page, exchange, &mut actual).await? else {
                    checked.lock().insert(endpoint.key(), count);
                    let mut details = self.details(actual);
                    details["method"] = exchange.method.as_str().into();
                    details["url"] = shown_url(&exchange.url).into();
                    return Ok(Answer::text(format!("{exchange}.")).with_data(details));
                };
                latest.get_or_insert((fault, actual));
            }
            if poll.again().await {
                continue;
            }
            let (fault, actual) = latest.unwrap_or_else(|| {
                let nearness = |exchange: &&Exchange| {
                    (exchange.method == endpoint.method, url_of(exchange).map(|url| endpoint.place.nearness(&url)))
                };
                let nearest = page.context.read(|state| {
                    state
                        .network
                        .since(since)
                        .iter()
                        .filter(|exchange| !exchange.is_static())
                        .max_by_key(nearness)
                        .map(ToString::to_string)
                });
                let seen = nearest.as_ref().map_or("It sent no other request either".to_owned(), |nearest| {
                    format!("The nearest was {nearest}")
                });
                let when = if since > first_action { " since that was last checked" } else { "" };
                (format!("The page sent no {}{when}. {seen}", self.endpoint), json!({ "endpoint": nearest }))
            });
            return Err(ToolError::check_failed(format!("{fault}."), self.details(actual)));
        }
    }

    async fn observe(self, cx: &mut Context) -> Result<()> {
        let count = session::request_count(cx);
        cx.call.baseline.get_or_insert(count.into());
        Ok(())
    }
}
