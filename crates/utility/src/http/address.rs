//! Where a request may go.

use config::{Settings, web_url};
use tool::{Result, ToolError};
use url::{Position, Url};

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

pub fn require_allowed(url: &Url, settings: &Settings) -> Result<()> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(ToolError::denied(format!("{}: addresses are not requested. Use http or https.", url.scheme())));
    }
    settings.require_allowed_origin(url)
}

/// `url` without its user, its fragment and its credentials.
pub fn shown_url(url: &Url) -> String {
    let rest = &url[Position::BeforePath..Position::AfterQuery];
    config::shown_url(&format!("{}{rest}", url.origin().ascii_serialization()))
}
