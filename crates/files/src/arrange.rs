//! Making folders, and copying, moving, removing and locking what is there.

use crate::{
    job::{Job, change, counted},
    staging::Staging,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{fs, os::unix::fs::PermissionsExt, path::Path};
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<MakeFolder>().add::<CopyPath>().add::<MovePath>().add::<Remove>().add::<Chmod>();
}

fn require_apart(job: &Job, from: &Path, to: &Path) -> Result<()> {
    if to.starts_with(from) {
        let (from, to) = (job.show(from), job.show(to));
        return Err(ToolError::invalid(format!("{to} is {from} itself, or lies in it. Choose a place beside it.")));
    }
    Ok(())
}

/// Make a folder, and those above it. One that exists is fine.
/// Keywords: create directory new ensure nested parents dir prepare
#[derive(Deserialize, JsonSchema)]
struct MakeFolder {
    path: String,
}

declare!(MakeFolder, "fs_mkdir", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let path = job.places.changeable(&self.path)?;
        let (name, was_there) = (job.show(&path), path.is_dir());
        job.touch()?;
        fs::create_dir_all(&path).map_err(job.failed("made", &path))?;
        let text = if was_there { format!("{name}/ was there already.") } else { format!("Made {name}/.") };
        Ok(Answer::text(text).with_data(json!({ "path": name })))
    })
    .await
});

/// Copy a file or folder, whole or not at all. A folder is merged into one that exists.
/// Keywords: cp duplicate clone replicate fixture directory recursive seed
#[derive(Deserialize, JsonSchema)]
struct CopyPath {
    from: String,
    /// The copy's own path, not the folder around it
    to: String,
    /// Replace files that exist
    #[serde(default)]
    overwrite: bool,
}

declare!(CopyPath, "fs_copy", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let (from, to) = (job.places.existing(&self.from)?, job.places.changeable(&self.to)?);
        require_apart(job, &from, &to)?;
        let staging = Staging::new(job, &to)?;
        let (files, left_out) = job.copy_tree(&from, &staging.content())?;
        staging.install(self.overwrite)?;
        let data = json!({ "path": job.show(&to), "files": files, "leftOut": left_out.count });
        Ok(Answer::text(format!("Copied {} to {}.{left_out}", counted(files, "file"), job.show(&to))).with_data(data))
    })
    .await
});

/// Move or rename a file, folder or link.
/// Keywords: mv relocate name transfer shift swap directory put
#[derive(Deserialize, JsonSchema)]
struct MovePath {
    from: String,
    /// The new path, not the folder around it
    to: String,
    /// Replace a file that exists
    #[serde(default)]
    overwrite: bool,
}

declare!(MovePath, "fs_move", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let (from, to) = (job.places.entry(&self.from)?, job.places.changeable(&self.to)?);
        job.require_all_open(&from)?;
        require_apart(job, &from, &to)?;
        job.places.require_free(&to, self.overwrite)?;
        if from.canonicalize().is_ok_and(|real| real == to) {
            return Err(ToolError::invalid(format!(
                "{} is a link to {}, which would be lost. Remove the link.",
                self.from, self.to
            )));
        }
        job.touch()?;
        job.make_parent(&to)?;
        fs::rename(&from, &to).map_err(job.failed("moved", &from))?;
        Ok(Answer::text(format!("Moved {} to {}.", job.show(&from), job.show(&to)))
            .with_data(json!({ "path": job.show(&to) })))
    })
    .await
});

/// Delete a file, link or folder for good. What a link leads to stays.
/// Keywords: rm rmdir unlink erase clean cleanup purge directory teardown
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Remove {
    path: String,
    /// Needed for a folder that is not empty
    #[serde(default)]
    recursive: bool,
    /// Pass if there is nothing to delete
    #[serde(default)]
    missing_ok: bool,
}

declare!(Remove, "fs_remove", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let is_missing = |path: std::path::PathBuf| path.try_exists().is_ok_and(|exists| !exists);
        if self.missing_ok && job.places.root.confine(&self.path).is_ok_and(is_missing) {
            return Ok(Answer::text(format!("There was no {}.", self.path)).with_data(json!({ "removed": 0 })));
        }
        let path = job.places.entry(&self.path)?;
        let (name, count) = (job.show(&path), job.require_all_open(&path)?);
        if count > 1 && !self.recursive {
            let inside = counted(count - 1, "item");
            return Err(ToolError::invalid(format!("{name} holds {inside}. Pass recursive: true to delete them too.")));
        }
        let is_folder = job.about(&path)?.is_dir();
        job.touch()?;
        let removed = if is_folder { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        removed.map_err(job.failed(if is_folder { "removed whole" } else { "removed" }, &path))?;
        let inside = if count > 1 { format!(" and {} in it", counted(count - 1, "item")) } else { String::new() };
        Ok(Answer::text(format!("Removed {name}{inside}.")).with_data(json!({ "removed": count })))
    })
    .await
});

/// Set the permissions of a file or folder. Keeps the mode that it had as `before`.
/// Keywords: mode executable readonly writable access rights octal lock protect
#[derive(Deserialize, JsonSchema)]
struct Chmod {
    path: String,
    /// Three octal digits, such as `644`
    mode: String,
}

declare!(Chmod, "fs_chmod", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let is_octal = self.mode.len() >= 3 && self.mode.bytes().all(|digit| digit.is_ascii_digit());
        let mode =
            u32::from_str_radix(&self.mode, 8).ok().filter(|mode| is_octal && *mode <= 0o777).ok_or_else(|| {
                ToolError::invalid(format!(
                    "{:?} is no mode from 000 to 777. Write it like 644. Set-id bits are not set.",
                    self.mode
                ))
            })?;
        let path = job.places.changeable(&self.path)?;
        job.places.require_not_root(&path)?;
        let before = format!("{:03o}", job.about(&path)?.permissions().mode() & 0o777);
        job.touch()?;
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).map_err(job.failed("changed", &path))?;
        let text = format!("{} has mode {mode:03o}, and had {before}.", job.show(&path));
        Ok(Answer::text(text).with_data(json!({ "before": before })))
    })
    .await
});
