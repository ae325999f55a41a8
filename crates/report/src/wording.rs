//! How times, values and causes read, in the page and in JUnit alike.

use crate::{MissionReport, Status};
use chrono::{DateTime, Utc};
use serde_json::Value;
use std::borrow::Cow;

/// `0.4 ms`, `87 ms`, `1.25 s`, `2 min 5 s`.
pub fn duration(ms: f64) -> String {
    match ms {
        ..9.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        ..59_995.0 => format!("{:.2} s", ms / 1000.0),
        _ => {
            let seconds = (ms / 1000.0).round() as u64;
            format!("{} min {} s", seconds / 60, seconds % 60)
        }
    }
}

pub(crate) fn instant(unix_ms: u64) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp_millis(i64::try_from(unix_ms).ok().filter(|&ms| ms > 0)?)
}

/// At most `limit` bytes of `text`, and a note of how much is left out.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let kept = &text[..text.floor_char_boundary(limit)];
    format!("{kept}… [{} more bytes in the JSON report]", text.len() - kept.len()).into()
}

/// Text as it is, and anything else as JSON.
pub(crate) fn value(value: &Value) -> String {
    const LIMIT: usize = 2000;
    const ONE_LINE: usize = 60;
    let text = match value {
        Value::String(text) if !text.trim().is_empty() => return clip(text, LIMIT).into_owned(),
        other => other.to_string(),
    };
    clip(&if text.len() > ONE_LINE { format!("{value:#}") } else { text }, LIMIT).into_owned()
}

/// The `message` of a leg or a check.
pub(crate) fn message(details: &Value) -> &str {
    details.get("message").unwrap_or(details).as_str().unwrap_or_default()
}

/// The mission's id, with its variant.
pub(crate) fn title(report: &MissionReport) -> String {
    match &report.variant {
        Some(variant) => format!("{} [{variant}]", report.mission_id),
        None => report.mission_id.clone(),
    }
}

/// One line on why the mission did not simply pass.
pub fn headline(report: &MissionReport) -> String {
    let failed_leg = || report.triple_check.legs().into_iter().find(|(_, leg)| leg.success == Some(false));
    let text = match (report.status, &report.error, report.heals.as_slice()) {
        (Status::Passed, ..) => String::new(),
        (Status::Healed, _, [heal]) => format!("{} → {}", heal.from, heal.to),
        (Status::Healed, _, heals) => format!("{} selectors were replaced.", heals.len()),
        (Status::Flaky, ..) => {
            let first = report.earlier_failures.first().map_or("", String::as_str);
            format!("Passed on attempt {}. {first}", report.attempts)
        }
        (_, Some(error), _) => error.message.clone(),
        (_, None, _) => match failed_leg() {
            Some((name, leg)) => format!("{name}: {}", message(&leg.details)),
            None => "No cause was recorded.".to_owned(),
        },
    };
    let line = text.trim().lines().next().unwrap_or_default();
    let kept = &line[..line.floor_char_boundary(300)];
    if kept.len() < line.len() { format!("{kept}…") } else { kept.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_never_rounds_up_past_its_unit() {
        let cases =
            [(0.42, "0.4 ms"), (9.97, "10 ms"), (999.7, "1.00 s"), (59_999.0, "1 min 0 s"), (125e3, "2 min 5 s")];
        for (ms, text) in cases {
            assert_eq!(duration(ms), text);
        }
    }

    #[test]
    fn clipping_keeps_whole_characters() {
        assert_eq!(clip("a日本", 3), "a… [6 more bytes in the JSON report]");
        assert_eq!(clip("a日本", 7), "a日本");
    }
}
