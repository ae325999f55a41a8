use super::Interrupts;
use crate::cli::Serving;
use bridge::{Binding, Bridge, ToolChoice};
use config::{Flags, Settings};
use protocol::{Result, ToolError};
use std::sync::Arc;

fn start(
    flags: Flags,
    Serving { tools, profile }: Serving,
    binding: Binding,
) -> Result<(Bridge, ToolChoice, Arc<Settings>)> {
    let (settings, tools) = (Arc::new(Settings::load(Flags { profile, ..flags })?), ToolChoice(tools));
    if !tools.0.is_empty() {
        let catalog = crate::built_ins();
        if let Some(unknown) = tools.unknown(&catalog) {
            let mut families: Vec<&str> = catalog.iter().map(|spec| spec.family()).collect();
            families.sort_unstable();
            families.dedup();
            let message = format!(
                "--tools: {unknown:?} is no tool or family. Use all, default, a tool's name, or: {}.",
                families.join(", ")
            );
            return Err(ToolError::invalid(message));
        }
    }
    Ok((Bridge::start(settings.clone(), binding, tools.clone())?, tools, settings))
}

pub async fn mcp(flags: Flags, serving: Serving) -> Result<u8> {
    let mut interrupts = Interrupts::listen()?;
    let (bridge, tools, _) = start(flags, serving, Binding::Preferred)?;
    tokio::select! {
        () = bridge::serve_stdio(&bridge, tools) => {}
        () = interrupts.next() => {}
    }
    bridge.shut_down().await;
    Ok(0)
}

pub async fn daemon(flags: Flags, serving: Serving) -> Result<u8> {
    let mut interrupts = Interrupts::listen()?;
    let (bridge, _, settings) = start(flags, serving, Binding::Configured)?;
    bridge.ready().await;
    if let Some(ports) = bridge.ports {
        eprintln!("BarrHawk {} is ready in {}. Ctrl-C stops it.", protocol::VERSION, settings.root.path().display());
        for (name, port) in [
            ("Bridge", ports.bridge),
            ("Doctor", ports.doctor),
            ("Igor", ports.igor),
            ("Frankenstein", ports.frankenstein),
            ("Dashboard", ports.dashboard),
        ] {
            eprintln!("  {name:<13}http://localhost:{port}");
        }
        eprintln!("  {:<13}http://localhost:{}/mcp", "MCP", ports.bridge);
    }
    interrupts.next().await;
    bridge.shut_down().await;
    Ok(0)
}
