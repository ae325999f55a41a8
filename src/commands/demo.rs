use super::{Interrupts, run::run_missions, say, shown};
use crate::{INTERRUPTED, cli::Demo, progress::Progress};
use config::{Flags, Root, Settings, write_atomically};
use console::style;
use demo::{App, Bug, Switches};
use doctor::RunOptions;
use protocol::Result;
use report::Status;

const USUAL_PORT: u16 = 5173;
/// What each run shows, its report's folder, the app's state for it, and what has to come of it.
const ACTS: [(&str, &str, Switches, Status); 3] = [
    (
        "A user adds an item. The database, the API and the UI all agree.",
        "pass",
        Switches { redesigned: false, bug: None },
        Status::Passed,
    ),
    (
        "The page is redesigned. The mission finds its controls again, with no model.",
        "heal",
        Switches { redesigned: true, bug: None },
        Status::Healed,
    ),
    (
        "Now the app answers 201 and shows the item, but never stores it. Only the database leg can tell.",
        "bug",
        Switches { redesigned: true, bug: Some(Bug::Database) },
        Status::Failed,
    ),
];

pub async fn command(flags: Flags, Demo { serve, port, database, redesigned, bug }: Demo) -> Result<u8> {
    let mut interrupts = Interrupts::listen()?;
    let root = Root::choose(flags.root.as_deref())?;
    let folder = root.state_folder("demo")?;
    // Never the project's own DATABASE_URL, which is not ours to write to.
    let database = database.unwrap_or_else(|| format!("sqlite:{}", root.show(&folder.join("items.db"))));
    let app = App::start(
        &database,
        root.path(),
        port.unwrap_or(if serve { USUAL_PORT } else { 0 }),
        Switches { redesigned, bug },
    )
    .await?;
    let path = folder.join("add-item.mission.json");
    write_atomically(&path, demo::mission(app.url()))?;
    drop(std::fs::remove_file(path.with_extension("lock.json")));

    let mut settings = Settings {
        database_url: Some(database.clone()),
        chrome_path: std::env::var_os("CHROME_PATH").filter(|path| !path.is_empty()).map(Into::into),
        flags,
        ..Settings::defaults(root.clone())
    };
    settings.secrets.hide_password_of(&database);
    settings.tools.check_timeout_ms = 1000;
    if serve {
        say(format!("The sample app is at {}/items. Ctrl-C stops it.", app.url()));
        say(format!("Try: DATABASE_URL={} barrhawk run {}", settings.secrets.masked(database), shown(&path)));
        interrupts.next().await;
        return Ok(0);
    }
    for (number, (story, name, switches, expected)) in ACTS.into_iter().enumerate() {
        say(style(format!("{}. {story}", number + 1)).bold());
        app.switch(switches);
        let options = RunOptions {
            paths: vec![path.clone()],
            heals: true,
            out: Some(folder.join(name)),
            ..RunOptions::default()
        };
        let mut progress = Progress::new(root.clone());
        let summary =
            run_missions(settings.clone(), options, bridge::Binding::None, &mut progress, &mut interrupts).await?;
        let Some(summary) = summary.filter(|_| !progress.is_interrupted) else { return Ok(INTERRUPTED) };
        if progress.last.is_none_or(|report| report.status != expected) {
            return Ok(summary.exit_status.max(1));
        }
        say("");
    }
    say(format!("The bug was caught. Its report, with a screenshot: {}", shown(&folder.join("bug/index.html"))));
    say(format!("The mission, as healed: {}", shown(&path)));
    Ok(0)
}
