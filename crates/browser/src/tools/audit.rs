//! How good a page is: accessibility and web vitals.

use crate::{Target, axe, events::text, page::Page};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::fmt::Write;
use tool::{Answer, Effect, Overflow, Toolbox, declare};

const IMPACTS: [&str; 4] = ["critical", "serious", "moderate", "minor"];
/// Each vital with its unit, and the limits up to which it counts as good and as needing improvement.
const VITALS: [(&str, &str, f64, f64); 5] = [
    ("TTFB", " ms", 800.0, 1800.0),
    ("FCP", " ms", 1800.0, 3000.0),
    ("LCP", " ms", 2500.0, 4000.0),
    ("CLS", "", 0.1, 0.25),
    ("INP", " ms", 200.0, 500.0),
];

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<AuditAccessibility>().add::<WebVitals>();
}

/// Audit the page's accessibility (a11y, WCAG, contrast, labels) with axe-core.
/// Keywords: screen reader alt aria compliance violations disabled blind scan check
#[derive(Deserialize, JsonSchema)]
struct AuditAccessibility {
    target: Option<Target>,
    /// Only axe's rules with these tags, such as wcag2a and wcag2aa
    tags: Option<Vec<String>>,
}

declare!(AuditAccessibility, "browser_audit_accessibility", Effect::Reads, listed: false, |self, cx| {
    let source = axe::source(&cx.settings.root).await?;
    let page = Page::current(cx).await?;
    // The frames' copies answer the main one's, whatever their origin. A page's module loader must not take it.
    let load = format!("window.axe?.run||((define,module)=>{{{source}\n}})();axe.configure({{allowedOrigins:['<unsafe_all_origins>']}})");
    for frame in page.seen_frames(page.tab.clone(), 0).await {
        page.evaluate(&frame, load.clone()).await?;
    }
    let args = json!({ "audit": self.tags.map_or(json!({}), |tags| json!({ "runOnly": { "type": "tag", "values": tags } })) });
    let mut found: Value = match &self.target {
        Some(target) => page.find(target, "audit", args).await?.value,
        None => page.call(&page.tab, "audit", &args).await?,
    };
    let mut violations = found["violations"].as_array().cloned().unwrap_or_default();
    violations.sort_by_key(|violation| IMPACTS.iter().position(|impact| violation["impact"] == *impact));
    let mut report = format!("Rules broken: {}. Rules passed: {}. (axe-core {})", violations.len(), found["passes"], text(&found, "version"));
    for violation in &violations {
        let [impact, id, help, url] = ["impact", "id", "help", "helpUrl"].map(|key| text(violation, key));
        let _ = write!(report, "\n- {impact}, {id}, elements: {}. {help}. {url}", violation["count"]);
        for node in violation["nodes"].as_array().into_iter().flatten() {
            let r#ref = node["ref"].as_str().map_or(String::new(), |name| format!(" [ref={name}]"));
            let _ = write!(report, "\n  - {}{}: {}", text(node, "target"), r#ref, text(node, "fix"));
        }
    }
    found["violations"] = violations.into();
    (found["url"], found["errorStatus"]) = (page.with_tab(|tab| tab.shown_url()).into(), page.error_status().into());
    Ok(Answer::text(report).with_data(found).with_overflow(Overflow::text("For fewer, give a target or tags.")))
});

/// Measure the page's load performance and speed as web vitals: TTFB, FCP, LCP, CLS and INP.
/// Keywords: fast slow timing metrics paint layout shift lighthouse core
#[derive(Deserialize, JsonSchema)]
struct WebVitals {}

declare!(WebVitals, "browser_web_vitals", Effect::Reads, listed: false, |self, cx| {
    let page = Page::current(cx).await?;
    page.call::<Value>(&page.tab, "twoFrames", &json!({})).await?;
    let measured = page.evaluate(&page.tab, format!("{{{}\nvitals()}}", include_str!("../../page/vitals.js").replace("export ", ""))).await?;
    let line = |(name, unit, good, fair): (&str, &str, f64, f64)| match measured[name].as_f64() {
        Some(value) => format!("{name}: {value}{unit} ({})", if value <= good { "good" } else if value <= fair { "needs improvement" } else { "poor" }),
        None => format!("{name}: nothing to measure yet"),
    };
    Ok(Answer::text(VITALS.map(line).join("\n")).with_data(measured))
});
