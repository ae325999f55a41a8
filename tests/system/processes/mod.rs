//! The four processes, their ports, and MCP. Processes are watched through `/proc`, so these tests need Linux.

mod browser_launch;
mod commands;
mod crashes;
mod endings;
mod generated;
mod guard;
mod mcp;
mod plans;
mod pool;
mod ports;
pub mod rig;
mod settings;
