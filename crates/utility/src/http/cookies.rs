//! The cookies that a session's requests were given. Each goes back only to the origin that set it.

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::{Duration, SystemTime};
use tool::{Answer, Context, Effect, Object, declare};
use url::Url;

const MOST: usize = 200;
const LARGEST_BYTES: usize = 8192;

struct Cookie {
    origin: String,
    path: String,
    name: String,
    value: String,
    expires: Option<SystemTime>,
}

impl Cookie {
    fn parse(header: &str, url: &Url) -> Option<Self> {
        let mut parts =
            header.split(';').filter_map(|part| part.split_once('=')).map(|(name, value)| (name.trim(), value.trim()));
        let (name, value) =
            parts.next().filter(|_| header.split(';').next().is_some_and(|first| first.contains('=')))?;
        let attribute =
            |wanted: &str| parts.clone().rfind(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value);
        let folder = url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
        let path = attribute("path").filter(|path| path.starts_with('/')).or(folder).unwrap_or("/");
        let age = attribute("max-age").and_then(|age| age.parse::<i64>().ok());
        let by_age = age.map(|age| SystemTime::now() + Duration::from_secs(age.clamp(0, 1 << 30).unsigned_abs()));
        // PHP and others write the date with hyphens.
        let date = |date: &str| {
            httpdate::parse_http_date(date).or_else(|_| httpdate::parse_http_date(&date.replace('-', " "))).ok()
        };
        let (origin, expires) = (url.origin().ascii_serialization(), by_age.or_else(|| date(attribute("expires")?)));
        (header.len() <= LARGEST_BYTES).then(|| Self {
            origin,
            path: path.into(),
            name: name.into(),
            value: value.into(),
            expires,
        })
    }

    fn is_alive(&self) -> bool {
        self.expires.is_none_or(|time| time > SystemTime::now())
    }

    fn goes_to(&self, url: &Url) -> bool {
        let rest = url.path().strip_prefix(&self.path);
        let is_under = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/'));
        is_under && self.is_alive() && self.origin == url.origin().ascii_serialization()
    }
}

#[derive(Default)]
struct Jar(Mutex<Vec<Cookie>>);

pub fn keep(header: &str, url: &Url, cx: &mut Context) {
    let (Some(new), jar) = (Cookie::parse(header, url), cx.session.get_or_default::<Jar>()) else { return };
    // A short one such as `1234` is no credential, and masking it would garble answers.
    if new.value.len() >= 8 {
        cx.secrets.hide(&new.value);
    }
    let mut cookies = jar.0.lock();
    cookies.retain(|old| old.is_alive() && (&old.origin, &old.path, &old.name) != (&new.origin, &new.path, &new.name));
    cookies.push(new);
    if cookies.len() > MOST {
        cookies.remove(0);
    }
}

/// The value of the `Cookie` header for `url`.
pub fn header(url: &Url, cx: &Context) -> Option<String> {
    let jar = cx.session.get::<Jar>()?;
    let cookies = jar.0.lock();
    let mut sent: Vec<_> = cookies.iter().filter(|cookie| cookie.goes_to(url)).collect();
    sent.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
    let pairs: Vec<_> = sent.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value)).collect();
    (!pairs.is_empty()).then(|| pairs.join("; "))
}

/// List or forget the cookies that this session's http_* requests were given. Keeps their values by name, such as
/// for a CSRF header.
/// Keywords: jar clear reset logout anonymous session xsrf api login
#[derive(Deserialize, JsonSchema)]
pub struct Cookies {
    /// Forget them all
    #[serde(default)]
    clear: bool,
}

declare!(Cookies, "http_cookies", Effect::Adjusts, listed: false, |self, cx| {
    let jar = cx.session.get_or_default::<Jar>();
    let mut cookies = jar.0.lock();
    cookies.retain(Cookie::is_alive);
    if self.clear {
        return Ok(Answer::text(format!("Cookies forgotten: {}.", std::mem::take(&mut *cookies).len())));
    }
    cookies.iter().for_each(|cookie| cx.secrets.hide_typed(&cookie.value));
    let lines: String =
        cookies.iter().map(|cookie| format!("\n{} for {}{}", cookie.name, cookie.origin, cookie.path)).collect();
    let values: Object = cookies.iter().map(|cookie| (cookie.name.clone(), cookie.value.as_str().into())).collect();
    Ok(Answer::text(format!("Cookies: {}.{lines}", cookies.len())).with_data(values.into()))
});
