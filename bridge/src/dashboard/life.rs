//! The events of a process's life.

use crate::router::Router;
use protocol::{Address, Role};
use serde_json::json;

#[derive(Clone, Copy)]
pub enum Life<'a> {
    Started,
    Ready,
    /// It has been told to end.
    Ending,
    Ended,
    /// With why it is gone.
    Crashed(&'a str),
}

fn events(role: Role, life: Life) -> &'static [&'static str] {
    match (role, life) {
        (Role::Doctor, Life::Started) => &["bridge:doctor_start"],
        (Role::Doctor, Life::Ready) => &["doctor:ready", "bridge:doctor_ready"],
        (Role::Doctor, Life::Crashed(_)) => &["bridge:doctor_crash"],
        (Role::Igor, Life::Started) => &["doctor:igor_spawned"],
        (Role::Igor, Life::Ready) => &["igor:ready"],
        (Role::Igor, Life::Ending) => &["igor:dying"],
        (Role::Igor, Life::Ended) => &["igor:terminated", "doctor:igor_died"],
        (Role::Igor, Life::Crashed(_)) => &["doctor:igor_died"],
        (Role::Frankenstein, Life::Ready) => &["frankenstein:ready"],
        (Role::Frankenstein, Life::Crashed(_)) => &["frankenstein:crash"],
        _ => &[],
    }
}

impl Router {
    pub(crate) fn lived(&self, id: Address, life: Life) {
        let reason = if let Life::Crashed(why) = life { Some(why) } else { None };
        for name in events(id.role(), life) {
            self.hub.publish(name, || json!({ "id": id, "reason": reason }));
        }
        // A new Doctor places no plan before it has asked Bridge for the Igors, so this reaches it in time.
        if matches!((id, life), (Address::Doctor, Life::Ready)) && self.hub.steering() != Default::default() {
            self.steer();
        }
    }

    pub(super) fn steer(&self) {
        self.bus.send(Address::Doctor, &self.hub.steering());
    }
}
