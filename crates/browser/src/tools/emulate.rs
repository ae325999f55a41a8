//! Making the browser look like another: size, device, media, locale, time zone and network.

use crate::{
    context::{METRICS, desktop_metrics},
    events::text,
    page::Page,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};

const USER_AGENT: &str = "Emulation.setUserAgentOverride";
const IOS: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1";
const IPAD: &str = "Mozilla/5.0 (iPad; CPU OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1";
const ANDROID: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";
/// Name, width, height, pixel ratio and user agent.
const DEVICES: [(&str, u32, u32, f64, &str); 6] = [
    ("desktop", 1280, 720, 1.0, ""),
    ("iPhone SE", 375, 667, 2.0, IOS),
    ("iPhone 15", 393, 852, 3.0, IOS),
    ("iPad", 810, 1080, 2.0, IPAD),
    ("Pixel 7", 412, 915, 2.625, ANDROID),
    ("Galaxy S24", 360, 780, 3.0, ANDROID),
];

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Resize>().add::<EmulateMedia>().add::<Emulate>();
}

impl Page<'_> {
    /// What an emulation command was last given.
    fn emulated(&self, method: &str) -> Option<Value> {
        self.context
            .read(|state| state.emulation.iter().find(|(known, _)| *known == method).map(|(_, params)| params.clone()))
    }

    /// Gives commands to every tab and frame, and to those that open later.
    async fn emulate(&self, commands: Vec<(&'static str, Value)>, done: String) -> Result<Answer> {
        let mark = self.mark();
        self.aim_nowhere().await?;
        for (method, params) in commands {
            self.command(method, params.clone()).await?;
            self.context.update(|state| {
                let others = state.sessions().into_iter().filter(|session| *session != self.session);
                others.for_each(|session| self.context.chromium.connection.post(&session, method, params.clone()));
                state.emulation.retain(|(known, _)| *known != method);
                state.emulation.push((method, params));
            });
        }
        self.call::<Value>(&self.tab, "twoFrames", &json!({})).await?;
        self.conclude(done, &self.tab, &mark).await
    }
}

/// Resize the viewport (the browser window).
/// Keywords: set change viewport pixels size width height dimensions narrow wide smaller bigger shrink screen
/// resolution responsive breakpoint
#[derive(Deserialize, JsonSchema)]
struct Resize {
    #[schemars(range(min = 1, max = 10_000))]
    width: u32,
    #[schemars(range(min = 1, max = 10_000))]
    height: u32,
}

declare!(Resize, "browser_resize", Effect::Adjusts, listed: false, |self, cx| {
    let page = Page::current_or_blank(cx).await?;
    let mut metrics = page.emulated(METRICS).unwrap_or_else(|| desktop_metrics(0, 0));
    (metrics["width"], metrics["height"]) = (self.width.into(), self.height.into());
    page.emulate(vec![(METRICS, metrics)], format!("The viewport is {} by {}.", self.width, self.height)).await
});

/// Emulate CSS media: dark mode, reduced motion, forced colours, contrast, print. With no argument, end all of that.
/// Keywords: theme night light scheme prefers color animation high stylesheet
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EmulateMedia {
    #[schemars(extend("enum" = ["light", "dark"]))]
    color_scheme: Option<String>,
    #[schemars(extend("enum" = ["reduce", "no-preference"]))]
    reduced_motion: Option<String>,
    #[schemars(extend("enum" = ["active", "none"]))]
    forced_colors: Option<String>,
    #[schemars(extend("enum" = ["more", "no-preference"]))]
    contrast: Option<String>,
    #[schemars(extend("enum" = ["screen", "print"]))]
    media: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Media {
    media: String,
    features: Vec<Feature>,
}

#[derive(Serialize, Deserialize)]
struct Feature {
    name: String,
    value: String,
}

declare!(EmulateMedia, "browser_emulate_media", Effect::Adjusts, listed: false, |self, cx| {
    const METHOD: &str = "Emulation.setEmulatedMedia";
    let page = Page::current_or_blank(cx).await?;
    let given = [
        ("prefers-color-scheme", self.color_scheme),
        ("prefers-reduced-motion", self.reduced_motion),
        ("forced-colors", self.forced_colors),
        ("prefers-contrast", self.contrast),
    ];
    let is_reset = self.media.is_none() && given.iter().all(|(_, value)| value.is_none());
    let mut now: Media = page.emulated(METHOD).filter(|_| !is_reset).and_then(|last| serde_json::from_value(last).ok()).unwrap_or_default();
    now.media = self.media.unwrap_or(now.media);
    for (name, value) in given.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))) {
        now.features.retain(|feature| feature.name != name);
        now.features.push(Feature { name, value });
    }
    let named = now.features.iter().map(|feature| format!("{}: {}", feature.name, feature.value)).chain([now.media.clone()]);
    let named: Vec<_> = named.filter(|name| !name.is_empty()).collect();
    let done = if is_reset { "No media is emulated.".to_owned() } else { format!("Emulating {}.", named.join(", ")) };
    page.emulate(vec![(METHOD, json!(now))], done).await
});

/// Emulate a mobile device, a locale (language), a time zone or being offline. Reload for a page to start out with it.
/// Keywords: phone iPhone Android tablet pretend simulate spoof fake timezone country region internet connection user
/// agent geolocation location GPS
#[derive(Deserialize, JsonSchema)]
struct Emulate {
    #[schemars(extend("enum" = DEVICES.map(|device| device.0)))]
    device: Option<String>,
    /// de-DE
    locale: Option<String>,
    /// Asia/Tokyo
    timezone: Option<String>,
    offline: Option<bool>,
}

declare!(Emulate, "browser_emulate", Effect::Adjusts, listed: false, |self, cx| {
    let page = Page::current_or_blank(cx).await?;
    let own = text(&page.context.chromium.ask("Browser.getVersion", json!({})).await?, "userAgent").to_owned();
    let mut agent = page.emulated(USER_AGENT).unwrap_or_else(|| json!({ "userAgent": own }));
    let (mut commands, mut done) = (Vec::new(), Vec::new());
    if let Some((name, width, height, ratio, user_agent)) = DEVICES.into_iter().find(|device| self.device.as_deref() == Some(device.0)) {
        let is_mobile = !user_agent.is_empty();
        agent["userAgent"] = if is_mobile { user_agent } else { &own }.into();
        commands.push((METRICS, json!({ "width": width, "height": height, "deviceScaleFactor": ratio, "mobile": is_mobile })));
        commands.push(("Emulation.setTouchEmulationEnabled", json!({ "enabled": is_mobile })));
        done.push(format!("{name} ({width} by {height})"));
    }
    if let Some(locale) = self.locale {
        agent["acceptLanguage"] = locale.as_str().into();
        commands.push(("Emulation.setLocaleOverride", json!({ "locale": locale })));
        done.push(locale);
    }
    commands.extend((!commands.is_empty()).then_some((USER_AGENT, agent)));
    if let Some(timezone) = self.timezone {
        // The browser takes any name, and falls back to UTC.
        let is_known = format!("try {{ !!new Intl.DateTimeFormat('en', {{ timeZone: {} }}) }} catch {{ false }}", json!(timezone));
        if page.evaluate(&page.tab, is_known).await? != true {
            return Err(ToolError::invalid(format!("{timezone:?} is no time zone. Give one like Asia/Tokyo.")));
        }
        commands.push(("Emulation.setTimezoneOverride", json!({ "timezoneId": timezone })));
        done.push(timezone);
    }
    if let Some(offline) = self.offline {
        commands.push(("Network.emulateNetworkConditions", json!({ "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 })));
        done.push(if offline { "offline" } else { "online" }.to_owned());
    }
    if commands.is_empty() {
        return Err(ToolError::invalid("browser_emulate takes device, locale, timezone or offline."));
    }
    page.emulate(commands, format!("Emulating {}.", done.join(", "))).await
});
