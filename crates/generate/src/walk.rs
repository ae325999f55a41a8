//! Follows a task's steps through the graph, and writes an action for each.

use crate::{
    Site,
    legs::{Legs, Save},
    lookup::{Control, Found, View, key_of, same},
    record::Record,
};
use config::{Secrets, is_sensitive_name};
use graph::{Field, Form, Page, address_of, fits, is_risky_name, template_of};
use intent::{Act, Claim, Click, Element, Password, Passwords};
use protocol::ToolError;
use serde_json::{Value, json};
use url::Url;

type Taken = Result<(), String>;

pub struct Walk<'a> {
    site: &'a Site<'a>,
    origin: Url,
    view: View<'a>,
    target_url: String,
    actions: Vec<Value>,
    /// The form being filled, and what has gone into it.
    filled: Option<(&'a Page, &'a Form)>,
    typed: Vec<(&'a Field, Value)>,
    record: Record,
    /// Every text that the task has typed, by which it may name what it has made.
    texts: Vec<String>,
    /// Each with the number of actions up to its own.
    saves: Vec<(usize, Save<'a>)>,
    passwords: Passwords,
    notes: Vec<String>,
}

fn tool(name: &str, args: Value) -> Value {
    json!({ "tool": name, "args": args })
}

fn is_check(action: &Value) -> bool {
    action["tool"].as_str().is_some_and(|tool| tool.starts_with("verify_"))
}

/// Whether `text` is a value anywhere in `value`.
fn holds_text(value: &Value, text: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds_text(item, text)),
        Value::Object(object) => object.values().any(|item| holds_text(item, text)),
        _ => value == text,
    }
}

impl<'a> Walk<'a> {
    pub fn new(site: &'a Site<'a>) -> protocol::Result<Self> {
        let graph = site.graph;
        let origin = config::web_url(&graph.origin).map_err(ToolError::invalid)?;
        let start = graph.page(&graph.start).ok_or_else(|| ToolError::invalid("The graph lacks its start page."))?;
        let (actions, filled, typed, record, texts, saves, passwords, notes) = Default::default();
        let (view, target_url) = (View::of([start]), format!("{}{}", graph.origin, start.url));
        Ok(Self { site, origin, view, target_url, actions, filled, typed, record, texts, saves, passwords, notes })
    }

    pub fn take(&mut self, act: &Act) -> Taken {
        let form = self.filled.map(|(_, form)| form);
        match act {
            Act::Go { url } => self.go(url),
            Act::Click { element, how: Click::Single } => self.click(element),
            Act::Click { element, .. } | Act::Hover { element } => {
                self.view.controls(element, form)?;
                self.as_written(act)
            }
            Act::Submit => {
                let (page, form) = self.filled.ok_or("No form has been filled.")?;
                let button = form.buttons.first().filter(|button| !is_risky_name(&button.name));
                let button = button.ok_or("The form has no button that plainly sends it. Say which to click.")?;
                let control = Control::of_button(page, Some(form), button);
                if control.needs_row(Some(form)) {
                    return Err(format!("There are several {:?}. Say which to click, by its row.", button.name));
                }
                self.press(&[control], button.selector.clone(), None);
                Ok(())
            }
            Act::Type { field, text } => self.type_into(field, text, false),
            Act::TypePassword { field, password } => self.type_into(field, &password.0, true),
            Act::Select { field, options } => self.select(field, options),
            Act::Check { field, checked } => self.check(field, *checked),
            Act::Upload { field, .. } => {
                field.as_ref().map_or_else(|| self.view.file_input(form), |field| self.view.field(field, form))?;
                self.as_written(act)
            }
            Act::Press { key } if key == "Enter" => {
                self.as_written(act)?;
                if let Some((page, form)) = self.filled {
                    self.save(page, Some(form), form.buttons.first());
                }
                Ok(())
            }
            Act::LogIn { user, .. } => self.log_in(act, user),
            Act::Back | Act::Forward => {
                self.arrive(&self.site.graph.pages);
                self.as_written(act)
            }
            Act::Reload => {
                let record = self.record.clone();
                self.arrive(self.view.pages.clone());
                self.record = record;
                self.as_written(act)
            }
            Act::Verify(Claim::Checked { field, .. }) => {
                self.view.field(field, form).or_else(|why| self.view.radio(field, form).map_err(|_| why))?;
                self.as_written(act)
            }
            _ => self.as_written(act),
        }
    }

    /// For a step that needs no selector from the graph.
    fn as_written(&mut self, act: &Act) -> Taken {
        let steps = act.steps(&mut self.passwords);
        self.actions.extend(steps.into_iter().map(|step| tool(&step.tool, step.args.into())));
        Ok(())
    }

    fn arrive(&mut self, pages: impl IntoIterator<Item = &'a Page>) {
        (self.view, self.record) = (View::of(pages), Record::default());
        self.leave_form();
    }

    fn leave_form(&mut self) {
        if let Some((page, _)) = self.filled.take().filter(|_| !self.typed.is_empty()) {
            self.notes.push(format!("Not checked: what is filled in on {}, since no step sends it.", page.path));
        }
        self.typed.clear();
    }

    fn go(&mut self, written: &str) -> Taken {
        let graph = self.site.graph;
        let url = self.origin.join(written).map_err(|error| format!("That is no address: {error}."))?;
        if url.origin() != self.origin.origin() {
            return Err(format!("The graph is of {}. Give a path, or map this origin.", graph.origin));
        }
        let (path, address) = (template_of(&url), address_of(&url));
        let page = graph.page(&path).or_else(|| graph.page(&format!("{path}/")));
        let page = page.or_else(|| graph.pages.iter().find(|page| page.url == address && page.clicks.is_empty()));
        let page = page.or_else(|| graph.pages.iter().find(|page| fits(&page.path, &path))).ok_or_else(|| {
            let advice = input::suggestion(&path, graph.pages.iter().map(|page| page.path.as_str()));
            format!("The graph has no page {path}. {advice}")
        })?;
        if !page.clicks.is_empty() {
            return Err(format!("{path} does not load by its address. Go to {}, and click from there.", page.url));
        }
        // As written, since parsing encodes the braces of a placeholder.
        let address = if written.starts_with('/') { written } else { &address };
        if self.actions.is_empty() {
            self.target_url = format!("{}{address}", graph.origin);
        } else {
            self.actions.push(tool("browser_navigate", json!({ "url": address })));
        }
        self.arrive([page]);
        self.record.address = Some(address.to_owned());
        Ok(())
    }

    fn log_in(&mut self, act: &Act, user: &str) -> Taken {
        match &self.site.login {
            Some((_, login)) if holds_text(&login["actions"], user) && self.actions.is_empty() => Ok(()),
            Some((path, _)) => Err(format!(
                "The mission starts signed in by {path}, and can only do so first and as that user. Map the site with a login for {user}."
            )),
            None => {
                self.arrive(&self.site.graph.pages);
                self.as_written(act)
            }
        }
    }

    fn click(&mut self, element: &Element) -> Taken {
        match self.view.controls(element, self.filled.map(|(_, form)| form)) {
            Ok(found) => {
                let selector = found[0].selector.filter(|_| element.row.is_none());
                self.press(&found, selector.map_or_else(|| element.target(), str::to_owned), element.row.as_ref());
            }
            // What the task has made was not there to be mapped.
            Err(_) if self.texts.contains(&element.name) => {
                self.actions.push(tool("browser_click", json!({ "target": element.target() })));
                self.arrive(&self.site.graph.pages);
                self.record.text = Some(element.name.clone());
            }
            Err(why) => return Err(why),
        }
        Ok(())
    }

    /// A step in a row is about that row, whatever the page is about.
    fn name_row(&mut self, row: Option<&String>) {
        if row.is_some() {
            self.record = Record { address: None, text: row.cloned() };
        }
    }

    /// The last action, if it is a form's that can take more.
    fn open_action(&mut self) -> Option<&mut Value> {
        self.actions.last_mut().filter(|action| action["submit"] == false)
    }

    fn press(&mut self, found: &[Control<'a>], target: String, row: Option<&String>) {
        let (control, graph) = (found[0], self.site.graph);
        self.name_row(row);
        let submits_filled = control.form.is_some() && control.form == self.filled.map(|(_, form)| form);
        match self.open_action().filter(|_| submits_filled && control.selector == Some(&target)) {
            Some(action) => action["submit"] = target.into(),
            None => self.actions.push(tool("browser_click", json!({ "target": target }))),
        }
        let commits = |button: &graph::Button| {
            let opens = control.page.forms.iter().any(|form| form.opened_by.as_ref() == Some(&button.selector));
            let is_named_so = heal::commits_a_form(&heal::Words::of(&button.name)) && !self.typed.is_empty();
            control.form.is_some() || !button.sends.is_empty() || (is_named_so && !opens)
        };
        if control.button.is_some_and(commits) {
            if control.form.is_some() && !submits_filled {
                self.leave_form();
            }
            // Where it may be on one of several pages, so may its request.
            let is_known = found.iter().all(|other| other.form == control.form && other.button == control.button);
            let form = control.form.or(self.filled.map(|(_, form)| form));
            self.save(control.page, form.filter(|_| is_known), control.button.filter(|_| is_known));
        } else if control.to.is_some() {
            let pages: Option<Vec<_>> = found.iter().map(|control| graph.page(control.to?)).collect();
            self.arrive(pages.unwrap_or_default());
            self.name_row(row);
        } else {
            self.view.clicked.extend(control.selector);
            if is_risky_name(control.name) {
                self.notes
                    .push(format!("Not checked: what {:?} sends or stores, since map never presses it.", control.name));
            }
        }
    }

    fn save(&mut self, page: &'a Page, form: Option<&'a Form>, button: Option<&'a graph::Button>) {
        let save = Save { page, form, button, typed: std::mem::take(&mut self.typed), record: self.record.clone() };
        self.saves.push((self.actions.len(), save));
        // The crawl sends nothing, so it has not seen where this leads.
        self.arrive(&self.site.graph.pages);
    }

    fn find(&self, element: &Element) -> Result<Found<'a>, String> {
        self.view.field(element, self.filled.map(|(_, form)| form))
    }

    fn type_into(&mut self, element: &Element, text: &str, is_password: bool) -> Taken {
        let found @ (_, _, field) = self.find(element)?;
        match field.r#type.as_str() {
            "checkbox" | "switch" | "file" => {
                Err(format!("{:?} is a {} field, and takes no text.", element.name, field.r#type))
            }
            _ if !field.options.is_empty() && !is_password => self.select(element, &[text.to_owned()]),
            kind if is_password || kind == "password" || is_sensitive_name(&field.name) => {
                let act = Act::TypePassword { field: element.clone(), password: Password(text.to_owned()) };
                let placeholder =
                    act.steps(&mut self.passwords).first().and_then(|step| step.args.get("text").cloned());
                self.fill(element, found, placeholder.unwrap_or_default())
            }
            _ => {
                self.texts.push(text.to_owned());
                self.fill(element, found, text.into())
            }
        }
    }

    fn select(&mut self, element: &Element, options: &[String]) -> Taken {
        let found @ (_, _, field) = self.find(element)?;
        let is_own_list = ["combobox", "listbox"].contains(&field.r#type.as_str());
        if !(is_own_list || field.r#type == "radio" || field.r#type.starts_with("select")) {
            return Err(format!("{:?} is a {} field, and has no options.", element.name, field.r#type));
        }
        let label = |option: &String| {
            let may_be_there =
                is_own_list || field.more_options || self.texts.contains(option) || option.contains("{{");
            let listed = field.options.iter().find(|own| *own == option);
            let listed = listed.or_else(|| field.options.iter().find(|own| same(own, option)));
            listed.or(may_be_there.then_some(option)).cloned().ok_or_else(|| {
                let advice = input::suggestion(option, field.options.iter().map(String::as_str));
                format!("{:?} has no option {option:?} in the graph. {advice}", element.name)
            })
        };
        let labels = options.iter().map(label).collect::<Result<Vec<_>, _>>()?;
        self.fill(element, found, if let [one] = labels.as_slice() { json!(one) } else { json!(labels) })
    }

    fn check(&mut self, element: &Element, checked: bool) -> Taken {
        match self.find(element) {
            Ok(found) if ["checkbox", "switch"].contains(&found.2.r#type.as_str()) => {
                self.fill(element, found, checked.into())
            }
            Ok((_, _, field)) => Err(format!("{:?} is a {} field, and cannot be checked.", element.name, field.r#type)),
            Err(why) => {
                let radio = self.view.radio(element, self.filled.map(|(_, form)| form)).ok().filter(|_| checked);
                self.fill(element, radio.ok_or(why)?, element.name.as_str().into())
            }
        }
    }

    fn fill(&mut self, element: &Element, (page, form, field): Found<'a>, value: Value) -> Taken {
        let (key, is_same_form) = (key_of(field), self.filled.is_some_and(|(_, filled)| filled == form));
        if !is_same_form {
            self.leave_form();
        }
        if !is_same_form || self.open_action().is_none_or(|action| !action["test_data"][key].is_null()) {
            self.actions.push(json!({ "test_data": {}, "selectors": {}, "submit": false }));
        }
        if let Some(action) = self.open_action() {
            action["test_data"][key] = value.clone();
            action["selectors"][key] =
                element.row.as_ref().map_or_else(|| field.selector.clone(), |_| element.field()).into();
        }
        (self.filled, self.view.pages) = (Some((page, form)), vec![page]);
        self.name_row(element.row.as_ref());
        self.typed.retain(|(earlier, _)| *earlier != field);
        self.typed.push((field, value));
        Ok(())
    }

    /// The checks of each save, which depend on the steps around it.
    fn legs(&mut self) -> Vec<(usize, Legs)> {
        let mut all: Vec<(usize, Legs)> = Vec::new();
        for (after, save) in &self.saves {
            let checks =
                self.actions[*after..].iter().take_while(|action| is_check(action)).map(|check| &check["args"]);
            let shown: Vec<_> =
                checks.filter(|args| args["expect"] == "visible").filter_map(|args| args["text"].as_str()).collect();
            let earlier: Vec<_> = all.iter().filter_map(|(_, legs)| legs.row.as_ref()).collect();
            let legs = save.legs(self.site.tables.as_deref().map_err(String::clone), &shown, &earlier, &mut self.notes);
            all.push((*after, legs));
        }
        all
    }

    /// The mission's own keys, and the notes.
    pub fn finish(mut self) -> (Value, Vec<String>) {
        self.leave_form();
        let (mut points, mut unique) = (Value::Null, Vec::new());
        let mut is_checked_later = false;
        for (after, mut legs) in self.legs().into_iter().rev() {
            let is_last = self.actions[after..].iter().all(is_check) && !is_checked_later;
            is_checked_later = true;
            let has_ui = self.actions[after..].iter().any(|action| action["tool"] == "verify_ui");
            // A text from an earlier run must not pass for the one that was just typed.
            for check in self.actions[after..].iter_mut().take_while(|action| is_check(action)) {
                let is_typed = |text: &str| legs.texts.iter().any(|typed| text.contains(typed));
                if check["args"]["expect"] == "visible" && check["args"]["text"].as_str().is_some_and(is_typed) {
                    check["args"]["expect"] = "new".into();
                }
            }
            unique.append(&mut legs.unique);
            let before = legs.before.take();
            if is_last {
                self.actions.extend(legs.absence.take().map(|(name, args)| tool(name, args)));
                points = legs.points(has_ui, &mut self.notes);
            } else {
                self.actions.splice(after..after, legs.checks().map(|(name, args)| tool(name, args)));
            }
            if let Some((name, args)) = before {
                self.actions.insert(after - 1, tool(name, args));
            }
        }
        if !is_checked_later {
            self.notes
                .push("Not checked: the API and the database, since no step is known to send anything.".to_owned());
        }
        let mut body = json!({ "target_url": self.target_url, "actions": self.actions, "verification_points": points });
        unique.sort();
        unique.dedup();
        self.notes.extend(mission::make_unique(&mut body, &unique));
        let unset = self.passwords.0.keys().map(|name| Secrets::variable(name));
        self.notes.extend(
            unset.map(|variable| format!("Set {variable} to the password in the task. The mission does not hold it.")),
        );
        (body, self.notes)
    }
}
