//! The `docker_*` and `compose_*` tools, over the Docker Engine API.
//!
//! No other program is run. A Compose file is read here and becomes the same requests as `docker_run`, so that one
//! place decides what a container may have.

mod build;
mod compose;
mod confinement;
mod container;
mod credentials;
mod engine;
mod ignore;
mod images;
mod launch;
mod names;
mod output;
mod owned;
mod ports;
mod ready;
mod tools;

pub use tools::register;

/// The parsers, for their property tests.
#[doc(hidden)]
pub mod parsers {
    pub use crate::{compose::interpolate, ignore::Ignore, output::Frames, ports::Port};
}
