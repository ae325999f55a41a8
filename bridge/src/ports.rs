use crate::running_instances;
use config::Settings;
use protocol::{Result, ToolError};
use serde::{Deserialize, Serialize};
use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    time::Duration,
};

/// Which ports to open.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    None,
    /// The configured ones, or an error.
    Configured,
    /// The configured ones if they are free, else any.
    Preferred,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ports {
    pub bridge: u16,
    pub doctor: u16,
    pub igor: u16,
    pub frankenstein: u16,
    #[serde(default)]
    pub dashboard: u16,
}

/// The listeners of Bridge, Doctor, the resident Igor and Frankenstein, and that of the dashboard.
pub fn bind(settings: &Settings, binding: Binding) -> Result<Option<(Ports, [TcpListener; 4], TcpListener)>> {
    let bind_from = |first: u16| {
        let bind = |offset: u16| {
            let port = if first == 0 { 0 } else { first + offset };
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| (port, error))
        };
        Ok([bind(0)?, bind(1)?, bind(2)?, bind(3)?])
    };
    let listeners = match binding {
        Binding::None => return Ok(None),
        Binding::Configured => bind_from(settings.bridge.port),
        Binding::Preferred => bind_from(settings.bridge.port).or_else(|_| bind_from(0)),
    };
    let listeners =
        listeners.map_err(|(port, error)| refusal(settings, port, &error, "first port with BARRHAWK_PORT"))?;
    let wanted = settings.bridge.dashboard_port;
    let page =
        TcpListener::bind((Ipv4Addr::LOCALHOST, wanted))
            .or_else(|error| {
                if binding == Binding::Preferred { TcpListener::bind((Ipv4Addr::LOCALHOST, 0)) } else { Err(error) }
            })
            .map_err(|error| refusal(settings, wanted, &error, "port with BARRHAWK_DASHBOARD_PORT"))?;
    let number = |listener: &TcpListener| listener.local_addr().map_or(0, |address| address.port());
    let [bridge, doctor, igor, frankenstein] = listeners.each_ref().map(number);
    Ok(Some((Ports { bridge, doctor, igor, frankenstein, dashboard: number(&page) }, listeners, page)))
}

fn refusal(settings: &Settings, port: u16, error: &io::Error, choice: &str) -> ToolError {
    let advice = format!("Choose another {choice}, or 0 for any free ones.");
    if error.kind() != io::ErrorKind::AddrInUse {
        return ToolError::unreachable(format!("Port {port} cannot be opened: {error}. {advice}"));
    }
    let is_holder =
        |ports: Ports| [ports.bridge, ports.doctor, ports.igor, ports.frankenstein, ports.dashboard].contains(&port);
    let listed = running_instances(&settings.root)
        .into_iter()
        .find(|instance| is_holder(instance.ports))
        .map(|instance| instance.pid.into());
    let holder = match listed.or_else(|| pid_in_health(port)) {
        Some(pid) => format!("another BarrHawk (pid {pid})"),
        None if cfg!(target_os = "macos") && port == 7000 => "macOS's AirPlay Receiver, most likely".to_owned(),
        None => "another program".to_owned(),
    };
    ToolError::unreachable(format!("Port {port} is taken by {holder}. {advice}"))
}

/// The process that answers `/health` there as we do: an instance in another root.
fn pid_in_health(port: u16) -> Option<u64> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()?;
    stream.set_read_timeout(Some(Duration::from_millis(300))).ok()?;
    stream.write_all(b"GET /health HTTP/1.0\r\nHost: localhost\r\n\r\n").ok()?;
    let mut response = String::new();
    stream.take(4096).read_to_string(&mut response).ok()?;
    let health: serde_json::Value = serde_json::from_str(response.split_once("\r\n\r\n")?.1).ok()?;
    health["pid"].as_u64().filter(|_| health["uptimeMs"].is_u64())
}
