//! Pages, targets, actions and snapshots, and the `browser_*`, `verify_api` and `verify_ui` tools.
//!
//! The scripts in `page/` answer questions; Rust owns the waiting, the retries and the deadlines. An action is one page
//! call that finds its target and checks it, the input in one batch, and one page call that settles and reports.
//! This crate knows nothing of missions or healing.

mod actions;
mod axe;
mod body;
mod challenge;
mod changes;
mod checks;
mod chromium;
mod console;
mod context;
mod doubts;
mod downloads;
mod elements;
mod events;
mod inspect;
mod interception;
mod keyboard;
mod locate;
mod lookout;
mod mapping;
mod navigation;
mod network;
mod page;
mod screenshot;
mod session;
mod settle;
mod shorten;
mod snapshot;
mod state;
mod storage;
mod target;
mod tools;
mod trail;
mod video;

pub use body::Body;
pub use chromium::{prepare_next, probe, shut_down};
pub use doubts::{dismiss_doubts, require_no_doubt};
pub use inspect::{Candidate, Inspected, Inspection, foresee, inspect, trace, why_unmatched};
pub use lookout::Lookout;
pub use mapping::mapped_path;
pub use network::{Exchange, place_of};
pub use session::{evidence, is_open, mark_lost, request_count, site, writes_since};
pub use storage::{load_storage, save_storage};
pub use target::Target;
pub use tools::register;
pub use trail::{Trace, Trail, forget_traces, take_trail};
pub use video::Video;
