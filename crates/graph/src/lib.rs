//! The map of a site, `semantic_graph.json`: its format, and what a crawl visits and avoids.
//!
//! This crate knows no browser and no mission.

mod crawl;
mod format;
mod healing;
mod scope;
mod template;

pub use crawl::{Crawl, Limits, Sighting, Visit};
pub use format::{Button, FILE, Field, Form, Graph, LeftOut, Link, Page, Reason};
pub use healing::Heal;
pub use scope::{Scope, is_risky_name};
pub use template::{Templates, address_of, fits, template_of};
