//! The tools. Their names and arguments are those of Playwright MCP wherever it has the same tool.

mod audit;
mod capture;
mod compare;
mod cookies;
mod emulate;
mod forms;
mod login;
mod logs;
mod mouse;
mod reading;
mod routes;
mod tabs;
mod widgets;

use crate::checks;
use tool::{Answer, Context, Result, Toolbox};

pub fn register(toolbox: &mut Toolbox) {
    tabs::register(toolbox);
    reading::register(toolbox);
    mouse::register(toolbox);
    forms::register(toolbox);
    capture::register(toolbox);
    logs::register(toolbox);
    cookies::register(toolbox);
    routes::register(toolbox);
    emulate::register(toolbox);
    audit::register(toolbox);
    widgets::register(toolbox);
    toolbox.add::<login::LogIn>().add::<checks::VerifyPage>();
    toolbox.add::<crate::mapping::MapPage>();
    toolbox.add::<compare::CompareScreenshot>().add::<checks::VerifyApi>().add::<checks::VerifyUi>();
}

/// Writes an answer's text to the file that the caller named, if any, and answers with its path.
fn or_to_file(mut answer: Answer, filename: Option<&str>, cx: &Context) -> Result<Answer> {
    let Some(name) = filename else { return Ok(answer) };
    let path = cx.output_file(Some(name), "")?;
    config::write_atomically(&path, cx.secrets.masked(answer.text))?;
    answer.text = format!("Saved as [{}]({}).", answer.overflow.label, cx.settings.root.show(&path));
    Ok(answer)
}
