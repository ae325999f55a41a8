//! Reads what a selector says about its element. It never fails: what it can't read says nothing.

use crate::element::Kind;

/// What one step of a selector says.
#[derive(Debug, Default)]
pub struct Clues {
    pub tag: String,
    pub role: String,
    pub input_type: String,
    /// What a person would read: a text, label, placeholder or accessible name.
    pub texts: Vec<String>,
    /// Ids, test ids, `name` attributes, values and links.
    pub identifiers: Vec<String>,
    pub classes: Vec<String>,
    /// It picks by position.
    pub positional: bool,
    /// It is `field=`, `label=` or `placeholder=`.
    pub takes_a_value: bool,
}

impl Clues {
    pub fn kind(&self) -> Kind {
        Kind::of(&self.tag, &self.role, &self.input_type)
    }

    fn attribute(&mut self, name: &str, value: &str) {
        let value = unquote(value);
        match name.trim().trim_start_matches('@').trim_end_matches(['*', '^', '$', '~', '|']) {
            "type" => self.input_type = value,
            "role" => self.role = value,
            "class" => self.classes.push(value),
            "placeholder" | "aria-label" | "title" | "alt" | "text()" | "." | "normalize-space()"
            | "normalize-space(.)" => {
                self.texts.push(value);
            }
            "name" if !self.role.is_empty() && self.tag.is_empty() => self.texts.push(value),
            "exact" | "level" | "checked" | "disabled" => {}
            _ => self.identifiers.push(value),
        }
    }
}

/// The steps from the outermost scope to the element itself, which is the last.
pub fn steps(selector: &str) -> Vec<Clues> {
    let mut steps: Vec<Clues> = Vec::new();
    for part in selector.split(" >> ").map(str::trim) {
        let (engine, rest) = part.split_once('=').unwrap_or_default();
        let text = || vec![unquote(rest)];
        match engine {
            "nth" => steps.iter_mut().rev().take(1).for_each(|step| step.positional = true),
            "named" => {
                let (name, attributes) = rest.split_at(rest.rfind("\"[role=").map_or(rest.len(), |at| at + 1));
                let role = attributes
                    .trim_start_matches("[role=")
                    .split(']')
                    .next()
                    .filter(|role| !["any", "field"].contains(role));
                steps.push(Clues {
                    texts: vec![unquote(name)],
                    role: role.unwrap_or_default().to_owned(),
                    ..Clues::default()
                });
            }
            "text" | "row" => steps.push(Clues { texts: text(), ..Clues::default() }),
            "label" | "placeholder" | "field" => {
                steps.push(Clues { texts: text(), takes_a_value: true, ..Clues::default() })
            }
            "submit" | "sender" => steps.push(Clues { texts: text(), role: "button".to_owned(), ..Clues::default() }),
            "testid" => steps.push(Clues { identifiers: text(), ..Clues::default() }),
            "role" => {
                let (role, attributes) = rest.split_at(rest.find('[').unwrap_or(rest.len()));
                steps.push(compound(attributes, Clues { role: role.trim().to_owned(), ..Clues::default() }));
            }
            "xpath" => steps.extend(xpath(rest)),
            "css" => steps.extend(css(rest)),
            _ if part.starts_with('/') => steps.extend(xpath(part)),
            _ => steps.extend(css(part)),
        }
    }
    steps
}

fn css(selector: &str) -> impl Iterator<Item = Clues> {
    // Of a list of alternatives, the first is the one that its author prefers.
    let first = pieces(selector, |letter| letter == ',').into_iter().next().unwrap_or_default();
    let separators = [' ', '>', '+', '~'];
    pieces(first, move |letter| separators.contains(&letter))
        .into_iter()
        .map(move |piece| piece.trim_start_matches(separators))
        .filter(|piece| !piece.is_empty())
        .map(|piece| compound(piece, Clues::default()))
}

fn compound(selector: &str, mut clues: Clues) -> Clues {
    for piece in pieces(selector, |letter| matches!(letter, '#' | '.' | '[' | ':')) {
        if let Some(id) = piece.strip_prefix('#') {
            clues.identifiers.push(unquote(id));
        } else if let Some(class) = piece.strip_prefix('.') {
            clues.classes.push(unquote(class));
        } else if let Some((name, value)) = bracketed(piece).and_then(|inside| inside.split_once('=')) {
            clues.attribute(name, value);
        } else if let Some(pseudo) = piece.strip_prefix(':') {
            let (name, argument) = pseudo.split_once('(').unwrap_or((pseudo, ""));
            if matches!(name, "has-text" | "text" | "text-is") {
                clues.texts.push(unquote(argument.strip_suffix(')').unwrap_or(argument)));
            } else if name == "has" {
                let inner =
                    css(argument.strip_suffix(')').filter(|inner| !inner.contains(":has(")).unwrap_or_default());
                clues.texts.extend(inner.flat_map(|step| step.texts));
            }
            clues.positional |= ["nth-", "first-", "last-"].iter().any(|start| name.starts_with(start));
        } else if !piece.starts_with('[') {
            clues.tag = piece.to_lowercase();
        }
    }
    clues
}

fn xpath(path: &str) -> impl Iterator<Item = Clues> {
    let steps = pieces(path, |letter| letter == '/').into_iter().map(|step| step.trim_start_matches('/'));
    steps.filter(|step| !step.is_empty()).map(|step| {
        let mut clues = Clues::default();
        for piece in pieces(step, |letter| letter == '[') {
            let Some(predicate) = bracketed(piece) else {
                clues.tag = piece.to_lowercase();
                continue;
            };
            for test in predicate.split(" and ") {
                let call =
                    ["contains(", "starts-with("].iter().find_map(|call| test.strip_prefix(call)?.strip_suffix(')'));
                match call.map_or_else(|| test.split_once('='), |arguments| arguments.split_once(',')) {
                    Some((name, value)) => clues.attribute(name, value),
                    None => clues.positional = true,
                }
            }
        }
        clues
    })
}

fn bracketed(piece: &str) -> Option<&str> {
    piece.strip_prefix('[')?.strip_suffix(']')
}

/// Cuts before each letter that `starts` a piece, except inside quotes and brackets.
fn pieces(text: &str, starts: impl Fn(char) -> bool) -> Vec<&str> {
    let mut pieces = Vec::new();
    let (mut start, mut depth, mut quote, mut escaped) = (0, 0_usize, None, false);
    for (at, letter) in text.char_indices() {
        if std::mem::take(&mut escaped) {
            continue;
        }
        if quote.is_none() && depth == 0 && starts(letter) && at > start {
            pieces.push(&text[start..at]);
            start = at;
        }
        match (letter, quote) {
            ('\\', _) => escaped = true,
            (_, Some(open)) if letter == open => quote = None,
            ('"' | '\'', None) => quote = Some(letter),
            ('[' | '(', None) => depth += 1,
            (']' | ')', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    pieces.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
    pieces
}

/// Also drops a flag after the closing quote, as in `"save" i`.
fn unquote(text: &str) -> String {
    let text = text.trim();
    let quoted = ['"', '\'', '/'].into_iter().find_map(|quote| {
        let (inside, flag) = text.strip_prefix(quote)?.rsplit_once(quote)?;
        matches!(flag.trim(), "" | "i" | "s").then_some(inside)
    });
    quoted.unwrap_or(text).replace('\\', "")
}
