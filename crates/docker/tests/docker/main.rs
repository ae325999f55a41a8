//! The tools against Podman's Docker API. What they did is judged through Podman's own command line.

#![allow(clippy::unwrap_used)]

mod compose;
mod containers;
mod guards;
mod images;
mod parsers;
mod podman;
mod registry;
