//! Which addresses may be reached, and how one is shown.

use crate::{MASK, Settings, is_sensitive_name};
use protocol::{Result, ToolError};
use url::Url;

impl Settings {
    /// Holds a web address against `--allowed-origins`.
    pub fn require_allowed_origin(&self, url: &Url) -> Result<()> {
        let (allowed, origin) = (&self.flags.allowed_origins, url.origin().ascii_serialization());
        let names = [
            origin.as_str(),
            origin.split_once("://").map_or("", |(_, rest)| rest),
            url.host_str().unwrap_or_default(),
        ];
        let admits = |pattern: &String| names.iter().any(|name| glob_matches(pattern.trim_end_matches('/'), name));
        if allowed.is_empty() || allowed.iter().any(admits) {
            return Ok(());
        }
        Err(ToolError::denied(format!("{origin} is not among the --allowed-origins: {}.", allowed.join(", "))))
    }
}

/// `**` is any text, and `*` any text without a slash.
pub fn glob_matches(pattern: &str, text: &str) -> bool {
    let pieces =
        pattern.split("**").map(|piece| piece.split('*').map(regex_lite::escape).collect::<Vec<_>>().join("[^/]*"));
    regex_lite::Regex::new(&format!("^{}$", pieces.collect::<Vec<_>>().join(".*")))
        .is_ok_and(|glob| glob.is_match(text))
}

/// `url` without the values of parameters that are named like credentials.
pub fn shown_url(url: &str) -> String {
    const SEPARATORS: [char; 3] = ['?', '&', '#'];
    let shown = |piece: &str| match piece.split_once('=') {
        Some((name, value)) if is_sensitive_name(name) => {
            format!("{name}={MASK}{}", &value[value.trim_end_matches(SEPARATORS).len()..])
        }
        _ => piece.to_owned(),
    };
    let (start, parameters) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    format!("{start}{}", parameters.split_inclusive(SEPARATORS).map(shown).collect::<String>())
}

/// `text` without the values of `name=value` pairs that are named like credentials, as in a query, a form's body or a
/// command line. A placeholder stays, and so does a selector's `[name=value]`.
pub fn without_credentials(text: &str) -> String {
    const SEPARATORS: [char; 5] = ['?', '&', ';', ' ', '\n'];
    let shown = |piece: &str| match piece.trim_end_matches(SEPARATORS).split_once('=') {
        Some((name, value))
            if is_sensitive_name(name)
                && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
                && !value.is_empty()
                && !value.starts_with(['{', '$', '=']) =>
        {
            format!("{name}={MASK}{}", &piece[name.len() + 1 + value.len()..])
        }
        _ => piece.to_owned(),
    };
    text.split_inclusive(SEPARATORS).map(shown).collect()
}
