//! Opens a page, lists what it offers, and tries its buttons.

use super::{
    ReadOnly,
    survey::{Control, Request, Survey, endpoint_of},
};
use crate::{Target, page::Page};
use graph::{Button, LeftOut, Link, Reason, Scope, Sighting, Templates, Visit, address_of, template_of};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};
use tokio::time::Instant;
use tool::{Context, ErrorKind, Poll, Result, ToolError};
use url::Url;

const MAX_LINKS: usize = 300;
const MAX_BUTTONS: usize = 60;
/// Links to one page under different names, as a list's filters are.
const MAX_NAMES: usize = 10;
/// How long a page that is still starting, or shows nothing yet, is waited for.
const START_WITHIN: Duration = Duration::from_secs(3);
/// No button is tried this close to the deadline, so that what was found is not lost.
const RESERVE: Duration = Duration::from_secs(15);

pub struct Explorer<'a> {
    page: Page<'a>,
    scope: Scope,
    /// How the page is reached: an address, and what is clicked there.
    way: (Url, Vec<String>),
    found: graph::Page,
    form_keys: Vec<String>,
    leads: Vec<Visit>,
    left_out: BTreeSet<LeftOut>,
}

impl<'a> Explorer<'a> {
    pub async fn new(cx: &'a mut Context, scope: Scope) -> Result<Self> {
        cx.call.wants_changes = false;
        let page = Page::to_navigate(cx).await?;
        ReadOnly::impose(&page, scope.clone()).await?;
        let (found, form_keys, leads, left_out) = Default::default();
        Ok(Self { page, way: (scope.start.clone(), Vec::new()), scope, found, form_keys, leads, left_out })
    }

    pub async fn explore(mut self, visit: &Visit) -> Result<Sighting> {
        let mapped = self.map(visit).await;
        // The page takes its leave while its requests are still judged.
        drop(self.leave().await);
        Ok(Sighting { page: mapped?.then_some(self.found), leads: self.leads, left_out: self.left_out })
    }

    /// False if there is no page to list.
    async fn map(&mut self, visit: &Visit) -> Result<bool> {
        self.way = (visit.url.clone(), Vec::new());
        self.open().await?;
        if let Some(detour) = visit.detour.as_ref().filter(|_| self.page.error_status() == Some(404)) {
            self.way = detour.clone();
            self.open().await?;
        }
        if let Some(status) = self.page.error_status() {
            self.leave_out(Reason::Failed, format!("{} (status {status})", visit.path));
            return Ok(false);
        }
        let has_document = self.page.with_tab(|tab| tab.url.starts_with("http") && !tab.shows_error_page);
        let survey = if has_document { Some(self.first_survey().await?) } else { None };
        let blocked = self.take_blocked().await;
        let Some(mut survey) = survey.filter(|survey| survey.is_page) else {
            match blocked.first() {
                Some(request) => self.leave_out(Reason::Failed, format!("{} (redirects to {request})", visit.path)),
                None => self.leave_out(Reason::NotAPage, &visit.path),
            }
            return Ok(false);
        };
        let arrived = template_of(&survey.url);
        self.found = graph::Page {
            path: if arrived == template_of(&visit.url) { visit.path.clone() } else { arrived },
            url: address_of(&self.way.0),
            clicks: self.way.1.clone(),
            title: std::mem::take(&mut survey.title),
            heading: std::mem::take(&mut survey.heading),
            requests: blocked.into_iter().collect(),
            ..graph::Page::default()
        };
        let (home, buttons) = (survey.url.clone(), std::mem::take(&mut survey.buttons));
        self.take_in(survey, None).await?;
        self.try_buttons(buttons, &home).await?;
        self.page.context.read(|state| {
            let scripted = state.network.since(0).iter().filter(|sent| sent.kind == "Fetch" || sent.kind == "XHR");
            let answered =
                scripted.filter(|sent| sent.status.is_some()).map(|sent| (sent.method.clone(), sent.url.clone()));
            self.found.requests.extend(answered.filter_map(|request| endpoint_of(&request, &self.scope)));
        });
        Ok(true)
    }

    fn leave_out(&mut self, why: Reason, what: impl Into<String>) {
        self.left_out.insert(LeftOut { why, what: what.into() });
    }

    async fn leave(&mut self) -> Result<()> {
        self.dismiss_dialog().await;
        let Ok(blank) = Url::parse("about:blank") else { return Ok(()) };
        if self.page.with_tab(|tab| tab.url != blank.as_str()) {
            self.page.navigate(&blank).await?;
        }
        Ok(())
    }

    /// Loads the page afresh, which going to another hash of the same document would not.
    async fn open(&mut self) -> Result<()> {
        let (url, clicks) = self.way.clone();
        if url.fragment().is_some() {
            self.leave().await?;
        }
        self.page.navigate(&url).await?;
        self.dismiss_dialog().await;
        for selector in &clicks {
            self.press(selector).await?;
        }
        Ok(())
    }

    /// For one that got past the page script, as a question before leaving does.
    async fn dismiss_dialog(&self) {
        if let Some(dialog) = self.page.with_tab(|tab| tab.dialog.take()) {
            let answer = json!({ "accept": dialog.kind == "beforeunload" });
            drop(self.page.send("Page.handleJavaScriptDialog", answer).await);
        }
    }

    async fn survey(&self) -> Result<Survey> {
        Ok(self.page.surveyor("survey", json!(self.form_keys)).await?)
    }

    async fn first_survey(&self) -> Result<Survey> {
        let mut poll = Poll::new(START_WITHIN);
        loop {
            let is_starting = self.page.evaluate(&self.page.tab, "__barrhawk().lent.isStartingUp()".to_owned()).await;
            if is_starting.is_ok_and(|is_starting| is_starting == false) || !poll.again().await {
                return self.survey().await;
            }
        }
    }

    /// The requests that were stopped since the last look. A tab that the page asked for is a lead.
    async fn take_blocked(&mut self) -> Vec<String> {
        let mut stopped: Vec<Request> = self.page.surveyor("takeHeld", Value::Null).await.unwrap_or_default();
        self.page.context.update(|state| state.read_only.iter_mut().for_each(|rule| stopped.append(&mut rule.blocked)));
        let (tabs, requests): (Vec<_>, Vec<_>) = stopped.into_iter().partition(|(method, _)| method == "OPEN");
        for url in tabs.iter().filter_map(|(_, url)| Url::parse(url).ok()).filter(Url::has_host) {
            self.lead_to(url.clone(), template_of(&url), Vec::new());
        }
        let endpoints: Vec<_> = requests.iter().filter_map(|request| endpoint_of(request, &self.scope)).collect();
        endpoints.iter().for_each(|endpoint| self.leave_out(Reason::Blocked, endpoint));
        endpoints
    }

    /// Offers a page to the crawl, unless it is not to be opened. `clicks` lead there from this one.
    fn lead_to(&mut self, url: Url, path: String, clicks: Vec<String>) {
        if let Some(why) = self.scope.objection(&url) {
            return self.leave_out(why, path);
        }
        let is_plain = !clicks.is_empty() && clicks.iter().all(|selector| !selector.contains("{{"));
        let detour = is_plain.then(|| (self.way.0.clone(), [self.way.1.clone(), clicks].concat()));
        self.leads.push(Visit { path, url, detour });
    }

    async fn selectors(&self, controls: impl Iterator<Item = &Control>) -> Result<Vec<String>> {
        Ok(self.page.surveyor("selectors", controls.map(|control| control.index).collect()).await?)
    }

    /// Adds the links and forms that are new. `opener` is the button that brought them up.
    async fn take_in(&mut self, survey: Survey, opener: Option<&String>) -> Result<()> {
        let on_the_web = |link: Control| Some((config::web_url(link.url.as_deref()?).ok()?, link));
        let links: Vec<(Url, Control)> = survey.links.into_iter().filter_map(on_the_web).collect();
        let templates = Templates::among(links.iter().map(|(url, _)| url).filter(|url| self.scope.holds(url)));
        let mut groups = BTreeMap::<String, Vec<(Url, Control)>>::new();
        for (url, link) in links {
            let to = if self.scope.holds(&url) { templates.of(&url) } else { url.origin().ascii_serialization() };
            groups.entry(to).or_default().push((url, link));
        }
        groups.retain(|to, _| self.found.links.iter().all(|known| known.to != *to));
        if groups.len() > MAX_LINKS || survey.has_more_forms {
            self.leave_out(Reason::Crowded, format!("links or forms of {}", self.found.path));
        }
        for (to, mut group) in groups.into_iter().take(MAX_LINKS) {
            // A "Delete" link may share its address with a harmless one, as Rails's do, if its markup has the method.
            let named_risky: BTreeSet<_> =
                group.iter().filter(|(_, link)| !link.writes && link.is_risky()).map(|(url, _)| url.clone()).collect();
            let is_avoided = |url: &Url, link: &Control| link.is_risky() || named_risky.contains(url);
            let repeats = to.contains('*') && group.iter().any(|(url, _)| *url != group[0].0);
            group.sort_by_cached_key(|(url, link)| {
                (is_avoided(url, link) || self.scope.objection(url).is_some(), !link.is_shown, url.query().is_some())
            });
            let is_repeated =
                |(url, link): &(Url, Control)| group.iter().any(|other| other.1.name == link.name && other.0 != *url);
            let name_repeats = repeats && is_repeated(&group[0]);
            let mut names = BTreeSet::new();
            group.retain(|(_, link)| names.insert(link.name.clone()));
            group.truncate(if repeats { 1 } else { MAX_NAMES });
            let shown = group.iter().map(|(_, link)| link).filter(|link| link.is_shown && opener.is_none());
            let mut selectors = self.selectors(shown).await?.into_iter();
            repeats.then(|| self.leave_out(Reason::SameTemplate, &to));
            for (url, link) in group {
                let selector = link.is_shown.then(|| selectors.next()).flatten();
                match self.scope.holds(&url) {
                    true if is_avoided(&url, &link) => {
                        self.leave_out(Reason::Risky, format!("link {:?} to {to}", link.name))
                    }
                    true if link.is_file => self.leave_out(Reason::NotAPage, &to),
                    _ => self.lead_to(url, to.clone(), selector.iter().cloned().collect()),
                }
                self.found.links.push(Link { to: to.clone(), name: link.name, selector, repeats: name_repeats });
            }
        }
        for form in survey.forms {
            self.form_keys.push(form.key.clone());
            self.found.forms.push(form.for_graph(opener, &self.scope));
        }
        Ok(())
    }

    async fn press(&self, selector: &str) -> Result<()> {
        let target: Target = selector.parse().map_err(|_| ToolError::invalid(format!("{selector} is no selector.")))?;
        let found: Value = self.page.call(&self.page.tab, "locate", &json!({ "target": target.for_page(0) })).await?;
        let mark = self.page.mark();
        self.page.aim_nowhere().await?;
        // A click that ends the document has no answer.
        drop(self.page.surveyor::<Value>("press", found["ref"].clone()).await);
        self.page.settle(&self.page.tab, &mark, false).await?;
        self.dismiss_dialog().await;
        Ok(())
    }

    async fn try_buttons(&mut self, buttons: Vec<Control>, home: &Url) -> Result<()> {
        // One row stands for all, and so does one of the buttons that each row has.
        let kind_of = |button: &Control| (!button.is_row).then(|| button.name.replace(char::is_numeric, ""));
        let mut counts = BTreeMap::<_, usize>::new();
        let is_first = |button: &Control| {
            let count = counts.entry(kind_of(button)).or_default();
            *count += 1;
            // Buttons without a name are of no one kind.
            *count == 1 || (button.name.is_empty() && !button.is_row && *count <= MAX_NAMES)
        };
        let mut buttons: Vec<Control> = buttons.into_iter().filter(is_first).collect();
        let mut is_crowded = buttons.len() > MAX_BUTTONS;
        buttons.truncate(MAX_BUTTONS);
        let selectors = self.selectors(buttons.iter()).await?;
        let mut is_disturbed = false;
        for (control, selector) in buttons.into_iter().zip(selectors) {
            let (repeats, is_risky) = (counts[&kind_of(&control)] > 1, control.is_risky());
            let mut button = Button { name: control.name, selector, repeats, ..Button::default() };
            if is_risky {
                self.leave_out(Reason::Risky, format!("button {:?} on {}", button.name, self.found.path));
            } else if Instant::now() + RESERVE > self.page.cx.call.deadline {
                is_crowded = true;
            } else {
                let tried = self.try_button(&mut button, home, is_disturbed).await;
                is_disturbed = tried.unwrap_or_else(|_| {
                    self.leave_out(Reason::Failed, format!("button {:?} on {}", button.name, self.found.path));
                    true
                });
            }
            self.found.buttons.push(button);
        }
        is_crowded.then(|| self.leave_out(Reason::Crowded, format!("buttons of {}", self.found.path)));
        Ok(())
    }

    /// Notes what a click does. True if the page has to be opened again afterwards.
    async fn try_button(&mut self, button: &mut Button, home: &Url, is_disturbed: bool) -> Result<bool> {
        let pressed = if is_disturbed { None } else { Some(self.press(&button.selector).await) };
        // An earlier click may have hidden it.
        match pressed {
            Some(Err(error)) if error.kind != ErrorKind::NotFound => return Err(error),
            Some(Ok(())) => {}
            _ => {
                self.open().await?;
                self.first_survey().await?;
                self.take_blocked().await;
                self.press(&button.selector).await?;
            }
        }
        let blocked = self.take_blocked().await;
        button.sends = blocked.into_iter().filter(|request| !self.found.requests.contains(request)).collect();
        let here = config::web_url(&self.page.with_tab(|tab| tab.url.clone())).map_err(ToolError::invalid)?;
        if template_of(&here) != template_of(home) {
            button.to = Some(template_of(&here));
            self.lead_to(here.clone(), template_of(&here), vec![button.selector.clone()]);
            return Ok(true);
        }
        let survey = self.survey().await?;
        let shows_a_form = !survey.forms.is_empty();
        self.take_in(survey, Some(&button.selector)).await?;
        Ok(shows_a_form || address_of(&here) != address_of(home))
    }
}
