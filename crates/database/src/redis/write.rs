//! `db_redis_set`, `db_redis_hash_set` and `db_redis_delete`.

use super::{Client, bytes, connect, reply::Reply};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tool::{Acted, Answer, Context, Effect, Object, Result, ToolError, declare};

/// Text as it is, and all else as JSON.
fn stored(value: &Value) -> Vec<u8> {
    value.as_str().map_or_else(|| value.to_string().into_bytes(), bytes)
}

async fn change(cx: &mut Context, client: &mut Client, command: &str, arguments: &[Vec<u8>]) -> Result<i64> {
    cx.call.acted = cx.call.acted.max(Acted::Maybe);
    let reply = client.call(command, &arguments.iter().map(Vec::as_slice).collect::<Vec<_>>()).await?;
    cx.call.acted = Acted::Yes;
    Ok(reply.integer())
}

/// Set a Redis key to a string, replacing what it held.
/// Keywords: cache store put write value seed session flag expire TTL SETEX Valkey
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Set {
    key: String,
    value: String,
    /// Default: it does not expire.
    #[schemars(range(min = 1))]
    ttl_seconds: Option<u32>,
    connection: Option<String>,
}

declare!(Set, "db_redis_set", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    let mut client = connect(cx, self.connection.as_deref()).await?;
    let mut arguments = vec![bytes(&self.key), bytes(&self.value)];
    arguments.extend(self.ttl_seconds.iter().flat_map(|seconds| ["EX".into(), seconds.to_string().into()]));
    change(cx, &mut client, "SET", &arguments).await?;
    Ok(Answer::text(format!("{:?} is set.", self.key)))
});

/// Set fields of a Redis hash. Its other fields stay.
/// Keywords: cache HSET HMSET store put write update map object seed session Valkey
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HashSet {
    key: String,
    /// Field → value. What is not text is stored as JSON.
    fields: Object,
    /// Of the whole hash. Default: as it is.
    #[schemars(range(min = 1))]
    ttl_seconds: Option<u32>,
    connection: Option<String>,
}

declare!(HashSet, "db_redis_hash_set", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    if self.fields.is_empty() {
        return Err(ToolError::invalid("fields is empty. Give at least one."));
    }
    let (mut client, mut arguments) = (connect(cx, self.connection.as_deref()).await?, vec![bytes(&self.key)]);
    arguments.extend(self.fields.iter().flat_map(|(field, value)| [bytes(field), stored(value)]));
    let added = change(cx, &mut client, "HSET", &arguments).await?;
    if let Some(seconds) = self.ttl_seconds {
        let expiring = change(cx, &mut client, "EXPIRE", &[bytes(&self.key), seconds.to_string().into()]).await;
        expiring.map_err(|error| error.at("The fields are set, but not their time to live"))?;
    }
    let text = format!("Fields set in {:?}: {}, of which {added} new.", self.key, self.fields.len());
    Ok(Answer::text(text).with_data(json!({ "added": added })))
});

/// Delete Redis keys, by name or by a pattern, or some fields of a hash.
/// Keywords: cache clear flush remove invalidate evict clean up DEL HDEL UNLINK Valkey
#[derive(Deserialize, JsonSchema)]
pub struct Delete {
    keys: Option<Vec<String>>,
    /// With one key: delete only these fields of its hash.
    fields: Option<Vec<String>>,
    /// Such as session:*.
    pattern: Option<String>,
    connection: Option<String>,
}

declare!(Delete, "db_redis_delete", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    let mut client = connect(cx, self.connection.as_deref()).await?;
    let all = |names: &[String]| -> Vec<_> { names.iter().map(|name| bytes(name)).collect() };
    let (what, count) = match (self.keys.as_deref(), self.fields.as_deref(), &self.pattern) {
        (Some(keys @ [_, ..]), None, None) => ("Keys", change(cx, &mut client, "UNLINK", &all(keys)).await?),
        (Some(key @ [_]), Some(fields @ [_, ..]), None) => {
            ("Fields", change(cx, &mut client, "HDEL", &[all(key), all(fields)].concat()).await?)
        }
        (None, None, Some(pattern)) => ("Keys", delete_matching(cx, &mut client, &bytes(pattern)).await?),
        _ => return Err(ToolError::invalid("Give keys, or one key and fields, or pattern.")),
    };
    Ok(Answer::text(format!("{what} deleted: {count}.")).with_data(json!({ "count": count })))
});

async fn delete_matching(cx: &mut Context, client: &mut Client, pattern: &[u8]) -> Result<i64> {
    let (mut cursor, mut count) = ("0".to_owned(), 0);
    loop {
        let (next, found) = client.scan("SCAN", &[cursor.as_bytes(), b"MATCH", pattern, b"COUNT", b"500"]).await?;
        let whole = |key| match key {
            Reply::Bytes { bytes, is_cut: false } => Ok(bytes),
            // The start of one key could be the name of another.
            _ => Err(ToolError::invalid(format!(
                "After {count} keys, one is too long to read. Delete it with redis-cli."
            ))),
        };
        let keys = found.into_iter().map(whole).collect::<Result<Vec<_>>>()?;
        if !keys.is_empty() {
            count += change(cx, client, "UNLINK", &keys).await?;
        }
        if next == "0" {
            return Ok(count);
        }
        cursor = next;
    }
}
