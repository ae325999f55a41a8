//! `index.html`: one file that needs no network and no script. The templates escape all that they are given.

mod evidence;
mod legs;
mod timeline;

use crate::{
    MissionReport, Status, Totals,
    folder::{Stored, artifact, report_file},
    wording,
};
use askama::Template;
use config::{Spool, Spooled};
use evidence::{Budget, EvidenceView};
use legs::LegView;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::{borrow::Cow, io, path::Path, time::Duration};
use timeline::StepView;

/// The most bytes of one message.
const MESSAGE_LIMIT: usize = 4000;
/// How many failures start unfolded. More would bury the list of missions.
const OPEN_FAILURES: usize = 5;

/// The page while its missions are added. Each is rendered at once and spooled, so that its report can be dropped.
pub(crate) struct Page<'a> {
    out: &'a Path,
    budget: Budget,
    missions: Vec<Rendered>,
    spool: Spool,
    failures: usize,
    started_at_ms: Option<u64>,
}

struct Rendered {
    number: usize,
    status: Status,
    title: String,
    headline: String,
    legs: [(&'static str, Verdict); 3],
    html: Spooled,
}

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'a> {
    totals: Totals,
    duration: String,
    started: Option<String>,
    missions: &'a [Rendered],
    spool: &'a Spool,
    /// Those that did not simply pass.
    notable: &'a [Rendered],
}

#[derive(Template)]
#[template(path = "mission.html")]
struct Mission<'a> {
    number: usize,
    open: bool,
    report: &'a MissionReport,
    title: &'a str,
    duration: String,
    json: String,
    video: Option<String>,
    legs: [LegView<'a>; 3],
    steps: Vec<StepView<'a>>,
    evidence: Option<EvidenceView<'a>>,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a Path) -> Self {
        Self {
            out,
            budget: Budget::default(),
            missions: Vec::new(),
            spool: Spool::default(),
            failures: 0,
            started_at_ms: None,
        }
    }

    pub fn add(&mut self, name: &str, stored: &Stored) -> io::Result<()> {
        let report = &stored.report;
        let (number, title, failed) = (self.missions.len() + 1, wording::title(report), !report.status.is_success());
        self.failures += usize::from(failed);
        self.started_at_ms = self.started_at_ms.into_iter().chain([report.started_at_ms]).filter(|&ms| ms > 0).min();

        let mission = Mission {
            number,
            open: failed && self.failures <= OPEN_FAILURES,
            report,
            title: &title,
            duration: wording::duration(report.duration_ms as f64),
            json: link(&report_file(name)),
            video: report.video.as_deref().filter(|file| artifact(self.out, file).is_some()).map(link),
            legs: report.triple_check.legs().map(|(name, leg)| LegView::new(name, leg)),
            steps: timeline::steps(&report.steps),
            evidence: EvidenceView::new(self.out, stored, &mut self.budget),
        };
        let html = self.spool.put(&mission.render().map_err(io::Error::other)?)?;
        let legs = mission.legs.each_ref().map(|leg| (leg.name, leg.verdict));
        let headline = wording::headline(report);
        self.missions.push(Rendered { number, status: report.status, title, headline, legs, html });
        Ok(())
    }

    pub fn finish(mut self, totals: Totals, wall: Duration, file: &mut dyn io::Write) -> io::Result<()> {
        self.missions.sort_by_key(|mission| totals.counts().position(|(status, _)| status == mission.status));
        let started = self.started_at_ms.and_then(wording::instant);
        let index = Index {
            totals,
            duration: wording::duration(wall.as_secs_f64() * 1000.0),
            started: started.map(|time| time.format("%Y-%m-%d %H:%M:%S UTC").to_string()),
            missions: &self.missions,
            spool: &self.spool,
            notable: &self.missions[..self.missions.partition_point(|mission| mission.status != Status::Passed)],
        };
        index.write_into(file)
    }
}

/// How a step, a call or a check came out. It has a sign and a word, so that colour is never the only cue.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    Failed,
    NotRun,
}

impl Verdict {
    fn of(success: Option<bool>) -> Self {
        success.map_or(Self::NotRun, |success| if success { Self::Passed } else { Self::Failed })
    }

    fn class(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NotRun => "not-run",
        }
    }

    fn sign(&self) -> char {
        match self {
            Self::Passed => '✓',
            Self::Failed => '✕',
            Self::NotRun => '–',
        }
    }

    fn word(&self) -> &'static str {
        if *self == Self::NotRun { "not run" } else { self.class() }
    }
}

fn shown(message: &str) -> Cow<'_, str> {
    wording::clip(message, MESSAGE_LIMIT)
}

/// A link to a file of the output folder. No name can make it a scheme, a query or a fragment.
fn link(file: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("./{}", utf8_percent_encode(file, ESCAPED))
}
