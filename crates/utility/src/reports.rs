//! The reports that a run left, in short.

use config::Root;
use report::{MissionReport, Status, Totals};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};

const LINES_SHOWN: usize = 30;
const USUAL_FOLDER: &str = ".barrhawk/reports";

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Summary>().add::<Mission>().add::<Compare>();
}

/// Visits each report of the last run in `folder`, one in memory at a time. Gives how long that run took.
fn each_report(root: &Root, folder: Option<&str>, mut visit: impl FnMut(String, MissionReport)) -> Result<u64> {
    let folder = root.confine(folder.unwrap_or(USUAL_FOLDER))?;
    let (duration_ms, files) = report::last_run(&folder, |path| root.confine(path))?;
    for file in files {
        let name = root.show(&file);
        let report: MissionReport = serde_json::from_str(&input::read_text(&root.existing_file(&file)?, &name)?)
            .map_err(|error| ToolError::invalid(format!("{name} is no report: {error}. Run its mission again.")))?;
        visit(
            report.variant.as_ref().map_or(report.file.clone(), |variant| format!("{} [{variant}]", report.file)),
            report,
        );
    }
    Ok(duration_ms)
}

/// The first lines as a list, and how many more there are.
fn list(lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = lines.len().saturating_sub(LINES_SHOWN);
    let rest = (more > 0).then(|| format!("… {more} more, in the folder's index.html."));
    lines.take(LINES_SHOWN).chain(rest).map(|line| format!("\n- {line}")).collect()
}

/// Sum up the last run: the totals, and why each mission that did not simply pass did not. Keeps `success`.
/// Keywords: results overview outcome suite tests failures status digest passed count
#[derive(Deserialize, JsonSchema)]
struct Summary {
    /// The run's output folder. Default: .barrhawk/reports
    folder: Option<String>,
}

declare!(Summary, "report_summary", Effect::Reads, listed: false, |self, cx| {
    let root = cx.settings.root.clone();
    crate::aside(move || {
        let (mut totals, mut notable) = (Totals::default(), Vec::new());
        let duration_ms = each_report(&root, self.folder.as_deref(), |name, report| {
            totals.count(report.status);
            if report.status != Status::Passed {
                notable.push((
                    report.status.is_success(),
                    format!("{name}: {}. {}", report.status, report::headline(&report)),
                ));
            }
        })?;
        notable.sort();
        let text = format!(
            "{totals} in {}.{}",
            report::duration(duration_ms as f64),
            list(notable.into_iter().map(|(_, line)| line))
        );
        Ok(Answer::text(text)
            .with_data(json!({ "success": totals.is_success(), "totals": totals, "durationMs": duration_ms })))
    })
    .await
});

/// Show how one mission of the last run went: its failed steps, its heals and its three legs.
/// Keywords: details why failure cause explain debug result test evidence triple
#[derive(Deserialize, JsonSchema)]
struct Mission {
    /// Its id, its path, or a part of that
    mission: String,
    /// The run's output folder. Default: .barrhawk/reports
    folder: Option<String>,
}

declare!(Mission, "report_mission", Effect::Reads, listed: false, |self, cx| {
    let root = cx.settings.root.clone();
    crate::aside(move || {
        let (mut names, mut exact, mut partial) = (Vec::new(), Vec::new(), Vec::new());
        each_report(&root, self.folder.as_deref(), |name, report| {
            let is_exact = name == self.mission || report.mission_id == self.mission;
            let found = if is_exact { &mut exact } else { &mut partial };
            if is_exact || name.contains(&self.mission) {
                found.push((name.clone(), found.is_empty().then(|| Box::new(report))));
            }
            names.push(name);
        })?;
        let found = if exact.is_empty() { partial } else { exact };
        let [(_, Some(report))] = found.as_slice() else {
            let among: Vec<_> = if found.is_empty() { names.iter().collect() } else { found.iter().map(|(name, _)| name).collect() };
            let advice = input::suggestion(&self.mission, among.into_iter().map(String::as_str));
            return Err(ToolError::invalid(format!("{} missions of the last run match {:?}. {advice}", found.len(), self.mission)));
        };
        let data = json!({ "status": report.status, "durationMs": report.duration_ms, "error": report.error, "heals": report.heals });
        Ok(Answer::text(report::account(report, true).join("\n")).with_data(data))
    })
    .await
});

/// Compare two runs: which missions broke, still fail, were mended, are new or are gone. Keeps a count of each.
/// Keywords: regression baseline diff before after branch main newly failing fixed results
#[derive(Deserialize, JsonSchema)]
struct Compare {
    /// The earlier run's output folder
    before: String,
    /// The later one's. Default: .barrhawk/reports
    after: Option<String>,
}

declare!(Compare, "report_compare", Effect::Reads, listed: false, |self, cx| {
    const CHANGES: [&str; 5] = ["broke", "failing", "gone", "mended", "new"];
    let root = cx.settings.root.clone();
    crate::aside(move || {
        // Merged shards may hold a mission twice, and one failure then counts.
        let mut passed = BTreeMap::<String, [Option<bool>; 2]>::new();
        for (side, folder) in [Some(self.before.as_str()), self.after.as_deref()].into_iter().enumerate() {
            each_report(&root, folder, |name, report| {
                *passed.entry(name).or_default()[side].get_or_insert(true) &= report.status.is_success()
            })?;
        }
        let change = |results: &[Option<bool>; 2]| match results {
            [Some(false), Some(false)] => "failing",
            [_, Some(false)] => "broke",
            [_, None] => "gone",
            [Some(false), Some(true)] => "mended",
            [None, Some(true)] => "new",
            [Some(true), Some(true)] => "",
        };
        let mut changes: Vec<_> = passed
            .iter()
            .map(|(name, results)| (change(results), name))
            .filter(|(change, _)| !change.is_empty())
            .collect();
        changes.sort();
        let counts = CHANGES.map(|kind| (kind, changes.iter().filter(|(change, _)| *change == kind).count()));
        let headline = counts.map(|(kind, count)| format!("{count} {kind}")).join(", ");
        let text = format!("{headline}, {} passed in both.", passed.len() - changes.len());
        let lines = list(changes.iter().map(|(change, name)| format!("{change}: {name}")));
        Ok(Answer::text(text + &lines).with_data(json!(BTreeMap::from(counts))))
    })
    .await
});
