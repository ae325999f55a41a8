//! `db_redis_get` and `db_redis_scan`.

use super::{
    Client, bytes, connect,
    reply::{REPLY_BYTES, Reply},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};
use tokio::time::Instant;
use tool::{Answer, Effect, Object, Overflow, Result, ToolError, declare};

const MOST_ITEMS: usize = 1000;
const SCAN_TIME: Duration = Duration::from_secs(5);

/// Read a Redis key of any type (string, hash, list, set, sorted set or stream), with its time to live.
/// Keywords: cache value session fetch look up HGET HGETALL LRANGE SMEMBERS TTL exists queue Valkey
#[derive(Deserialize, JsonSchema)]
pub struct Get {
    key: String,
    /// Only these fields of a hash.
    fields: Option<Vec<String>>,
    /// Where to start in a list or a sorted set.
    offset: Option<u32>,
    connection: Option<String>,
}

declare!(Get, "db_redis_get", Effect::Reads, listed: false, |self, cx| {
    let (mut client, key) = (connect(cx, self.connection.as_deref()).await?, bytes(&self.key));
    let (of, millis) = (client.call("TYPE", &[&key]).await?.text(), client.call("PTTL", &[&key]).await?.integer());
    if of == "none" || millis == -2 {
        let text = format!("There is no key {:?}.", self.key);
        return Ok(Answer::text(text).with_data(json!({ "exists": false, "value": null })));
    }
    let offset = self.offset.unwrap_or(0) as usize;
    let (length, items) = match &self.fields {
        Some(fields) => (None, named_fields(&mut client, &key, fields).await?),
        None => contents(&mut client, &key, &of, offset).await.map(|(length, items)| (Some(length), items))?,
    };
    let (is_cut, value) = (items.iter().any(Reply::is_cut), shape(&of, &items));
    let shown = value.as_array().map(Vec::len).or(value.as_object().map(Object::len));
    let is_part = length.zip(shown).is_some_and(|(length, shown)| (shown as i64) < length);
    let ttl = (millis >= 0).then_some(millis as f64 / 1000.0);

    let unit = if of == "string" { "bytes" } else { "items" };
    let mut text = format!("A {of}{}", length.map(|length| format!(" of {length} {unit}")).unwrap_or_default());
    text += &ttl.map_or(", which does not expire.".to_owned(), |ttl| format!(", which expires in {ttl} s."));
    if is_part {
        let advice = match of.as_str() {
            "list" | "zset" => "For others, give offset.",
            "hash" => "For others, give fields.",
            "stream" => "They are the newest.",
            _ => "They are in no order.",
        };
        text += &format!(" {} are shown. {advice}", shown.unwrap_or(0));
    }
    if is_cut {
        text += " Values that end in … were cut.";
    }
    let text = format!("{text}\n{value}");
    let data = json!({ "exists": true, "type": of, "ttl_seconds": ttl, "length": length, "truncated": is_cut || is_part, "value": value });
    Ok(Answer::text(text).with_data(data))
});

/// Each field, followed by its value.
async fn named_fields(client: &mut Client, key: &[u8], fields: &[String]) -> Result<Vec<Reply>> {
    let fields: Vec<_> = fields.iter().map(|field| bytes(field)).collect();
    let arguments: Vec<_> = [key].into_iter().chain(fields.iter().map(Vec::as_slice)).collect();
    let values = client.call("HMGET", &arguments).await?.into_list();
    Ok(fields
        .into_iter()
        .zip(values)
        .flat_map(|(bytes, value)| [Reply::Bytes { bytes, is_cut: false }, value])
        .collect())
}

/// The key's length, and its first items.
async fn contents(client: &mut Client, key: &[u8], of: &str, offset: usize) -> Result<(i64, Vec<Reply>)> {
    let [first, last, most] =
        [offset, offset + MOST_ITEMS - 1, MOST_ITEMS].map(|number| number.to_string().into_bytes());
    let (counter, items) = match of {
        // One byte more than a reply keeps, so that a longer value shows as cut.
        "string" => ("STRLEN", vec![client.call("GETRANGE", &[key, b"0", b"64000"]).await?]),
        "list" => ("LLEN", client.call("LRANGE", &[key, &first, &last]).await?.into_list()),
        "zset" => ("ZCARD", client.call("ZRANGE", &[key, &first, &last, b"WITHSCORES"]).await?.into_list()),
        "stream" => ("XLEN", client.call("XREVRANGE", &[key, b"+", b"-", b"COUNT", &most]).await?.into_list()),
        "set" => ("SCARD", members(client, "SSCAN", key, MOST_ITEMS).await?),
        "hash" => ("HLEN", members(client, "HSCAN", key, MOST_ITEMS * 2).await?),
        _ => return Err(ToolError::invalid(format!("The key is a {of}, which only its module reads. Use redis-cli."))),
    };
    Ok((client.call(counter, &[key]).await?.integer(), items))
}

async fn members(client: &mut Client, command: &str, key: &[u8], most: usize) -> Result<Vec<Reply>> {
    let (mut cursor, mut items) = ("0".to_owned(), Vec::new());
    loop {
        let (next, found) = client.scan(command, &[key, cursor.as_bytes(), b"COUNT", b"100"]).await?;
        items.extend(found);
        if next == "0" || items.len() >= most || client.bytes_read > REPLY_BYTES {
            items.truncate(most);
            return Ok(items);
        }
        cursor = next;
    }
}

fn pairs(items: &[Reply]) -> impl Iterator<Item = (String, Value)> {
    items.as_chunks().0.iter().map(|[name, value]| (name.text(), value.to_json()))
}

fn shape(of: &str, items: &[Reply]) -> Value {
    let entry = |entry: &Reply| match entry {
        Reply::List(parts) if let [id, Reply::List(fields)] = parts.as_slice() => {
            json!({ "id": id.text(), "fields": Object::from_iter(pairs(fields)) })
        }
        other => other.to_json(),
    };
    match of {
        "string" => items.first().map_or(Value::Null, Reply::to_json),
        "hash" => Object::from_iter(BTreeMap::from_iter(pairs(items))).into(),
        "zset" => pairs(items).map(|(member, score)| json!({ "member": member, "score": score })).collect(),
        // A scan may give a member twice.
        "set" => BTreeSet::from_iter(items.iter().map(Reply::text)).into_iter().collect(),
        _ => items.iter().map(entry).collect(),
    }
}

/// Find Redis keys by a pattern, without blocking the server.
/// Keywords: cache list search match prefix glob KEYS browse sessions namespace Valkey
#[derive(Deserialize, JsonSchema)]
pub struct Scan {
    /// Such as session:*. Default: all keys.
    pattern: Option<String>,
    /// Only keys of this type: string, hash, list, set, zset or stream.
    r#type: Option<String>,
    /// Stop once there are this many. Default 100.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    /// From the last answer, to go on.
    cursor: Option<String>,
    connection: Option<String>,
}

declare!(Scan, "db_redis_scan", Effect::Reads, listed: false, |self, cx| {
    const TYPES: [&str; 6] = ["string", "hash", "list", "set", "zset", "stream"];
    // Redis takes an unknown type for one that no key has.
    if let Some(of) = self.r#type.as_deref().filter(|of| !TYPES.contains(of)) {
        return Err(ToolError::invalid(format!("{of:?} is no type. {}", input::suggestion(of, TYPES))));
    }
    let mut client = connect(cx, self.connection.as_deref()).await?;
    let (pattern, limit) = (bytes(self.pattern.as_deref().unwrap_or("*")), self.limit.unwrap_or(100));
    let (mut cursor, mut keys, until) = (self.cursor.unwrap_or("0".to_owned()), BTreeSet::new(), Instant::now() + SCAN_TIME);
    let step = limit.max(100).to_string();
    loop {
        let mut arguments: Vec<&[u8]> = vec![cursor.as_bytes(), b"MATCH", &pattern, b"COUNT", step.as_bytes()];
        arguments.extend(self.r#type.iter().flat_map(|of| ["TYPE", of]).map(str::as_bytes));
        let (next, found) = client.scan("SCAN", &arguments).await?;
        // A step is kept whole, since the cursor is past all of it.
        keys.extend(found.iter().map(Reply::text));
        cursor = next;
        if cursor == "0" || keys.len() >= limit || client.bytes_read > REPLY_BYTES || Instant::now() > until {
            break;
        }
    }
    let (count, cursor) = (keys.len(), Some(cursor).filter(|cursor| cursor != "0"));
    let rest = cursor.as_ref().map(|cursor| format!(" The scan is not finished: go on with cursor {cursor:?}."));
    let summary = format!("{count} key{}.{}", if count == 1 { "" } else { "s" }, rest.unwrap_or_default());
    let lines: Vec<_> = [summary].into_iter().chain(keys.iter().map(|key| json!(key).to_string())).collect();
    Ok(Answer::text(lines.join("\n"))
        .with_data(json!({ "keys": keys, "count": count, "cursor": cursor }))
        .with_overflow(Overflow::text("Narrow the pattern, or lower limit.")))
});
