//! Published ports.

use serde_json::{Value, json};
use std::net::{IpAddr, Ipv4Addr};
use tool::{Result, ToolError};

#[derive(Debug, PartialEq)]
pub struct Port {
    pub address: IpAddr,
    /// Without one, the engine picks a free one.
    pub host: Option<u16>,
    /// As `80/tcp`.
    pub inner: String,
}

impl Port {
    /// Reads `[[ADDRESS:][HOST]:]CONTAINER[/PROTOCOL]`.
    pub fn parse(written: &str) -> Result<Self> {
        Self::read(written).ok_or_else(|| {
            ToolError::invalid(format!(
                "{written:?} is no port. Write 80, 8080:80, 127.0.0.1:8080:80 or 53/udp, and a range port by port."
            ))
        })
    }

    fn read(written: &str) -> Option<Self> {
        let (numbers, protocol) = written.split_once('/').unwrap_or((written, "tcp"));
        let mut parts = numbers.rsplitn(3, ':');
        let inner = parts.next()?.parse::<u16>().ok().filter(|port| *port > 0 && ["tcp", "udp"].contains(&protocol))?;
        let host = parts.next().filter(|host| !["", "0"].contains(host)).map(str::parse).transpose().ok()?;
        let address = parts.next().map(|address| address.trim_matches(['[', ']']).parse()).transpose().ok()?;
        Some(Self {
            address: address.unwrap_or(Ipv4Addr::LOCALHOST.into()),
            host,
            inner: format!("{inner}/{protocol}"),
        })
    }

    pub fn binding(&self) -> Value {
        json!({ "HostIp": self.address, "HostPort": self.host.map(|port| port.to_string()).unwrap_or_default() })
    }
}
