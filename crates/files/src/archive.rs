//! Zip files. An archive is someone else's data: its names and sizes are not believed.

use crate::{
    job::{Job, change, counted},
    place::rebased,
    staging::Staging,
    walk::{LeftOut, is_folder, require_few},
    write::DRAFT_PREFIX,
};
use chrono::{Datelike, Timelike};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{
    fmt,
    fs::{self, File},
    io::{BufReader, Read},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Component, Path, PathBuf},
};
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

/// The library holds an archive's whole index in memory, so no more than this is read to open one.
const INDEX_BYTES: u64 = 16 << 20;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Zip>().add::<Unzip>();
}

/// Pack a file, or what a folder holds, into a zip file. Links are left out.
/// Keywords: archive compress bundle package artifacts attach deflate shrink
#[derive(Deserialize, JsonSchema)]
struct Zip {
    from: String,
    /// The zip file
    to: String,
    #[serde(default)]
    overwrite: bool,
}

declare!(Zip, "fs_zip", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let (from, to) = (job.places.existing(&self.from)?, job.places.changeable(&self.to)?);
        job.places.require_open(&from)?;
        let (files, left_out) = job.put(&to, self.overwrite, |file| pack(job, &from, &to, file))?;
        let (path, bytes) = (job.show(&to), job.about(&to)?.len());
        let text = format!("Packed {} into {path} ({bytes} bytes).{left_out}", counted(files, "file"));
        Ok(Answer::text(text).with_data(json!({ "path": path, "files": files, "leftOut": left_out.count })))
    })
    .await
});

fn pack(job: &Job, from: &Path, to: &Path, file: &mut File) -> Result<(usize, LeftOut)> {
    let base = if from.is_dir() { from } else { from.parent().unwrap_or(from) };
    let failed = |error: zip::result::ZipError| job.failed("written", to)(error.into());
    let (mut zip, mut files, mut entries, mut links) = (ZipWriter::new(file), 0, 0, Vec::new());
    let mut left_out = job.each_open(from, |entry| {
        let path = entry.path();
        if path == base || path == to || entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            return Ok(());
        }
        entries += 1;
        require_few(entries)?;
        if entry.path_is_symlink() {
            links.push(format!("{} (link)", job.show(path)));
            return Ok(());
        }
        let (name, about) = (rebased(path, base, Path::new("")).display().to_string(), job.about(path)?);
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .unix_permissions(about.mode() & 0o777)
            .last_modified_time(zip_time(about.mtime()).unwrap_or_default())
            .large_file(about.len() >= 1 << 31);
        if is_folder(entry) {
            return zip.add_directory(name, options).map_err(failed);
        }
        files += 1;
        zip.start_file(name, options).map_err(failed)?;
        job.pour(job.open(path)?, &mut zip).map(drop).map_err(job.failed("packed", path))
    })?;
    links.into_iter().for_each(|link| left_out.add(link));
    if files == 0 {
        return Err(ToolError::invalid(format!("{} holds no file to pack.{left_out} Check the path.", job.show(from))));
    }
    zip.finish().map(|_| (files, left_out)).map_err(failed)
}

fn zip_time(unix: i64) -> Option<zip::DateTime> {
    let time = chrono::DateTime::from_timestamp(unix, 0)?;
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as u8);
    zip::DateTime::from_date_and_time(time.year().try_into().ok()?, month, day, hour, minute, second).ok()
}

/// Unpack a zip file into a folder, whole or not at all.
/// Keywords: extract archive decompress expand inflate open export download bundle
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Unzip {
    /// The zip file
    from: String,
    /// The folder
    to: String,
    /// Replace files that exist
    #[serde(default)]
    overwrite: bool,
    /// The most that it may unpack to. Default: 500
    #[schemars(range(min = 1, max = 100_000))]
    max_megabytes: Option<u64>,
}

declare!(Unzip, "fs_unzip", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    let from = cx.input_file(&self.from)?;
    change(cx, move |job| {
        let to = job.places.changeable(&self.to)?;
        let staging = Staging::new(job, &to)?;
        let (files, bytes) = self.unpack(job, &from, &to, &staging.content())?;
        staging.install(self.overwrite)?;
        let text = format!("Unpacked {} ({bytes} bytes) into {}.", counted(files, "file"), job.show(&to));
        Ok(Answer::text(text).with_data(json!({ "path": job.show(&to), "files": files, "bytes": bytes })))
    })
    .await
});

/// A file of which only so much more may be read.
struct Rationed<'a>(BufReader<File>, &'a std::cell::Cell<u64>);

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        let left = self.1.get().checked_sub(bytes as u64);
        self.1.set(left.ok_or_else(|| std::io::Error::other("no index of up to 16 MiB was found"))?);
        Ok(bytes)
    }
}

impl std::io::Seek for Rationed<'_> {
    fn seek(&mut self, to: std::io::SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

impl Unzip {
    fn unpack(&self, job: &Job, from: &Path, to: &Path, staged: &Path) -> Result<(usize, u64)> {
        let damaged = |error: &dyn fmt::Display| {
            ToolError::invalid(format!(
                "{} cannot be unpacked: {error}. Give a whole zip file without a password.",
                self.from
            ))
        };
        let ration = std::cell::Cell::new(INDEX_BYTES);
        let mut zip =
            ZipArchive::new(Rationed(BufReader::new(job.open(from)?), &ration)).map_err(|error| damaged(&error))?;
        ration.set(u64::MAX);
        require_few(zip.len())?;
        if zip.has_duplicate_names() {
            return Err(damaged(&"two entries have one name"));
        }
        fs::create_dir(staged).map_err(job.failed("written", to))?;
        let (megabytes, mut files, mut bytes) = (self.max_megabytes.unwrap_or(500), 0, 0);
        for index in 0..zip.len() {
            job.go_on()?;
            let mut entry = zip.by_index(index).map_err(|error| damaged(&error))?;
            let name = entry.name().map_err(|error| damaged(&error))?.into_owned();
            let inside = relative(&name).filter(|_| !entry.is_symlink()).ok_or_else(|| {
                ToolError::denied(format!(
                    "The entry {name:?} is a link or leaves its folder, so nothing was unpacked. Pack it anew."
                ))
            })?;
            let (target, path) = (to.join(&inside), staged.join(&inside));
            job.places.changeable(&target)?;
            let failed = job.failed("unpacked", &target);
            if entry.is_dir() {
                fs::create_dir_all(&path).map_err(&failed)?;
                continue;
            }
            job.make_parent(&path)?;
            let mode = entry.unix_mode().map_or(0o666, |mode| mode & 0o777 | 0o600);
            let file = File::options().write(true).create_new(true).mode(mode).open(&path).map_err(&failed)?;
            bytes += job.pour(entry.by_ref().take((megabytes << 20) - bytes + 1), file).map_err(&failed)?;
            files += 1;
            if bytes > megabytes << 20 {
                let from = &self.from;
                return Err(ToolError::denied(format!(
                    "{from} unpacks to more than {megabytes} MiB, so nothing was unpacked. If that is right, raise maxMegabytes."
                )));
            }
        }
        Ok((files, bytes))
    }
}

/// An entry's name as a path that stays in its folder. Windows writes backslashes.
fn relative(name: &str) -> Option<PathBuf> {
    let name = name.replace('\\', "/");
    let has_drive = name.get(1..3) == Some(":/");
    let parts = Path::new(&name).components().filter(|part| *part != Component::CurDir);
    parts.map(|part| (matches!(part, Component::Normal(_)) && !has_drive).then_some(part)).collect()
}
