//! Cookies and saved storage.

use crate::{events::text, load_storage, page::Page, save_storage, session};
use config::MASK;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::os::unix::fs::PermissionsExt;
use tool::{Answer, Effect, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<ListCookies>().add::<SetCookie>().add::<DeleteCookie>().add::<SaveStorage>().add::<LoadStorage>();
}

fn is_at(cookie: &Value, domain: Option<&str>, path: Option<&str>) -> bool {
    let in_domain = |domain: &str| {
        format!(".{}", text(cookie, "domain")).ends_with(&format!(".{}", domain.trim_start_matches('.')))
    };
    domain.is_none_or(in_domain) && path.is_none_or(|path| cookie["path"] == path)
}

/// List cookies and their attributes. Values are masked.
/// Keywords: show read get see dump inspect view which stored
#[derive(Deserialize, JsonSchema)]
struct ListCookies {
    domain: Option<String>,
    path: Option<String>,
}

declare!(ListCookies, "browser_cookie_list", Effect::Reads, listed: false, |self, cx| {
    let mut cookies = session::opened_context(cx).await?.cookies().await?;
    cookies.retain(|cookie| is_at(cookie, self.domain.as_deref(), self.path.as_deref()));
    cookies.iter_mut().for_each(|cookie| cookie["value"] = MASK.into());
    let lines = cookies.iter().map(|cookie| format!("\n{cookie}"));
    Ok(Answer::text(format!("Cookies: {}.{}", cookies.len(), lines.collect::<String>())).with_data(cookies.into()))
});

/// Set a cookie, by default for the current page's host.
/// Keywords: add inject create put plant write flag session token
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SetCookie {
    name: String,
    value: String,
    domain: Option<String>,
    path: Option<String>,
    /// Unix time in seconds
    expires: Option<f64>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<SameSite>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum SameSite {
    Strict,
    Lax,
    None,
}

declare!(SetCookie, "browser_cookie_set", Effect::Adjusts, listed: false, |self, cx| {
    cx.secrets.hide_typed(&self.value);
    let page = Page::current_or_blank(cx).await?;
    let host = || url::Url::parse(&page.with_tab(|tab| tab.url.clone())).ok()?.host_str().map(str::to_owned);
    let domain = self.domain.clone().or_else(host).ok_or_else(|| ToolError::invalid("Give a domain, or open a page first."))?;
    let mut cookie = json!(Self { domain: Some(domain.clone()), path: self.path.or(Some("/".to_owned())), ..self });
    cookie.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    page.context.set_cookies(&json!([cookie])).await?;
    let name = text(&cookie, "name");
    if !page.context.cookies().await?.iter().any(|kept| kept["name"] == name && kept["value"] == cookie["value"]) {
        return Err(ToolError::invalid(format!("The browser did not keep {name}. Check expires; sameSite None needs secure.")));
    }
    Ok(Answer::text(format!("Set {name} for {domain}.")))
});

/// Delete the cookies of a name or, with none, clear all cookies.
/// Keywords: remove wipe drop forget expire rid log out
#[derive(Deserialize, JsonSchema)]
struct DeleteCookie {
    name: Option<String>,
    domain: Option<String>,
    path: Option<String>,
}

declare!(DeleteCookie, "browser_cookie_delete", Effect::Acts, listed: false, |self, cx| {
    let context = session::opened_context(cx).await?;
    let mut cookies = context.cookies().await?;
    cookies.retain(|cookie| self.name.as_ref().is_none_or(|name| cookie["name"] == *name) && is_at(cookie, self.domain.as_deref(), self.path.as_deref()));
    if let Some(name) = self.name.filter(|_| cookies.is_empty()) {
        return Err(ToolError::invalid(format!("There is no cookie {name:?}. List them with browser_cookie_list.")));
    }
    cookies.iter_mut().for_each(|cookie| cookie["expires"] = 1.into());
    context.set_cookies(&json!(cookies)).await?;
    Ok(Answer::text(format!("Cookies deleted: {}.", cookies.len())))
});

/// Save the cookies and local storage (the login state) to a file, in Playwright's format.
/// Keywords: auth authentication session signed logged remember persist keep reuse later export store
#[derive(Deserialize, JsonSchema)]
struct SaveStorage {
    filename: Option<String>,
}

declare!(SaveStorage, "browser_storage_state", Effect::Adjusts, listed: false, |self, cx| {
    let path = cx.output_file(self.filename.as_deref(), "json")?;
    let state = save_storage(cx).await?;
    // It holds credentials, and a replaced file keeps its mode.
    config::write_atomically(&path, "")?;
    drop(std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600)));
    config::write_atomically(&path, format!("{state:#}"))?;
    let shown = cx.settings.root.show(&path);
    Ok(Answer::text(format!("Saved to {shown}. It can log in as this user, so keep it out of git.")).with_data(json!({ "path": shown })))
});

/// Load cookies and local storage (a login state) from a file that browser_storage_state or Playwright saved.
/// Keywords: restore auth authentication session signed logged already reuse skip import start
#[derive(Deserialize, JsonSchema)]
struct LoadStorage {
    filename: String,
}

declare!(LoadStorage, "browser_set_storage_state", Effect::Adjusts, listed: false, |self, cx| {
    let state = input::Document::read(&cx.input_file(&self.filename)?, &self.filename)?.value;
    if !state["cookies"].is_array() && !state["origins"].is_array() {
        return Err(ToolError::invalid(format!("{} has neither cookies nor origins. Save one with browser_storage_state.", self.filename)));
    }
    load_storage(cx, &state).await?;
    Ok(Answer::text(format!("Loaded {}. Pages see it from their next load.", self.filename)))
});
