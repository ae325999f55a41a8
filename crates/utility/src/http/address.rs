//! Where a request may go.

use config::{MASK, Settings, is_sensitive_name, web_url};
use regex::Regex;
use tool::{Result, ToolError};
use url::Url;

/// `written` as a whole URL that is allowed. One that starts with a slash is relative to `baseUrl`.
pub fn address(written: &str, settings: &Settings) -> Result<Url> {
    let written = written.trim();
    let url = match &settings.tools.base_url {
        _ if !written.starts_with('/') => web_url(written),
        Some(base) => web_url(base)
            .and_then(|base| base.join(written).map_err(|error| format!("{written:?} is no URL: {error}."))),
        None => Err(format!("{written:?} is relative, and there is no baseUrl. Give the whole URL.")),
    };
    let url = url.map_err(ToolError::invalid)?;
    require_allowed(&url, settings).map(|()| url)
}

/// Reads `--allowed-origins` as the browser does.
pub fn require_allowed(url: &Url, settings: &Settings) -> Result<()> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(ToolError::denied(format!("{}: addresses are not requested. Use http or https.", url.scheme())));
    }
    let (allowed, origin) = (&settings.flags.allowed_origins, url.origin().ascii_serialization());
    let names =
        [origin.as_str(), origin.split_once("://").map_or("", |(_, rest)| rest), url.host_str().unwrap_or_default()];
    let admits = |glob: &String| {
        let pattern = regex::escape(glob.trim_end_matches('/')).replace(r"\*\*", ".*").replace(r"\*", "[^/]*");
        Regex::new(&format!("^{pattern}$")).is_ok_and(|glob| names.iter().any(|name| glob.is_match(name)))
    };
    if allowed.is_empty() || allowed.iter().any(admits) {
        return Ok(());
    }
    Err(ToolError::denied(format!("{origin} is not among the --allowed-origins: {}.", allowed.join(", "))))
}

/// `url` without its fragment, and without the values of parameters that are named like credentials.
pub fn shown_url(url: &Url) -> String {
    let shown = |pair: &str| match pair.split_once('=') {
        Some((name, _)) if is_sensitive_name(name) => format!("{name}={MASK}"),
        _ => pair.to_owned(),
    };
    let query = url.query().map(|query| format!("?{}", query.split('&').map(shown).collect::<Vec<_>>().join("&")));
    format!("{}{}{}", url.origin().ascii_serialization(), url.path(), query.unwrap_or_default())
}
