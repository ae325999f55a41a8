//! `db_connect`, `db_disconnect` and `db_connections`.

use crate::{
    Address, mark,
    named::{self, DEFAULT, Database, Given, Target},
    pool::{Pool, Reader},
    redis, snapshot, transaction,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use tokio::sync::Semaphore;
use tool::{Answer, Context, Effect, Result, ToolError, declare};

const MOST_GIVEN: usize = 5;

/// The places that all sessions of a process have for connections of their own.
struct Places(Arc<Semaphore>);

impl Default for Places {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MOST_GIVEN)))
    }
}

/// Give this session another SQL or Redis database, under a name that the other db tools take as connection.
/// Keywords: open add attach second another URL DSN Postgres MySQL SQLite server login
#[derive(Deserialize, JsonSchema)]
pub struct Connect {
    /// Letters, digits and _.
    name: String,
    /// postgres://, mysql://, redis://, or sqlite:PATH inside the root. Write a password as {{secret.NAME}}.
    url: String,
}

declare!(Connect, "db_connect", Effect::Adjusts, listed: false, |self, cx| {
    cx.secrets.hide_password_of(&self.url);
    let (name, target) = (named::key(Some(&self.name)), confined(&self.url, cx)?);
    if !(1..=64).contains(&name.len()) || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(ToolError::invalid("A connection's name is 1 to 64 letters, digits and _. Choose another."));
    }
    let given = cx.session.get_or_default::<Given>();
    let is_same = given.0.lock().get(&name).map(|(known, _)| *known == target);
    if name == DEFAULT || named::variables(&cx.settings).contains_key(&name) || is_same == Some(false) {
        return Err(ToolError::invalid(format!("The name {name} is taken. Choose another. db_connections lists them.")));
    }
    let place = is_same.is_none().then(|| cx.process.get_or_default::<Places>().0.clone().try_acquire_owned());
    let place = place.transpose().map_err(|_| {
        ToolError::invalid(format!(
            "This Igor has {MOST_GIVEN} connections from db_connect, which is the most. Close one with db_disconnect."
        ))
    })?;
    let reached = match target.clone() {
        Target::Sql(address) => {
            let database = Database { name: name.clone(), address, place: format!("Connection {name}") };
            Reader::new(database, cx.process.get_or_default()).probe().await?
        }
        Target::Redis(address) => redis::probe(&address).await?,
    };
    given.0.lock().extend(place.map(|place| (name.clone(), (target, place))));
    Ok(Answer::text(format!("Connected to {reached}. Pass connection: {name:?}.")).with_data(json!({ "name": name })))
});

/// A caller's URL, whose files have to lie in the root and whose password is hidden from here on.
fn confined(url: &str, cx: &mut Context) -> Result<Target> {
    let root = &cx.settings.root;
    let mut target = Target::parse(url, root.path())?;
    let password = match &mut target {
        Target::Sql(Address::Sqlite(path)) => {
            *path = root.confine(&*path)?;
            None
        }
        Target::Sql(Address::Postgres(server) | Address::Mysql(server)) => {
            let identity = server.tls.identity.iter().flat_map(|(certificate, key)| [certificate, key]);
            server.tls.roots.iter().chain(identity).try_for_each(|path| root.confine(path).map(drop))?;
            server.password.as_ref()
        }
        Target::Redis(address) => address.password.as_ref(),
    };
    password.iter().for_each(|password| cx.secrets.hide(password));
    Ok(target)
}

/// Close a connection that db_connect made. Its open transaction is rolled back, and its snapshots are dropped.
/// Keywords: database end remove forget release detach free drop named URL
#[derive(Deserialize, JsonSchema)]
pub struct Disconnect {
    name: String,
}

declare!(Disconnect, "db_disconnect", Effect::Adjusts, listed: false, |self, cx| {
    let name = named::key(Some(&self.name));
    let (target, _) = cx.session.get_or_default::<Given>().0.lock().remove(&name).ok_or_else(|| {
        ToolError::invalid(format!("db_connect made no connection {name:?} in this session. See db_connections."))
    })?;
    if let Target::Sql(address) = target {
        cx.process.get_or_default::<Pool>().close_idle(&address);
    }
    mark::forget(cx, &name);
    snapshot::forget(cx, &name);
    let note = transaction::abandon(cx, &name).await?;
    Ok(Answer::text(format!("{name} is closed.{note}")))
});

/// List the databases that this session can reach, with their open transactions. Connects to none.
/// Keywords: named configured available which show status DATABASE_URL REDIS_URL servers engines
#[derive(Deserialize, JsonSchema)]
pub struct Connections {}

declare!(Connections, "db_connections", Effect::Reads, listed: false, |self, cx| {
    let (settings, mut all) = (&cx.settings, Vec::new());
    if settings.database_url.is_some() {
        all.push((DEFAULT.to_owned(), "DATABASE_URL", Address::configured(settings).map(Target::Sql)));
    }
    let redis = settings.services.get(redis::VARIABLE).map(|variable| (DEFAULT.to_owned(), variable));
    for (name, variable) in redis.into_iter().chain(named::variables(settings)) {
        all.push((name, variable.name.as_str(), Target::of(variable, settings)));
    }
    for (name, (target, _)) in cx.session.get_or_default::<Given>().0.lock().iter() {
        all.push((name.clone(), "db_connect", Ok(target.clone())));
    }
    let (mut lines, mut data) = (Vec::new(), Vec::new());
    for (name, source, target) in all {
        let is_open = matches!(target, Ok(Target::Sql(_))) && transaction::is_open(cx, &name);
        let what = target.map_or_else(|error| error.message, |target| describe(&target));
        lines.push(format!("{name} ({source}): {what}{}", if is_open { ", in a transaction" } else { "" }));
        data.push(json!({ "name": name, "source": source, "database": what, "in_transaction": is_open }));
    }
    if lines.is_empty() {
        lines.push("There is no connection. Set DATABASE_URL or REDIS_URL, or call db_connect.".to_owned());
    }
    Ok(Answer::text(lines.join("\n")).with_data(json!({ "connections": data })))
});

fn describe(target: &Target) -> String {
    match target {
        Target::Redis(address) => format!("Redis, {address}"),
        Target::Sql(address @ Address::Sqlite(_)) => format!("SQLite, {address}"),
        Target::Sql(address @ (Address::Postgres(server) | Address::Mysql(server))) => {
            format!("{}, {address} at {}", address.engine(), server.host.with_port(server.port))
        }
    }
}
