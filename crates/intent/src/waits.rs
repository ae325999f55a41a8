//! What is waited for, and amounts.

use crate::{
    Act, Claim, Wait, claims,
    pattern::{Span, after},
};
use std::time::Duration;

const NUMBERS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen";
const TENS: &str = "ten twenty thirty forty fifty sixty";

fn spelled(word: &str) -> Option<u8> {
    let numbers = (1..).zip(NUMBERS.split(' ')).chain((10..=60).step_by(10).zip(TENS.split(' ')));
    numbers.into_iter().find(|(_, known)| *known == word).map(|(number, _)| number)
}

/// How often a key is pressed.
pub fn count(tokens: Span) -> Option<usize> {
    let [only] = tokens else { return None };
    spelled(&only.word).or_else(|| only.word.parse().ok()).map(usize::from).filter(|count| (1..=10).contains(count))
}

pub fn pause(tokens: Span) -> Option<Vec<Act>> {
    let (amount, unit) = match tokens {
        [both] => both.word.split_at(both.word.find(char::is_alphabetic)?),
        [amount, unit] => (amount.word.as_str(), unit.word.as_str()),
        [half, a, unit] if half.is("half") && a.is("a") => ("0.5", unit.word.as_str()),
        [amount, more, unit] if more.is("more full") => (amount.word.as_str(), unit.word.as_str()),
        [one, and, a, half, unit] if one.is("one") && and.is("and") && a.is("a") && half.is("half") => {
            ("1.5", unit.word.as_str())
        }
        _ => return None,
    };
    let amount = if amount == "a" { 1.0 } else { spelled(amount).map(f64::from).or_else(|| amount.parse().ok())? };
    let seconds = match unit {
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => amount / 1000.0,
        "s" | "sec" | "secs" | "second" | "seconds" => amount,
        "min" | "mins" | "minute" | "minutes" => amount * 60.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(seconds).ok().map(|time| vec![Act::Wait(Wait::Time(time))])
}

pub fn awaited(claims: Vec<Claim>) -> Vec<Act> {
    let wait = |claim| match claim {
        Claim::Text { text, visible: true } => Act::Wait(Wait::Text(text)),
        Claim::Text { text, visible: false } => Act::Wait(Wait::TextGone(text)),
        // A wait takes only text, which is what these show. The name of a field or an icon may be hidden.
        Claim::Element { element, visible: true }
            if matches!(element.role, Some("heading" | "button" | "link" | "tab")) && element.row.is_none() =>
        {
            Act::Wait(Wait::Text(element.name))
        }
        other => Act::Verify(other),
    };
    claims.into_iter().map(wait).collect()
}

/// The wait in `once "Saved" appears, …` and `after 2 seconds, …`.
pub fn precondition(tokens: Span) -> Option<Vec<Act>> {
    let rest = after(tokens, "once|after|as_soon_as")?;
    pause(rest).or_else(|| claims::statement(rest).map(awaited))
}
