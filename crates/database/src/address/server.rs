//! The part of a PostgreSQL or MySQL URL that follows the scheme.

use super::decode;
use crate::Engine;
use protocol::{Result, ToolError};
use std::{
    fmt,
    path::{Path, PathBuf},
};

const ENCODE: &str = "If the password has / ? or @ in it, write them as %2F, %3F and %40.";

#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    pub host: Host,
    pub port: u16,
    pub user: String,
    pub password: Option<String>,
    pub database: String,
    /// The schemas in which PostgreSQL looks for a table, in place of the account's own search path.
    pub schemas: Vec<String>,
    /// PostgreSQL's start-up `options`.
    pub options: Option<String>,
    pub tls: Tls,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Host {
    Name(String),
    /// PostgreSQL's socket folder, or MySQL's socket.
    Socket(PathBuf),
}

impl Host {
    pub(crate) fn with_port(&self, port: u16) -> String {
        match self {
            Self::Name(name) => format!("{name}:{port}"),
            Self::Socket(path) => path.display().to_string(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tls {
    pub mode: TlsMode,
    /// The certificates to trust, in place of the public ones.
    pub roots: Option<PathBuf>,
    /// Our certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsMode {
    Disable,
    #[default]
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// Query parameters, by their name without case, `-` or `_`. Those that only tune the app's driver are never asked for.
struct Parameters(Vec<(String, String)>);

impl Parameters {
    fn parse(query: &str) -> Self {
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        Self(pairs.map(|(name, value)| (plain(name), decode(value))).filter(|(_, value)| !value.is_empty()).collect())
    }

    fn get(&self, names: &[&str]) -> Option<String> {
        self.0.iter().rfind(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value.clone())
    }
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

impl Server {
    pub(super) fn parse(engine: Engine, rest: &str, root: &Path) -> Result<Self> {
        let rest = (rest.strip_prefix("//"))
            .ok_or_else(|| ToolError::invalid("The scheme is not followed by //. Write ://USER:PASSWORD@HOST/NAME."))?;
        let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = location.split_once('/').unwrap_or((location, ""));
        if path.contains('@') || (query.contains('@') && !location.contains('/')) {
            return Err(ToolError::invalid(format!("The URL has an @ after its host. {ENCODE}")));
        }
        let (account, place) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = account.split_once(':').unwrap_or((account, ""));
        let (host, port) = split_port(place)?;

        let parameters = Parameters::parse(query);
        let part = |names: &[&str], written: &str| {
            parameters.get(names).or_else(|| Some(decode(written)).filter(|text| !text.is_empty()))
        };
        let is_postgres = engine == Engine::Postgres;
        let port = match part(&["port"], port) {
            Some(port) => port.parse().ok().filter(|port| *port > 0).ok_or_else(|| {
                ToolError::invalid(format!("The port is not a number from 1 to 65535. Write HOST:PORT. {ENCODE}"))
            })?,
            None if is_postgres => 5432,
            None => 3306,
        };
        let socket = parameters.get(&["socket", "unixsocket", "socketpath"]);
        let host = match (socket, part(&["host"], host)) {
            (Some(socket), _) => Host::Socket(root.join(socket.trim_matches(['(', ')']))),
            (None, Some(host)) if host.starts_with('/') => Host::Socket(host.into()),
            (None, Some(host)) => Host::Name(host),
            (None, None) => {
                let usual = usual_socket(port).filter(|_| is_postgres);
                usual.map_or_else(|| Host::Name("localhost".to_owned()), Host::Socket)
            }
        };
        let user = part(&["user", "username"], user).or_else(|| std::env::var("USER").ok());
        let user = user.unwrap_or_else(|| if is_postgres { "postgres" } else { "root" }.to_owned());
        let database = part(&["dbname", "database"], path).or_else(|| is_postgres.then(|| user.clone()));
        let schemas = parameters.get(&["schema", "currentschema", "searchpath"]);
        Ok(Self {
            host,
            port,
            user,
            password: part(&["password"], password),
            database: database
                .ok_or_else(|| ToolError::invalid("The URL names no database. Put /NAME after the host."))?,
            schemas: schemas.iter().flat_map(|list| list.split(',')).map(|name| name.trim().to_owned()).collect(),
            options: parameters.get(&["options"]).map(|options| options.replace('+', " ")),
            tls: Tls::parse(&parameters, root)?,
        })
    }

    /// An error for a connection that could not be made.
    pub(crate) fn unreachable(&self, engine: Engine, cause: impl fmt::Display) -> ToolError {
        let place = self.host.with_port(self.port);
        ToolError::unreachable(format!(
            "Cannot connect to {engine} at {place}: {cause}. Check that it runs, and the URL's user, password, database and sslmode."
        ))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, user, database, .. } = self;
        write!(f, "{user} at {host:?}, port {port}, database {database}")
    }
}

fn split_port(place: &str) -> Result<(&str, &str)> {
    if place.contains(',') {
        return Err(ToolError::invalid("The URL names several hosts. Keep only the one that the app writes to."));
    }
    let Some(bracketed) = place.strip_prefix('[') else { return Ok(place.split_once(':').unwrap_or((place, ""))) };
    let (host, rest) = (bracketed.split_once(']'))
        .ok_or_else(|| ToolError::invalid("The host's [ is not closed. Write an IPv6 address like [::1]:5432."))?;
    Ok((host, rest.strip_prefix(':').unwrap_or(rest)))
}

fn usual_socket(port: u16) -> Option<PathBuf> {
    let folders = ["/var/run/postgresql", "/tmp"].map(PathBuf::from);
    folders.into_iter().find(|folder| folder.join(format!(".s.PGSQL.{port}")).exists())
}

impl Tls {
    fn parse(parameters: &Parameters, root: &Path) -> Result<Self> {
        let file = |names: &[&str]| parameters.get(names).filter(|name| name != "system").map(|name| root.join(name));
        let named = parameters.get(&["sslmode"]).or_else(|| parameters.get(&["ssl", "tls"]));
        let mut mode = match named.map(|name| plain(&name)).as_deref() {
            Some("disable" | "disabled" | "false" | "0") => TlsMode::Disable,
            None | Some("allow" | "prefer" | "preferred") => TlsMode::Prefer,
            Some("require" | "required" | "true" | "1" | "noverify" | "skipverify") => TlsMode::Require,
            Some("verifyca") => TlsMode::VerifyCa,
            Some("verifyfull" | "verifyidentity") => TlsMode::VerifyFull,
            // Node's MySQL drivers take their TLS options as JSON.
            Some(json) if json.starts_with('{') && json.contains("false") => TlsMode::Require,
            Some(json) if json.starts_with('{') => TlsMode::VerifyFull,
            Some(_) => {
                return Err(ToolError::invalid(
                    "The sslmode is unknown. Choose from: disable, prefer, require, verify-ca, verify-full.",
                ));
            }
        };
        let (certificate, key) = (file(&["sslcert"]), file(&["sslkey"]));
        // To Prisma, `sslcert` is the server's certificate.
        let roots = file(&["sslrootcert", "sslca"]).or_else(|| certificate.clone().filter(|_| key.is_none()));
        match parameters.get(&["sslaccept"]).as_deref() {
            Some("strict") => mode = TlsMode::VerifyFull,
            Some(_) => mode = mode.max(TlsMode::Require),
            None if mode == TlsMode::Require && roots.is_some() => mode = TlsMode::VerifyCa,
            None => {}
        }
        Ok(Self { mode, roots, identity: certificate.zip(key) })
    }
}
