//! The files of an output folder: their names, and how reports get in and out.

use crate::MissionReport;
use base64::{Engine, engine::general_purpose::STANDARD};
use config::{unwritable, write_atomically};
use protocol::{Result, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{
    fmt, fs,
    path::{Component, Path, PathBuf},
};

/// The media type and extension of each kind of screenshot.
const IMAGE_TYPES: [(&str, &str); 3] = [("image/png", "png"), ("image/jpeg", "jpg"), ("image/webp", "webp")];

/// Writes `<out>/<name>_report.json`, and returns that path. `name` may hold subfolders.
///
/// A screenshot goes to `<name>_failure.png` (or `.jpg`, `.webp`). In place of `evidence.screenshot`, the JSON has
/// a top-level `screenshot` that names the file, relative to `out` as `video` is.
pub fn write_mission(out: &Path, name: &str, report: &MissionReport) -> Result<PathBuf> {
    check_name(name)?;
    // A screenshot that can't be decoded is left out, because the verdict matters more than the picture.
    let image = report.evidence.as_ref().and_then(|evidence| {
        let image = evidence.screenshot.as_ref()?;
        let (_, extension) = IMAGE_TYPES.iter().find(|(mime, _)| *mime == image.mime)?;
        Some((screenshot_file(name, extension), STANDARD.decode(&image.base64).ok()?))
    });
    for (_, extension) in IMAGE_TYPES {
        // An earlier run's picture would mislead whoever browses the folder. Mostly there is none.
        let _ = fs::remove_file(out.join(screenshot_file(name, extension)));
    }
    if let Some((file, bytes)) = &image {
        write_atomically(&out.join(file), bytes)?;
    }
    write_report(out, name, report, image.as_ref().map(|(file, _)| file.as_str()))
}

pub(crate) fn write_report(
    out: &Path,
    name: &str,
    report: &MissionReport,
    screenshot: Option<&str>,
) -> Result<PathBuf> {
    let path = out.join(report_file(name));
    let mut json = serde_json::to_value(report).map_err(|error| unwritable(&path, error))?;
    if let Some(evidence) = json.get_mut("evidence").and_then(Value::as_object_mut) {
        evidence.shift_remove("screenshot");
    }
    json["screenshot"] = screenshot.into();
    write_json(&path, &json)?;
    Ok(path)
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut json = serde_json::to_vec_pretty(value).map_err(|error| unwritable(path, error))?;
    json.push(b'\n');
    write_atomically(path, json)
}

/// A report as it lies in a folder.
#[derive(Deserialize)]
pub(crate) struct Stored {
    #[serde(flatten)]
    pub report: MissionReport,
    /// Relative to the folder.
    pub screenshot: Option<String>,
}

impl Stored {
    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        check_name(name)?;
        let path = folder.join(report_file(name));
        let unreadable = |error: &dyn fmt::Display| {
            let path = path.display();
            ToolError::invalid(format!("The report {path} cannot be read: {error}. Run its mission again."))
        };
        let json = fs::read(&path).map_err(|error| unreadable(&error))?;
        serde_json::from_slice(&json).map_err(|error| unreadable(&error))
    }
}

pub(crate) fn report_file(name: &str) -> String {
    format!("{name}_report.json")
}

pub(crate) fn screenshot_file(name: &str, extension: &str) -> String {
    format!("{name}_failure.{extension}")
}

/// The media type and extension of a screenshot's file.
pub(crate) fn image_type(file: &str) -> Option<(&'static str, &'static str)> {
    let (_, extension) = file.rsplit_once('.')?;
    IMAGE_TYPES.into_iter().find(|(_, known)| *known == extension)
}

/// The real place of a screenshot or video, if it is there. Folders come from other machines, so a path or a link
/// that leads out of one is not followed.
pub(crate) fn artifact(folder: &Path, file: &str) -> Option<PathBuf> {
    let path = folder.join(file).canonicalize().ok()?;
    (stays_inside(file) && path.starts_with(folder.canonicalize().ok()?) && path.is_file()).then_some(path)
}

fn stays_inside(path: &str) -> bool {
    let mut parts = Path::new(path).components();
    !path.is_empty() && parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn check_name(name: &str) -> Result<()> {
    if stays_inside(name) {
        return Ok(());
    }
    Err(ToolError::invalid(format!("{name:?} cannot name a report. Use a path inside the output folder.")))
}
