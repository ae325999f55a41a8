//! Plausible records from a seed. Addresses and numbers come from ranges that are reserved for examples.

use chrono::DateTime;
use fastrand::Rng;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use tool::{Answer, Effect, Object, ToolError, declare};

const FIRST_NAMES: &str = "Ada Amir Bao Carmen Chidi Dara Elena Emil Farah Grace Hana Ivan Jonas Kenji Lena Mateo Nia Omar Priya Rosa Sven Tariq Uma Wei Yara Zoe";
const LAST_NAMES: &str = "Abbott Berg Chen Costa Dubois Evans Fischer Garcia Haddad Ito Jensen Kim Kowalski Larsen Moreau Novak Okafor Patel Rossi Silva Tanaka Usman Vega Walsh Yilmaz";
const CITIES: &str =
    "Austin Boston Chicago Denver Houston Madison Miami Oakland Omaha Phoenix Portland Raleigh Seattle Tucson";
const COUNTRIES: &str =
    "Australia Brazil Canada Egypt France Germany India Japan Kenya Mexico Norway Poland Spain Vietnam";
const WORDS: &str = "amber basket bridge candle cedar cloud copper field garden harbor island lamp maple meadow orchard paper pebble river saddle stone timber valley willow window";
/// From 2000 to 2030. A range around today would give one seed other dates tomorrow.
const TIMES: std::ops::Range<i64> = 946_684_800..1_893_456_000;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Name,
    FirstName,
    LastName,
    Username,
    Email,
    Phone,
    Company,
    Street,
    City,
    Postcode,
    Country,
    Url,
    Ip,
    Uuid,
    Word,
    Sentence,
    Integer,
    Price,
    Boolean,
    Date,
    Datetime,
    Color,
    CardNumber,
}

/// Make up a record, or a list of them, such as `{"fields": {"owner": "name", "mail": "email"}}`. The same seed gives
/// the same data.
/// Keywords: faker random generate mock dummy sample person user address fixture rows
#[derive(Deserialize, JsonSchema)]
pub struct Fake {
    /// The kind of each field
    fields: BTreeMap<String, Kind>,
    /// Gives a list of so many
    #[schemars(range(min = 1, max = 1000))]
    count: Option<usize>,
    /// Any text. Default: a new one, which the answer names
    seed: Option<String>,
}

/// FNV-1a, which unlike the standard hasher is the same in every release.
fn rng(key: &str) -> Rng {
    Rng::with_seed(
        key.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)),
    )
}

fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    words.split(' ').nth(rng.u32(..words.split(' ').count() as u32) as usize).unwrap_or_default()
}

/// A field has a generator of its own, so adding one changes no other. The names of a record share one, and agree.
fn field(kind: Kind, seed: &str, index: usize, name: &str) -> Value {
    let (person, rng) = (&mut rng(&format!("{seed}/{index}")), &mut rng(&format!("{seed}/{index}/{name}")));
    let (first, last) = (pick(person, FIRST_NAMES), pick(person, LAST_NAMES));
    // The index keeps a list's addresses apart, for columns that are unique.
    let login = format!("{first}_{last}{}{index}", rng.u32(1000..10_000)).to_lowercase();
    let time = DateTime::from_timestamp(rng.i64(TIMES), 0).unwrap_or_default();
    Value::String(match kind {
        Kind::Integer => return rng.u32(1..=1000).into(),
        Kind::Price => return (f64::from(rng.u32(100..100_000)) / 100.0).into(),
        Kind::Boolean => return rng.bool().into(),
        Kind::Name => format!("{first} {last}"),
        Kind::FirstName => first.into(),
        Kind::LastName => last.into(),
        Kind::Username => login,
        Kind::Email => format!("{login}@example.com"),
        Kind::Phone => format!("+1{}55501{:02}", pick(rng, "202 212 303 312 415 617"), rng.u32(..100)),
        Kind::Company => {
            format!("{} {}", pick(rng, LAST_NAMES), pick(rng, "Labs Logistics Foods Systems Studio Works"))
        }
        Kind::Street => {
            format!("{} {} {}", rng.u32(1..1000), pick(rng, LAST_NAMES), pick(rng, "Street Road Avenue Lane"))
        }
        Kind::City => pick(rng, CITIES).into(),
        Kind::Postcode => rng.u32(10_000..100_000).to_string(),
        Kind::Country => pick(rng, COUNTRIES).into(),
        Kind::Url => format!("https://example.com/{}/{}", pick(rng, WORDS), rng.u32(1..10_000)),
        Kind::Ip => format!("{}.{}", pick(rng, "192.0.2 198.51.100 203.0.113"), rng.u32(1..255)),
        Kind::Uuid => {
            let (a, b, c, d, e) =
                (rng.u32(..), rng.u16(..), rng.u16(0x4000..0x5000), rng.u16(0x8000..0xc000), rng.u64(..1 << 48));
            format!("{a:08x}-{b:04x}-{c:04x}-{d:04x}-{e:012x}")
        }
        Kind::Word => pick(rng, WORDS).into(),
        Kind::Sentence => {
            format!("The {}.", (0..rng.u32(4..9)).map(|_| pick(rng, WORDS)).collect::<Vec<_>>().join(" "))
        }
        Kind::Date => time.format("%F").to_string(),
        Kind::Datetime => time.format("%FT%TZ").to_string(),
        Kind::Color => format!("#{:06x}", rng.u32(..1 << 24)),
        Kind::CardNumber => pick(rng, "4242424242424242 4111111111111111 5555555555554444").into(),
    })
}

declare!(Fake, "data_fake", Effect::Reads, listed: false, |self, _cx| {
    if !(1..=50).contains(&self.fields.len()) || self.fields.keys().any(|name| name.len() > 100) {
        return Err(ToolError::invalid("fields needs 1 to 50 short names, as in {\"mail\": \"email\"}."));
    }
    crate::aside(move || {
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).to_string());
        let record = |index| {
            self.fields.iter().map(|(name, kind)| (name.clone(), field(*kind, &seed, index, name))).collect::<Object>()
        };
        let records: Vec<Value> = (0..self.count.unwrap_or(1)).map(|index| record(index).into()).collect();
        let text = format!("Seed {seed}:{}", records.iter().map(|record| format!("\n{record}")).collect::<String>());
        Ok(Answer::text(text).with_data(if self.count.is_some() { json!(records) } else { json!(records.first()) }))
    })
    .await
});
