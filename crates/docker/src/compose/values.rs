//! The values of a service that need nothing else of the file.

use super::node::Node;
use crate::{confinement::mount_path, ports::Port};
use serde_json::{Value, json};
use tool::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Started,
    Healthy,
    Completed,
}

/// A `$` outside single quotes is refused: Compose would fill it in from the environment, which holds our secrets.
pub fn env_line(line: &str) -> Option<(String, String)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    let value = value.trim();
    let value = match value.chars().next() {
        Some('\'') => value[1..].split_once('\'')?.0.to_owned(),
        _ if value.contains('$') => return None,
        Some('"') => dotenvy::from_read_iter(format!("A={value}").as_bytes()).next()?.ok()?.1,
        _ => value.split(" #").next()?.trim_end().to_owned(),
    };
    Some((name.trim().to_owned(), value))
}

pub fn port(node: &Node) -> Result<Port> {
    let written = if node.value.is_object() {
        node.only(&["target", "published", "host_ip", "protocol", "name"])?;
        let part = |key, usual: &str| node.get(key).optional().map(|part| part.unwrap_or_else(|| usual.to_owned()));
        let (address, host) = (part("host_ip", "127.0.0.1")?, part("published", "")?);
        format!("{address}:{host}:{}/{}", node.get("target").text()?, part("protocol", "tcp")?)
    } else {
        node.text()?
    };
    Port::parse(&written).map_err(|error| node.locate(error))
}

pub fn tmpfs(node: &Node) -> Result<(String, String)> {
    let written = node.text()?;
    let (path, options) = written.split_once(':').unwrap_or((&written, ""));
    Ok((mount_path(path).map_err(|error| node.locate(error))?, options.to_owned()))
}

pub fn healthcheck(node: &Node) -> Result<Value> {
    node.only(&["test", "interval", "timeout", "retries", "start_period", "disable"])?;
    let test = node.get("test");
    let words = match test.value {
        _ if node.value.is_null() => return Ok(Value::Null),
        _ if node.get("disable").flag()? == Some(true) => Some(vec!["NONE".to_owned()]),
        Value::Array(_) => Some(test.texts()?),
        _ => test.optional()?.map(|line| vec!["CMD-SHELL".to_owned(), line]),
    };
    let is_known =
        |words: &[String]| words == ["NONE"] || (words.len() > 1 && ["CMD", "CMD-SHELL"].contains(&&*words[0]));
    if words.as_deref().is_some_and(|words| !is_known(words)) {
        return Err(test.invalid("Start the list with CMD or CMD-SHELL, then give the command."));
    }
    Ok(json!({
        "Test": words, "Interval": node.get("interval").duration()?, "Timeout": node.get("timeout").duration()?,
        "StartPeriod": node.get("start_period").duration()?, "Retries": node.get("retries").count()?,
    }))
}

pub fn restart(node: &Node) -> Result<Value> {
    let Some(policy) = node.optional()? else { return Ok(Value::Null) };
    let (name, most) = policy.split_once(':').unwrap_or((&policy, "0"));
    let most = most.parse::<u32>().ok().filter(|_| ["no", "always", "on-failure", "unless-stopped"].contains(&name));
    let most = most.ok_or_else(|| node.invalid("Write no, always, on-failure or unless-stopped here."))?;
    Ok(json!({ "Name": name, "MaximumRetryCount": most }))
}

pub fn condition(node: &Node) -> Result<Condition> {
    node.only(&["condition"])?;
    match node.get("condition").optional()?.as_deref() {
        None | Some("service_started") => Ok(Condition::Started),
        Some("service_healthy") => Ok(Condition::Healthy),
        Some("service_completed_successfully") => Ok(Condition::Completed),
        Some(_) => Err(node
            .get("condition")
            .invalid("Write service_started, service_healthy or service_completed_successfully.")),
    }
}
