//! Compares candidates with the words of a selector, where no run has passed yet.
//!
//! Nothing is known here of what else was on the page, so a name may differ only in ways that keep its meaning. No
//! data exists to fit these scores to: they rank the kinds of match, and the case tests pin them.

use crate::element::{Element, Kind};
use crate::generated::{stable_classes, stable_id};
use crate::lexicon::{Actions, are_synonyms, commits_a_form, is_filler, is_markup};
use crate::profile::Profile;
use crate::recall::in_another_row;
use crate::relocate::{Gate, Seeker};
use crate::selector::{Clues, steps};
use crate::veto::{is_numbered_apart, only_spells_out, sibling_name};
use crate::words::{Words, is_number, shorten};

const EXACT: f64 = 1.0;
const REWORDED: f64 = 0.75;
const SUBMITS: f64 = 0.65;
/// Shared words only order the list that a model sees.
const RELATED: f64 = 0.4;
const GATE: Gate = Gate { threshold: 0.6, margin: 0.2 };

pub struct Wording {
    described: String,
    own: Clues,
    scopes: Vec<Clues>,
    /// Each thing that the element is called. Those that a person would read come first.
    phrases: Vec<Words>,
    readable: usize,
}

struct Match {
    score: f64,
    attribute: &'static str,
    phrase: usize,
}

impl Wording {
    pub fn new(selector: &str, field: Option<&str>) -> Self {
        let mut scopes = steps(selector);
        let own = scopes.pop().unwrap_or_default();
        let mut texts: Vec<&str> = field.into_iter().chain(own.texts.iter().map(String::as_str)).collect();
        if texts.is_empty() && own.identifiers.is_empty() && own.kind().holds_a_value() {
            // In `.group:has-text("Tag") input` the scope's text is the label.
            texts.extend(
                scopes
                    .iter()
                    .rev()
                    .take(1)
                    .filter(|scope| !is_row(scope))
                    .flat_map(|scope| &scope.texts)
                    .map(String::as_str),
            );
        }
        let mut phrases: Vec<Words> = texts.into_iter().map(prose).filter(|phrase| !phrase.is_empty()).collect();
        let readable = phrases.len();
        phrases.extend(own.identifiers.iter().map(|text| identifier(text)).filter(|phrase| !phrase.is_empty()));
        if phrases.is_empty() {
            phrases.extend(own.classes.iter().flat_map(|class| stable_classes(class)).map(identifier));
            phrases.retain(|phrase| !phrase.is_empty());
        }
        if phrases.is_empty() && own.input_type == "submit" {
            phrases.push(Words::of("submit"));
        }
        let described =
            field.map_or_else(|| format!("`{}`", shorten(selector, 80)), |field| format!("the field \"{field}\""));
        Self { described, own, scopes, phrases, readable }
    }

    fn best_match(&self, candidate: &Element) -> Option<Match> {
        let link = candidate.href.split('?').next().unwrap_or_default();
        let unlabelled = candidate.kind().holds_a_value() && candidate.caption().is_empty();
        let attributes = [
            ("name", prose(candidate.caption())),
            ("label", prose(&candidate.label)),
            ("placeholder", prose(&candidate.placeholder)),
            ("title", prose(&candidate.title)),
            ("name attribute", identifier(&candidate.name_attr)),
            ("id", identifier(stable_id(&candidate.id))),
            ("test id", identifier(&candidate.test_id)),
            ("link", identifier(link)),
            ("neighbouring text", prose(if unlabelled { &candidate.neighbour_text } else { "" })),
        ];
        /// The attributes from here on are not shown as the name.
        const FIRST_UNSEEN: usize = 4;
        let name = &attributes[0].1;
        let mut best: Option<Match> = None;
        for (index, phrase) in self.phrases.iter().enumerate() {
            let by_name = likeness(phrase, name, candidate);
            for (position, (attribute, words)) in attributes.iter().enumerate() {
                let mut score = if position == 0 { by_name } else { likeness(phrase, words, candidate) };
                // What a person reads outranks the markup: `name="name"` under "Company" is not the item's name.
                let contradicted = position >= FIRST_UNSEEN && !name.is_empty() && by_name < SUBMITS;
                if contradicted && (score < EXACT || (index < self.readable && !candidate.kind().holds_a_value())) {
                    score = score.min(RELATED);
                } else if contradicted || (position >= FIRST_UNSEEN && index < self.readable) {
                    score = score.min(REWORDED);
                }
                if score > best.as_ref().map_or(0.0, |best| best.score) {
                    best = Some(Match { score, attribute, phrase: index });
                }
            }
        }
        best
    }

    fn other_sort(&self, candidate: &Element) -> bool {
        let (wanted, kind) = (self.own.kind(), candidate.kind());
        // A bare `input` may be a button or a checkbox.
        let any_input = self.own.tag == "input" && self.own.input_type.is_empty() && candidate.tag == "input";
        let secret = self.own.input_type == "password";
        !(any_input || wanted.can_become(kind))
            || (self.own.takes_a_value && kind == Kind::Link)
            || (secret && candidate.input_type != "password")
    }

    fn out_of_scope(&self, candidate: &Element) -> Option<String> {
        let in_a_row = !candidate.row.is_empty() && Words::of(&candidate.row) != Words::of(candidate.caption());
        for scope in &self.scopes {
            let around = if in_a_row || is_row(scope) {
                Words::of(&candidate.row)
            } else {
                Words::of(
                    &[candidate.caption(), &candidate.name_attr, &candidate.region, &candidate.neighbour_text]
                        .join(" "),
                )
            };
            let holds_texts = scope.texts.iter().all(|text| {
                let text = Words::of(text);
                around.has_phrase(text.as_str())
                    || (!is_row(scope) && Words::of(&candidate.region).has_phrase(text.as_str()))
            });
            let numbered = scope.identifiers.iter().any(|id| Words::of(id).iter().any(is_number));
            let unknown_row = scope.texts.is_empty() && (numbered || (scope.positional && (in_a_row || is_row(scope))));
            if in_a_row && (!holds_texts || unknown_row) {
                return Some(in_another_row(candidate));
            }
            let wants_a_dialog = [&scope.tag, &scope.role]
                .into_iter()
                .chain(&scope.classes)
                .any(|word| word == "dialog" || word == "modal");
            if !holds_texts
                || unknown_row
                || (wants_a_dialog && !candidate.in_dialog())
                || names_another_place(scope, candidate)
            {
                return Some("is outside the part of the page that the selector names".to_owned());
            }
        }
        None
    }
}

fn is_row(scope: &Clues) -> bool {
    matches!(scope.tag.as_str(), "tr" | "li") || matches!(scope.role.as_str(), "row" | "listitem")
}

/// `#alice .delete` is not Bob's button, and `#billing #zip` no field of the shipping form.
fn names_another_place(scope: &Clues, candidate: &Element) -> bool {
    let is_layout = |word: &str| matches!(word, "main" | "content" | "container" | "app" | "root" | "page" | "wrapper");
    let named = identifier(&scope.identifiers.join(" ")).without(is_layout);
    let Element { form, region, id, name_attr, row, subject, .. } = candidate;
    let subject = if form.is_empty() { subject.as_str() } else { "" };
    let around = identifier(&[form.as_str(), region, id, name_attr, row, subject].join(" "));
    !named.is_empty() && !named.iter().any(|word| around.has(word))
}

fn prose(text: &str) -> Words {
    if text.is_empty() { Words::default() } else { Words::of(&text.replace("-mail", "mail")).without(is_filler) }
}

fn identifier(text: &str) -> Words {
    if text.is_empty() { Words::default() } else { Words::of_identifier(text).without(is_markup) }
}

fn likeness(wanted: &Words, found: &Words, candidate: &Element) -> f64 {
    if found.is_empty() {
        return 0.0;
    }
    if wanted.reads_as(found) {
        return EXACT;
    }
    let kind = candidate.kind();
    if kind == Kind::Button && wanted.as_str() == "submit" && commits_a_form(found) {
        let submits = !candidate.form.is_empty() || candidate.input_type == "submit";
        return if submits { SUBMITS } else { RELATED };
    }
    if !kind.holds_a_value() && are_synonyms(wanted, found) {
        return REWORDED;
    }
    if !wanted.iter().any(|word| found.has(word)) {
        return 0.0;
    }
    if only_spells_out(wanted, found, candidate) { REWORDED } else { RELATED * wanted.bag().overlap(&found.bag()) }
}

impl Seeker for Wording {
    fn gate(&self) -> Gate {
        GATE
    }

    fn wanted(&self) -> String {
        self.described.clone()
    }

    fn score(&self, candidate: &Element) -> f64 {
        // Too little to settle a choice: it orders candidates that the words can't.
        let same_sort = if self.own.kind() == candidate.kind() { 0.02 } else { 0.0 };
        self.best_match(candidate).map_or(0.0, |found| found.score) + same_sort
    }

    fn veto(&self, candidate: &Element) -> Option<String> {
        if self.other_sort(candidate) {
            return Some("is another sort of control".to_owned());
        }
        if let Some(reason) = self.out_of_scope(candidate) {
            return Some(reason);
        }
        let profile = Profile::of(candidate);
        let name = prose(candidate.caption());
        if !matches!(profile.kind, Kind::Field | Kind::Choice) {
            let asked = self.phrases.iter().map(Actions::of).fold(Actions::default(), Actions::and);
            let shown = Actions::of(&name);
            let named_exactly = self.phrases[..self.readable].iter().any(|phrase| phrase.reads_as(&name));
            if shown.harms_beyond(asked) || (!named_exactly && profile.marked_actions().harms_beyond(asked)) {
                return Some("undoes or destroys, which the selector does not ask for".to_owned());
            }
            // "Submit" is what markup calls any form's main button.
            let any_verb = self.readable == 0 && self.phrases.iter().any(|phrase| phrase.has("submit"));
            if (asked.excludes(shown) && !any_verb) || (asked.harms_beyond(shown) && !name.is_empty()) {
                return Some("does something else".to_owned());
            }
        }
        let mut objections = self.phrases.iter().map(|phrase| {
            let numbered_apart = is_numbered_apart(phrase, &name) && !candidate.caption().ends_with(')');
            sibling_name(phrase, &name, profile.kind)
                .or_else(|| numbered_apart.then(|| "has another number".to_owned()))
        });
        objections.next().flatten()
    }

    fn doubt(&self, candidate: &Element, page: &[Element]) -> Option<String> {
        let in_a_row = !candidate.row.is_empty() && Words::of(&candidate.row) != Words::of(candidate.caption());
        if in_a_row && self.own.positional {
            return Some("may be in another row".to_owned());
        }
        let is_reworded = self.best_match(candidate).is_some_and(|found| found.score < EXACT);
        let exact_elsewhere = || {
            page.iter().any(|other| {
                self.best_match(other).is_some_and(|found| found.score >= EXACT) && self.out_of_scope(other).is_none()
            })
        };
        (is_reworded && exact_elsewhere())
            .then(|| "fits the words less well than a control that is ruled out".to_owned())
    }

    fn explain(&self, candidate: &Element) -> String {
        let Some(Match { score, attribute, phrase }) = self.best_match(candidate) else {
            return "shares no word with it".to_owned();
        };
        let words = self.phrases[phrase].as_str();
        match score {
            EXACT.. => format!("has \"{words}\" as its {attribute}"),
            SUBMITS.. => format!("says \"{words}\" in other words in its {attribute}"),
            _ => format!("has only a part of \"{words}\", or more than that, in its {attribute}"),
        }
    }

    fn confidence(&self, score: f64) -> f64 {
        0.9 * score.min(EXACT)
    }

    fn is_near_certain(&self, _: &Element, _: f64) -> bool {
        false
    }
}
