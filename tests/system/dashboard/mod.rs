//! The dashboard: its sockets as a program sees them, and its page as BarrHawk's own browser does.

mod control;
mod events;
mod load;
mod page;
mod safety;
mod serving;
mod viewer;
