//! Reads a Redis URL. No error here shows it, since it may hold a password.

use crate::{Host, Tls, TlsMode, address::decode};
use std::fmt;
use tool::{Result, ToolError};
use url::Url;

pub const EXAMPLE: &str = "redis://USER:PASSWORD@HOST:PORT/NUMBER";

#[derive(Clone, PartialEq)]
pub struct Address {
    pub host: Host,
    pub port: u16,
    pub user: Option<String>,
    pub password: Option<String>,
    pub database: u32,
    pub tls: Option<Tls>,
}

impl Address {
    pub fn is_meant_by(url: &str) -> bool {
        let scheme = url.trim().split(':').next().unwrap_or_default().to_lowercase();
        ["redis", "rediss", "valkey", "valkeys", "redis+unix", "unix"].contains(&scheme.as_str())
    }

    pub fn parse(url: &str) -> Result<Self> {
        let wrong = |what: &str| ToolError::invalid(format!("The Redis URL {what}. Write {EXAMPLE}."));
        let url = Url::parse(url.trim()).map_err(|_| wrong("cannot be read"))?;
        let parameter =
            |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        let part =
            |name: &str, written: &str| parameter(name).or(Some(decode(written))).filter(|text| !text.is_empty());
        let (host, number) = match url.host_str() {
            _ if url.scheme().ends_with("unix") => (Host::Socket(decode(url.path()).into()), ""),
            Some(host) => (Host::Name(host.trim_matches(['[', ']']).to_owned()), url.path().trim_matches('/')),
            None => return Err(wrong("names no host")),
        };
        let is_lax = parameter("ssl_cert_reqs").is_some_and(|wanted| wanted.to_lowercase().ends_with("none"));
        let mode = if is_lax { TlsMode::Require } else { TlsMode::VerifyFull };
        Ok(Self {
            host,
            port: url.port().unwrap_or(6379),
            user: part("username", url.username()),
            password: part("password", url.password().unwrap_or_default()),
            database: part("db", number).map_or(Ok(0), |text| text.parse()).map_err(|_| wrong("ends in no number"))?,
            tls: ["rediss", "valkeys"].contains(&url.scheme()).then(|| Tls { mode, ..Tls::default() }),
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "database {} at {}", self.database, self.host.with_port(self.port))
    }
}
