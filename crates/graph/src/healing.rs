//! Carries a mission's heal over to the graph.

use crate::{Graph, Page, fits};

/// A selector that a mission has given up, and the one that took its place.
pub struct Heal<'a> {
    /// The template of the page on which it happened.
    pub path: &'a str,
    /// What the mission calls the field, if it is one.
    pub field: Option<&'a str>,
    pub from: &'a str,
    pub to: &'a str,
}

impl Heal<'_> {
    /// The text of a last part such as `submit="Save"`, by which a form action finds what it has no selector for.
    fn named(&self, engine: &str) -> Option<String> {
        serde_json::from_str(self.from.rsplit(" >> ").next()?.strip_prefix(engine)?).ok()
    }

    fn apply(&self, page: &mut Page) -> bool {
        let (submit, field) = (self.named("submit="), self.named("field=").and(self.field));
        let (mut same, mut named) = (Vec::new(), Vec::new());
        let mut sort = |selector, is_same: bool, is_named: bool| match (is_same, is_named) {
            (true, _) => same.push(selector),
            (false, true) => named.push(selector),
            (false, false) => {}
        };
        let links = page.links.iter_mut().filter_map(|link| link.selector.as_mut());
        let mut plain: Vec<_> = links.chain(page.buttons.iter_mut().map(|button| &mut button.selector)).collect();
        plain.extend(&mut page.clicks);
        for form in &mut page.forms {
            plain.extend(&mut form.opened_by);
            for own in &mut form.fields {
                let is_named = field.is_some_and(|key| key.eq_ignore_ascii_case(&own.label) || key == own.name);
                let is_same = own.selector == self.from;
                sort(&mut own.selector, is_same, is_named);
            }
            for own in &mut form.buttons {
                let (is_same, is_named) = (own.selector == self.from, submit.as_ref() == Some(&own.name));
                sort(&mut own.selector, is_same, is_named);
            }
        }
        same.extend(plain.into_iter().filter(|selector| *selector == self.from));
        // A name that two controls share does not say which was healed.
        let healed = if same.is_empty() && named.len() == 1 { named } else { same };
        healed.into_iter().map(|selector| self.to.clone_into(selector)).count() > 0
    }
}

impl Graph {
    /// Whether that changed anything. A selector that only holds for one run is not taken.
    pub fn heal(&mut self, heal: &Heal) -> bool {
        let exact = self.pages.iter().position(|page| page.path == heal.path);
        let page = exact.or_else(|| self.pages.iter().position(|page| fits(&page.path, heal.path)));
        !heal.to.contains("{{") && page.is_some_and(|at| heal.apply(&mut self.pages[at]))
    }
}
