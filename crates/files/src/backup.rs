//! Named copies in `.barrhawk/backups/NAME/`, which holds `content` and, in `origin`, the path that it came from.

use crate::{
    job::{Job, change, counted},
    staging::Staging,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{fs, path::PathBuf};
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Backup>().add::<Restore>();
}

fn folder_of(job: &Job, name: &str) -> Result<PathBuf> {
    if name.is_empty() || name.starts_with('.') || !name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) {
        return Err(ToolError::invalid(format!("{name:?} cannot name a backup. Use letters, digits, - and _.")));
    }
    job.places.changeable(job.places.root.state_folder("backups")?.join(name))
}

/// Keep a copy of a file or folder, for fs_restore to put back. Keeps the backup's `name`.
/// Keywords: snapshot checkpoint save preserve stash before state setup protect
#[derive(Deserialize, JsonSchema)]
struct Backup {
    path: String,
    /// Default: a new one
    name: Option<String>,
    /// Replace a backup of this name
    #[serde(default)]
    overwrite: bool,
}

declare!(Backup, "fs_backup", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    let fresh = cx.fresh_file("backups", "bak")?;
    change(cx, move |job| {
        let name = self.name.unwrap_or_else(|| fresh.file_stem().unwrap_or_default().display().to_string());
        let (from, folder) = (job.places.existing(&self.path)?, folder_of(job, &name)?);
        if folder.exists() && !self.overwrite {
            return Err(ToolError::invalid(format!("The backup {name} exists. Pass overwrite: true to replace it.")));
        }
        if from.starts_with(job.places.root.state_folder("backups")?) {
            return Err(ToolError::invalid(format!("{} is a backup already. Use fs_copy.", self.path)));
        }
        let mut staging = Staging::new(job, &folder)?;
        let staged = staging.content();
        let begun = fs::create_dir(&staged).and_then(|()| fs::write(staged.join("origin"), job.show(&from)));
        begun.map_err(job.failed("written", &folder))?;
        let (files, left_out) = job.copy_tree(&from, &staged.join("content"))?;
        staging.clear_extras()?;
        staging.install(self.overwrite)?;
        let text = format!("Kept {} of {} as the backup {name}.{left_out}", counted(files, "file"), job.show(&from));
        Ok(Answer::text(text).with_data(json!({ "name": name, "files": files, "leftOut": left_out.count })))
    })
    .await
});

/// Put a backup back where it came from, whole or not at all. Changes since are undone, and newer files are deleted.
/// Keywords: revert undo rollback reset recover snapshot checkpoint teardown original
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Restore {
    name: String,
    /// Leave files that the backup does not have
    #[serde(default)]
    keep_new: bool,
}

declare!(Restore, "fs_restore", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let (folder, root) = (folder_of(job, &self.name)?, &job.places.root);
        if !folder.is_dir() {
            let all = fs::read_dir(root.state_folder("backups")?).into_iter().flatten().flatten();
            let names: Vec<_> = all.map(|entry| entry.file_name().display().to_string()).collect();
            let advice = input::suggestion(&self.name, names.iter().map(String::as_str));
            return Err(ToolError::invalid(format!("There is no backup {}. {advice}", self.name)));
        }
        let origin = input::read_text(&root.existing_file(folder.join("origin"))?, "The backup's origin")?;
        let to = job.places.changeable(&origin)?;
        if job.show(&to) != origin {
            return Err(ToolError::denied(format!("{origin} now leads to {}. Remove that link first.", job.show(&to))));
        }
        let mut staging = Staging::new(job, &to)?;
        let (files, _) = job.copy_tree(&root.confine(folder.join("content"))?, &staging.content())?;
        let removed = if self.keep_new || !staging.content().is_dir() { 0 } else { staging.clear_extras()? };
        staging.install(true)?;
        let text =
            format!("Restored {} at {origin}, and deleted {}.", counted(files, "file"), counted(removed, "newer item"));
        Ok(Answer::text(text).with_data(json!({ "path": origin, "files": files, "removed": removed })))
    })
    .await
});
