use super::say;
use crate::cli::Tool;
use config::{Flags, Root};
use console::style;
use frankenstein::Workshop;
use protocol::{Result, ToolError, message::Edit};

/// The project's tools as their files are now.
pub fn workshop(root: Root) -> Workshop {
    let mut workshop = Workshop::new(root, &crate::built_ins());
    workshop.scan();
    workshop
}

pub fn command(flags: &Flags, command: Tool) -> Result<u8> {
    let mut workshop = workshop(Root::choose(flags.root.as_deref())?);
    let text = |entry: &serde_json::Value, key: &str| {
        entry[key].as_str().map_or_else(|| entry[key].to_string(), str::to_owned)
    };
    match command {
        Tool::Export { name } => {
            let entry = workshop.edit(&name, Edit::Export).map_err(|error| ToolError::invalid(error.message))?;
            say(format!("It is now {}. Commit that, and missions use it everywhere.", text(&entry, "file")));
        }
        Tool::List => {
            let entries = workshop.view().as_array().cloned().unwrap_or_default();
            if entries.is_empty() {
                say("The project has no tools of its own yet.");
            }
            for entry in entries {
                let [name, status, successes, calls] =
                    ["name", "status", "successes", "calls"].map(|key| text(&entry, key));
                say(format!("{}  {status}, {successes} of {calls} calls succeeded", style(name).bold()));
                entry["description"].as_str().inspect(|description| say(format!("  {description}")));
                entry["error"].as_str().inspect(|error| say(format!("  {} {error}", style("✗").red())));
            }
        }
    }
    Ok(0)
}
