//! A task as people write it in Markdown.

use intent::{Clause, PHRASINGS};
use protocol::{Result, ToolError};
use regex_lite::{Captures, Regex};
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// Headings under which prose is no step.
const ASIDES: [&str; 6] = ["description", "summary", "context", "overview", "note", "notes"];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns here are well formed")
}

static UNREAD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->|\A---\n(?:[\w-]+:[^\n]*\n)+---(?:\n|\z)"));
static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:#{1,6}\s+(.*?)[\s#]*|\*\*([^*]+)\*\*:?|((?i)steps):)$"));
static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-=*_ ]{3,}|(?:```|~~~)\w*)$"));
static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?"));
static INLINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""[^"]*"|“[^”]*”|`([^`]+)`|\[[^\]]*\]\(([^)\s]+)\)|<(https?:[^>]+)>|(\*\*)"#));
static TICKET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[?([A-Z][A-Z0-9]*-\d+)\]?[\s:–—-]*(.*)$"));

pub struct Task {
    /// How errors call its file.
    shown: String,
    pub(crate) id: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) notes: Vec<String>,
}

/// A step without Markdown's marks. What is in quotes stays as it is, and code counts as quoted.
fn unmarked(step: &str) -> String {
    let replace = |found: &Captures| match (found.get(1).or(found.get(2)).or(found.get(3)), found.get(4)) {
        (Some(inner), _) if ["/", "http", "\""].iter().any(|start| inner.as_str().starts_with(start)) => {
            inner.as_str().to_owned()
        }
        (Some(inner), _) => format!("“{}”", inner.as_str()),
        (None, Some(_)) => String::new(),
        (None, None) => found[0].to_owned(),
    };
    INLINE.replace_all(step, replace).into_owned()
}

/// With composed accents and plain spaces, so that texts that look the same are the same.
pub(crate) fn composed(text: &str) -> String {
    text.replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ").nfc().collect()
}

/// The one way through `text`.
pub(crate) fn clauses_of(text: &str) -> Result<Vec<Clause>> {
    match <[_; 1]>::try_from(intent::parse(text)?) {
        Ok([branch]) => Ok(branch.clauses),
        Err(_) => Err(ToolError::invalid("a mission takes one way, and this has alternatives. Write a task for each.")),
    }
}

/// Whether it asks for no more than the graph's login does.
pub(crate) fn only_logs_in(clause: &Clause) -> bool {
    ["log in", "login", "sign in"].contains(&clause.text.trim_end_matches('.').to_lowercase().as_str())
}

impl Task {
    pub fn read(text: &str, shown: &str) -> Result<Self> {
        let text = composed(text).replace("\r\n", "\n").replace('\r', "\n");
        let text = UNREAD.replace_all(&text, |found: &Captures| "\n".repeat(found[0].matches('\n').count()));
        let lines: Vec<&str> = text.lines().collect();
        // One for each line, so that a clause keeps its line's number.
        let mut steps = vec![String::new(); lines.len()];
        let (mut title, mut asides, mut is_aside, mut item) = (None, Vec::new(), false, None::<usize>);
        for (index, whole) in lines.iter().enumerate() {
            let (line, open_item) = (whole.trim(), item.take());
            let marker = MARKER.find(line);
            let is_underlined =
                lines.get(index + 1).is_some_and(|next| next.starts_with("===") || next.starts_with("---"))
                    && (index == 0 || lines[index - 1].trim().is_empty());
            let marked = HEADING.captures(line).and_then(|found| found.iter().skip(1).flatten().next());
            let heading = marked.map(|text| text.as_str()).or((is_underlined && marker.is_none()).then_some(line));
            if line.is_empty() || RULE.is_match(line) {
                continue;
            }
            // A step must not vanish for being bold, above a rule, or among the notes.
            let step = &line[marker.map_or(0, |marker| marker.end())..];
            let is_a_step =
                || clauses_of(&unmarked(step)).is_ok_and(|all| all.iter().any(|clause| clause.act.is_some()));
            if let Some(heading) = heading.filter(|_| line.starts_with('#') || !is_a_step()) {
                let name = heading.trim_end_matches(':').to_lowercase();
                is_aside = ASIDES.contains(&name.as_str());
                match title {
                    _ if is_aside || name == "steps" => {}
                    None if steps.iter().all(String::is_empty) => title = Some(unmarked(heading)),
                    _ => asides.push((index + 1).to_string()),
                }
            } else if (is_aside && !is_a_step()) || line.starts_with('>') {
                asides.push((index + 1).to_string());
            } else if let Some(open) = open_item.filter(|_| marker.is_none() && whole.starts_with([' ', '\t'])) {
                steps[open] = format!("{} {line}", steps[open]);
                item = Some(open);
            } else {
                steps[index] = step.to_owned();
                item = marker.map(|_| index);
            }
        }
        if steps.iter().all(String::is_empty) {
            return Err(ToolError::invalid(format!("{shown} has no steps. Write one a line, like: {}", PHRASINGS[0])));
        }
        let steps: Vec<_> = steps.iter().map(|step| unmarked(step)).collect();
        let clauses = clauses_of(&steps.join("\n")).map_err(|error| error.at(shown))?;
        let ticket = title.as_deref().and_then(|title| TICKET.captures(title));
        let (id, rest) = ticket.map(|found| (found[1].to_owned(), found[2].to_owned())).unzip();
        let notes = (!asides.is_empty())
            .then(|| format!("Read as headings or notes, not as steps: line {}.", asides.join(", ")));
        let title = rest.or(title).filter(|title| !title.is_empty());
        Ok(Self { shown: shown.to_owned(), id, title, clauses, notes: notes.into_iter().collect() })
    }

    pub(crate) fn fault(&self, clause: &Clause, why: &str) -> String {
        format!("{}:{}: {}\n  {why}", self.shown, clause.line, clause.text)
    }

    pub(crate) fn unknown_clauses(&self, has_login: bool) -> impl Iterator<Item = &Clause> {
        let is_the_login = move |index, clause| has_login && index == 0 && only_logs_in(clause);
        let clauses = self.clauses.iter().enumerate();
        clauses.filter(move |(index, clause)| clause.act.is_none() && !is_the_login(*index, clause)).map(|pair| pair.1)
    }

    pub(crate) fn require_understood(&self, has_login: bool) -> Result<()> {
        let faults: Vec<_> =
            self.unknown_clauses(has_login).map(|clause| self.fault(clause, "This is not understood.")).collect();
        if faults.is_empty() {
            return Ok(());
        }
        Err(ToolError::invalid(format!(
            "{}\nStart a line with > if it is only a note, set BARRHAWK_LLM_URL for free prose, or write steps like:\n  {}",
            faults.join("\n"),
            PHRASINGS.join("\n  ")
        )))
    }
}
