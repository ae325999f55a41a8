//! One-time codes, as RFC 6238 defines them.

use ring::hmac;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::time::{Duration, SystemTime};
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};
use url::Url;

/// A code that expires sooner than this would be stale by the time it is typed.
const LEAST_LIFE: Duration = Duration::from_secs(2);

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Code>();
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Algorithm {
    Sha1,
    Sha256,
    Sha512,
}

/// Compute the code that an authenticator app would show. If it is about to expire, wait for the next. Keeps `code`.
/// Keywords: 2fa mfa otp two factor one-time password login verification google
#[derive(Deserialize, JsonSchema)]
struct Code {
    /// The Base32 key or the otpauth:// URL, best as {{secret.NAME}}
    secret: String,
    /// Default: 6
    digits: Option<u32>,
    /// In seconds. Default: 30
    period: Option<u64>,
    /// Default: sha1
    algorithm: Option<Algorithm>,
    /// Unix time in seconds, in place of now
    time: Option<u64>,
}

declare!(Code, "totp_code", Effect::Reads, listed: false, |self, cx| {
    cx.secrets.hide_typed(&self.secret);
    let code = self.with_url()?;
    cx.secrets.hide(&code.secret);
    let key = base32(&code.secret)
        .ok_or_else(|| ToolError::invalid("secret is not Base32. Give the key of letters and the digits 2 to 7."))?;
    let (digits, period) = (code.digits.unwrap_or(6), code.period.unwrap_or(30));
    if !(6..=9).contains(&digits) || !(1..=86_400).contains(&period) {
        return Err(ToolError::invalid("digits has to be 6 to 9, and period 1 to 86400. Mend them."));
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let next = (now.as_secs() / period + 1) * period;
    let life = Duration::from_secs(next) - now;
    let time = match code.time {
        Some(time) => time,
        None if life >= LEAST_LIFE => now.as_secs(),
        None => {
            tokio::time::sleep(life).await;
            next
        }
    };
    let algorithm = match code.algorithm.unwrap_or(Algorithm::Sha1) {
        Algorithm::Sha1 => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
        Algorithm::Sha256 => hmac::HMAC_SHA256,
        Algorithm::Sha512 => hmac::HMAC_SHA512,
    };
    let tag = hmac::sign(&hmac::Key::new(algorithm, &key), &(time / period).to_be_bytes());
    let offset = usize::from(tag.as_ref()[tag.as_ref().len() - 1] & 0xf);
    let number =
        tag.as_ref()[offset..offset + 4].iter().fold(0, |number, byte| number << 8 | u32::from(*byte)) & 0x7fff_ffff;
    let (code, left) = (format!("{:01$}", number % 10u32.pow(digits), digits as usize), period - time % period);
    Ok(Answer::text(format!("{code} (valid for {left} s)")).with_data(json!({ "code": code, "validForSeconds": left })))
});

impl Code {
    /// With the key and the settings of an `otpauth://` URL. Arguments win over those.
    fn with_url(self) -> Result<Self> {
        let Some(url) = Url::parse(&self.secret).ok().filter(|url| url.scheme() == "otpauth") else { return Ok(self) };
        let invalid = |part: &str| {
            ToolError::invalid(format!(
                "The otpauth URL has no usable {part}. Give one like otpauth://totp/app?secret=KEY."
            ))
        };
        let parameter =
            |wanted: &str| url.query_pairs().find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned());
        if url.host_str() != Some("totp") {
            return Err(invalid("type"));
        }
        let number = |name| parameter(name).map(|text| text.parse::<u32>().map_err(|_| invalid(name))).transpose();
        let algorithm = parameter("algorithm").map(|name| serde_json::from_value(name.to_lowercase().into()));
        Ok(Self {
            secret: parameter("secret").ok_or_else(|| invalid("secret"))?,
            digits: self.digits.or(number("digits")?),
            period: self.period.or(number("period")?.map(u64::from)),
            algorithm: self.algorithm.or(algorithm.transpose().map_err(|_| invalid("algorithm"))?),
            time: self.time,
        })
    }
}

/// Sites show keys in groups, in either case, with or without padding.
fn base32(text: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut buffer, mut bits) = (Vec::new(), 0u32, 0);
    for letter in text.trim().trim_end_matches('=').bytes().filter(|byte| !b" -".contains(byte)) {
        let digit =
            b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".iter().position(|known| *known == letter.to_ascii_uppercase())?;
        (buffer, bits) = (buffer << 5 | digit as u32, bits + 5);
        if bits >= 8 {
            bits -= 8;
            bytes.push((buffer >> bits) as u8);
        }
    }
    (!bytes.is_empty()).then_some(bytes)
}
