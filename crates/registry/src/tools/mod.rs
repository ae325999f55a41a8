//! Whatever starts, stops or calls a server needs the `spawn` grant, since a server's tool can do anything.

mod calls;
mod discovery;
mod inspection;
mod servers;
mod stress;
mod suites;

pub fn register(toolbox: &mut tool::Toolbox) {
    discovery::register(toolbox);
    servers::register(toolbox);
    calls::register(toolbox);
    inspection::register(toolbox);
    suites::register(toolbox);
    toolbox.add::<stress::Stress>();
}

/// A heading, with one item a line below it.
fn listed(heading: impl Into<String>, lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().fold(heading.into(), |text, line| text + "\n- " + &line)
}
