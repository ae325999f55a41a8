//! `.dockerignore`, whose patterns start at the context's top, unlike those of git.

use regex_lite::Regex;
use tool::{Result, ToolError};

/// Each pattern, and whether it is an exception.
pub struct Ignore(Vec<(Regex, bool)>);

impl Ignore {
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.lines().filter(|line| !line.starts_with('#')).map(str::trim).filter(|line| !line.is_empty());
        let rule = |line: &str| {
            let pattern = line.strip_prefix('!').unwrap_or(line).trim();
            let parts: Vec<_> = pattern.split('/').filter(|part| !["", "."].contains(part)).collect();
            let regex = Regex::new(&format!("(?s)^{}(/.*)?$", translate(&parts.join("/"))));
            let broken =
                |_| ToolError::invalid(format!("{line:?} in .dockerignore is no pattern. Check its brackets."));
            Ok((regex.map_err(broken)?, line.starts_with('!')))
        };
        lines.map(rule).collect::<Result<_>>().map(Self)
    }

    /// The last pattern that matches the path, or a folder above it, decides.
    pub fn excludes(&self, path: &str) -> bool {
        self.0.iter().rfind(|(pattern, _)| pattern.is_match(path)).is_some_and(|(_, is_exception)| !is_exception)
    }

    pub fn has_exceptions(&self) -> bool {
        self.0.iter().any(|(_, is_exception)| *is_exception)
    }
}

fn translate(pattern: &str) -> String {
    let (mut regex, mut chars, mut in_class) = (String::new(), pattern.chars().peekable(), false);
    let literal = |c: char| regex_lite::escape(c.encode_utf8(&mut [0; 4]));
    while let Some(c) = chars.next() {
        match c {
            '\\' => regex += &literal(chars.next().unwrap_or(c)),
            '[' | ']' if in_class == (c == ']') => {
                in_class = !in_class;
                regex.push(c);
            }
            '^' | '-' if in_class => regex.push(c),
            _ if in_class => regex += &literal(c),
            '*' if chars.next_if_eq(&'*').is_some() => {
                chars.next_if_eq(&'/');
                regex += if chars.peek().is_some() { "(.*/)?" } else { ".*" };
            }
            '*' => regex += "[^/]*",
            '?' => regex += "[^/]",
            _ => regex += &literal(c),
        }
    }
    regex
}
