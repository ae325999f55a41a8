use super::say;
use config::{Flags, Root};
use protocol::Result;

pub fn command(flags: &Flags, as_json: bool) -> Result<u8> {
    let root = Root::choose(flags.root.as_deref())?;
    let instances = bridge::running_instances(&root);
    if as_json {
        say(serde_json::json!(instances));
    } else if instances.is_empty() {
        say(format!("Nothing runs in {}.", root.path().display()));
    } else {
        say(format!("{:<9}{:<8}{:<8}{:<8}{:<14}DASHBOARD", "PID", "BRIDGE", "DOCTOR", "IGOR", "FRANKENSTEIN"));
        for bridge::Instance { pid, ports } in instances {
            say(format!(
                "{pid:<9}{:<8}{:<8}{:<8}{:<14}{}",
                ports.bridge, ports.doctor, ports.igor, ports.frankenstein, ports.dashboard
            ));
        }
    }
    Ok(0)
}
