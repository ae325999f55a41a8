use super::say;
use config::{Flags, Settings};
use console::style;
use mission::{Mission, Setting};
use protocol::{Result, Script, Standing, ToolError};
use std::path::PathBuf;

/// Variables and secrets are left to the run, which has them.
pub fn command(flags: Flags, paths: &[PathBuf]) -> Result<u8> {
    let settings = Settings::load(flags)?;
    let scripts = super::tool::workshop(settings.root.clone()).shelf().scripts;
    let exported = scripts.iter().filter(|script| script.standing == Standing::Exported).map(Script::spec);
    let catalog: Vec<_> = crate::igors_tools().into_iter().chain(exported).collect();
    let setting = Setting { settings: &settings, catalog: &catalog };
    let read: Vec<_> = mission::discover(paths)?.iter().map(|listed| Mission::read(&listed.path, setting)).collect();
    let check = |mission: &Mission| {
        mission.login.iter().try_for_each(|login| Mission::read(login, setting).map(drop))?;
        let is_login = read.iter().flatten().any(|other| other.login.is_some() && other.login == mission.path);
        if is_login { Ok(()) } else { mission.require_checks() }
    };
    let mut invalid = 0;
    for mission in &read {
        match mission.as_ref().map_err(ToolError::clone).and_then(|mission| check(mission).map(|()| mission)) {
            Ok(mission) => say(format!("{} {}", style("✓").green(), mission.shown)),
            Err(error) => {
                eprintln!("{} {}", style("✗").for_stderr().red(), error.message);
                invalid += 1;
            }
        }
    }
    say(format!("{} valid, {invalid} not.", read.len() - invalid));
    Ok(if invalid > 0 { protocol::BAD_INPUT } else { 0 })
}
