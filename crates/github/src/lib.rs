//! The `gh_*` tools, over GitHub's REST API.
//!
//! This crate knows no browser and no mission file. Of a run, it knows only the folder that the run left.

mod client;
pub mod excerpt;
mod listing;
mod rate;
mod refusal;
pub mod repository;
mod route;
mod summary;
mod tools;

use tools::{branches, diff, files, issues, logs, pulls, report, reviews, runs, workflows};

pub fn register(toolbox: &mut tool::Toolbox) {
    toolbox.add::<branches::GhRepo>().add::<branches::GhBranchList>().add::<branches::GhBranchCreate>();
    toolbox.add::<files::GhFileRead>().add::<files::GhFileWrite>().add::<diff::GhDiff>();
    toolbox.add::<pulls::GhPrList>().add::<pulls::GhPrGet>().add::<pulls::GhPrCreate>();
    toolbox.add::<reviews::GhPrReview>().add::<report::GhPrReport>();
    toolbox.add::<issues::GhIssueList>().add::<issues::GhIssueGet>().add::<issues::GhComment>();
    toolbox.add::<issues::GhIssueCreate>().add::<issues::GhIssueUpdate>();
    toolbox.add::<workflows::GhWorkflowList>().add::<workflows::GhWorkflowRun>();
    toolbox.add::<runs::GhRunList>().add::<runs::GhRunGet>().add::<logs::GhRunLog>();
}
