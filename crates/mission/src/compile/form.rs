//! A form action: a step for each field, and one for the submit.

use super::{Compiler, Source, at};
use crate::format::Action;
use input::{Problem, suggestion};
use protocol::{Aim, Object, Step};
use serde_json::{Value, json};

/// Whether `submit` is a selector, and not a button's name.
fn is_selector(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_ascii_lowercase() && c != '-').next().unwrap_or_default();
    let rest = &text[word.len()..];
    (word.is_empty()
        && (rest.starts_with(['#', '.', '[', ':']) || rest.starts_with("//"))
        && !rest[1..].starts_with([' ', '.']))
        || (!word.is_empty()
            && rest.starts_with(['=', '#', '.', '[', ':'])
            && rest.len() > 1
            && !rest[1..].starts_with([' ', '.']))
        || ["button", "input", "form"].contains(&word) && (rest.is_empty() || rest.starts_with(' '))
        || text.contains(" >> ")
}

impl Compiler<'_> {
    pub(super) fn form(&mut self, action: &Action) -> Result<(), Problem> {
        let (empty, path) = (Object::new(), self.source.path.clone());
        let fields = action.test_data.as_ref().unwrap_or(&empty);
        if let Some(stray) =
            action.selectors.iter().flatten().map(|(name, _)| name).find(|name| !fields.contains_key(*name))
        {
            let advice = suggestion(stray, fields.keys().map(String::as_str));
            return Err(Problem::new(format!("this is no key of test_data. {advice}"))
                .under(stray.as_str())
                .under("selectors"));
        }
        let scope = action.component_selector.as_deref().map(str::trim).filter(|scope| !scope.is_empty());
        let named = |engine: &str, name: &str| {
            format!("{}{engine}={}", scope.map_or(String::new(), |scope| format!("{scope} >> ")), json!(name))
        };
        let selected = |selector: &str| scope.map_or(selector.to_owned(), |scope| Aim::inside(selector, scope));
        let aimed = |step, field: Option<&String>| Step {
            timeout_ms: action.timeout_ms,
            aim: Some(Aim { field: field.cloned(), known: None }),
            ..step
        };
        for (name, value) in fields {
            let target = action
                .selectors
                .as_ref()
                .and_then(|all| all.get(name))
                .map_or_else(|| named("field", name), |selector| selected(selector));
            let step = match value {
                Value::Array(values) => {
                    Step::new("browser_select_option", json!({ "target": target, "values": values }))
                }
                value => Step::new(
                    "browser_fill_form",
                    json!({ "fields": [{ "target": target, "name": name, "value": value }] }),
                ),
            };
            let [value_at, target_at] =
                ["test_data", "selectors"].map(|key| at(&path, &[key.into(), name.as_str().into()]));
            self.push(
                aimed(step, Some(name)),
                Source { path: value_at.clone(), target_at, value_at, ..self.source.clone() },
            )?;
        }
        let target = match &action.submit {
            Some(Value::Bool(false)) if fields.is_empty() => {
                return Err(Problem::new("this action does nothing. Give it test_data."));
            }
            Some(Value::Bool(false)) => return Ok(()),
            Some(Value::String(selector)) if is_selector(selector) => selected(selector),
            Some(Value::String(name)) => named("submit", name),
            _ => named("submit", ""),
        };
        // Every form has a default button, so its key also says which form's.
        let key = fields
            .keys()
            .next()
            .filter(|_| target.ends_with("=\"\""))
            .map_or(String::new(), |name| format!(" after {name}"));
        let source = Source { target_at: at(&path, &["submit".into()]), key, ..self.source.clone() };
        self.push(aimed(Step::new("browser_click", json!({ "target": target })), None), source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submit_is_a_name_unless_it_reads_as_a_selector() {
        for selector in [
            "#save",
            ".primary",
            "button",
            "button[type=submit]",
            "input.go",
            "role=button[name=\"A\"]",
            "//button",
            "form button",
        ] {
            assert!(is_selector(selector), "{selector}");
        }
        for name in ["Save", "save", "Add item", "Save...", "next: pay", "... more", "Sign in to example.com", "保存"]
        {
            assert!(!is_selector(name), "{name}");
        }
    }
}
