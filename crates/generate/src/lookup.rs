//! What a step's words name in the graph. No match is an error, and so are two.

use crate::task::composed;
use graph::{Button, Field, Form, Page};
use input::suggestion;
use intent::Element;

/// Letter case, spacing, curly apostrophes and a label's colon or star do not count.
pub fn same(one: &str, other: &str) -> bool {
    let plain = |text: &str| {
        let text = composed(text).trim_matches([' ', ':', '*']).to_lowercase().replace('’', "'");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    plain(one) == plain(other)
}

/// What a mission calls it.
pub fn key_of(field: &Field) -> &str {
    [&field.label, &field.name].into_iter().find(|key| !key.is_empty()).unwrap_or(&field.selector)
}

fn names(element: &Element, name: &str) -> bool {
    same(&element.name, name) || element.longer_name.as_ref().is_some_and(|longer| same(longer, name))
}

fn place(pages: &[&Page]) -> String {
    match pages {
        [page] => page.path.clone(),
        _ => "any page that this can be".to_owned(),
    }
}

/// A link or a button.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub page: &'a Page,
    pub name: &'a str,
    pub selector: Option<&'a str>,
    pub to: Option<&'a str>,
    pub button: Option<&'a Button>,
    /// The form that it submits.
    pub form: Option<&'a Form>,
    repeats: bool,
}

impl<'a> Control<'a> {
    pub fn of_button(page: &'a Page, form: Option<&'a Form>, button: &'a Button) -> Self {
        let Button { name, selector, to, repeats, .. } = button;
        Self { page, name, selector: Some(selector), to: to.as_deref(), button: Some(button), form, repeats: *repeats }
    }

    /// Whether its selector leads to one row of many. A list may have had only that row when it was mapped.
    /// `filled` is the form being filled, whose buttons the task has already chosen.
    pub fn needs_row(&self, filled: Option<&Form>) -> bool {
        let is_in_row = self.button.is_some_and(|button| button.selector.contains(":has-text("));
        self.repeats || (is_in_row && (filled.is_none() || self.form != filled))
    }
}

/// Where a task may be, and what it has opened there.
pub struct View<'a> {
    pub pages: Vec<&'a Page>,
    /// The selectors of the buttons that were clicked.
    pub clicked: Vec<&'a str>,
}

impl<'a> View<'a> {
    pub fn of(pages: impl IntoIterator<Item = &'a Page>) -> Self {
        Self { pages: pages.into_iter().collect(), clicked: Vec::new() }
    }

    fn forms(&self) -> impl Iterator<Item = (&'a Page, &'a Form)> {
        self.pages.iter().flat_map(|page| page.forms.iter().map(move |form| (*page, form)))
    }

    fn is_open(&self, form: &Form) -> bool {
        form.opened_by.as_deref().is_none_or(|opener| self.clicked.contains(&opener))
    }

    /// All that `element` can mean: one control, or several if it names a row or they are alike on several pages.
    /// `filled` is the form being filled, whose own buttons come first.
    pub fn controls(&self, element: &Element, filled: Option<&Form>) -> Result<Vec<Control<'a>>, String> {
        let mut all = Vec::new();
        for page in &self.pages {
            all.extend(page.buttons.iter().map(|button| Control::of_button(page, None, button)));
            all.extend(page.links.iter().map(|link| {
                let (selector, to) = (link.selector.as_deref(), Some(link.to.as_str()));
                Control { page, name: &link.name, selector, to, button: None, form: None, repeats: link.repeats }
            }));
        }
        for (page, form) in self.forms().filter(|(_, form)| self.is_open(form)) {
            all.extend(form.buttons.iter().map(|button| Control::of_button(page, Some(form), button)));
        }
        let mut found: Vec<_> = all.iter().copied().filter(|control| names(element, control.name)).collect();
        let mut prefer = |wanted: &dyn Fn(&Control) -> bool| {
            if found.iter().any(wanted) {
                found.retain(wanted);
            }
        };
        prefer(&|control| element.role.is_some_and(|role| (role == "link") == control.button.is_none()));
        prefer(&|control| filled.is_some() && control.form == filled);
        prefer(&|control| control.selector.is_some());
        let (name, place) = (&element.name, place(&self.pages));
        let Some(first) = found.first() else {
            let advice = suggestion(name, all.iter().map(|control| control.name).filter(|name| !name.is_empty()));
            return Err(format!("The graph has no link or button {name:?} on {place}. {advice}"));
        };
        let differs =
            |other: &Control| other.selector != first.selector && (other.to.is_none() || other.to != first.to);
        if element.row.is_none() && found.iter().any(|control| control.needs_row(filled) || differs(control)) {
            let each: Vec<_> = found.iter().take(6).filter_map(|control| control.to.or(control.selector)).collect();
            return Err(format!(
                "There are several {name:?} on {place} ({}). Name its row, or go to the page by its path.",
                each.join(", ")
            ));
        }
        Ok(found)
    }

    /// The field that `fits`. One of `filled`, or of a form that was opened, comes first.
    fn only(
        &self,
        element: &Element,
        filled: Option<&Form>,
        fits: impl Fn(&Field) -> bool,
    ) -> Result<Found<'a>, String> {
        let name = &element.name;
        let all = || self.forms().flat_map(|(page, form)| form.fields.iter().map(move |field| (page, form, field)));
        let (mut found, shut): (Vec<_>, Vec<_>) =
            all().filter(|(_, _, field)| fits(field)).partition(|(_, form, _)| self.is_open(form));
        let rank = |(_, form, _): &Found| (Some(*form) == filled, form.opened_by.is_some());
        let best = found.iter().map(rank).max();
        found.retain(|each| Some(rank(each)) == best);
        let place = place(&self.pages);
        match (found.as_slice(), shut.first().and_then(|(_, form, _)| form.opened_by.as_ref())) {
            ([(_, _, field)], _) if field.repeats && element.row.is_none() => {
                Err(format!("There are several fields {name:?} on {place}. Name its row."))
            }
            ([one], _) => Ok(*one),
            ([], Some(opener)) => Err(format!("{name:?} shows only after a click on {opener}. Add that step.")),
            ([], None) => {
                let advice = suggestion(name, all().map(|(_, _, field)| key_of(field)));
                Err(format!("The graph has no field {name:?} on {place}. {advice}"))
            }
            _ => Err(format!(
                "There are several fields {name:?} on {place}. Go to its page, or fill another field of its form, first."
            )),
        }
    }

    pub fn field(&self, element: &Element, filled: Option<&Form>) -> Result<Found<'a>, String> {
        let labelled = |field: &Field| names(element, &field.label);
        let has_label = self.forms().any(|(_, form)| form.fields.iter().any(labelled));
        self.only(element, filled, |field| if has_label { labelled(field) } else { names(element, &field.name) })
    }

    /// The group that has a radio of this name.
    pub fn radio(&self, element: &Element, filled: Option<&Form>) -> Result<Found<'a>, String> {
        let has_it = |field: &Field| field.r#type == "radio" && field.options.iter().any(|own| names(element, own));
        self.only(element, filled, has_it)
    }

    pub fn file_input(&self, filled: Option<&Form>) -> Result<Found<'a>, String> {
        self.only(&Element { name: "for a file".to_owned(), ..Element::default() }, filled, |field| {
            field.r#type == "file"
        })
    }
}

pub type Found<'a> = (&'a Page, &'a Form, &'a Field);
