//! Whether content is the same: by digest, or line by line.

use crate::{
    job::{Job, look},
    place::{holds_secrets, rebased},
    walk::{everything, is_folder},
};
use ring::digest;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{fs, io, path::Path, time::Duration};
use tool::{Answer, Effect, Overflow, Result, ToolError, Toolbox, declare};

const DIFFED_BYTES: u64 = 2 << 20;
const NAMES_SHOWN: usize = 200;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Hash>().add::<Diff>();
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Algorithm {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

struct Digesting(digest::Context);

impl io::Write for Digesting {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn hash(job: &Job, path: &Path, algorithm: Algorithm) -> Result<String> {
    let mut digesting = Digesting(digest::Context::new(match algorithm {
        Algorithm::Sha1 => &digest::SHA1_FOR_LEGACY_USE_ONLY,
        Algorithm::Sha256 => &digest::SHA256,
        Algorithm::Sha384 => &digest::SHA384,
        Algorithm::Sha512 => &digest::SHA512,
    }));
    job.pour(job.open(path)?, &mut digesting).map_err(job.failed("read", path))?;
    Ok(digesting.0.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Compute a file's checksum, in hexadecimal.
/// Keywords: digest sha256sum fingerprint integrity verify download identical corrupt sum
#[derive(Deserialize, JsonSchema)]
struct Hash {
    path: String,
    /// Default: sha256
    algorithm: Option<Algorithm>,
}

declare!(Hash, "fs_hash", Effect::Reads, listed: false, |self, cx| {
    let path = cx.input_file(&self.path)?;
    let hash = look(cx, move |job| hash(job, &path, self.algorithm.unwrap_or(Algorithm::Sha256))).await?;
    Ok(Answer::text(format!("{hash}  {}", self.path)).with_data(json!({ "hash": hash })))
});

/// Compare two files as a unified diff, or two folders by what was added, removed and changed. Keeps `same`.
/// Keywords: difference changes patch golden expected identical equal versus directories delta
#[derive(Deserialize, JsonSchema)]
struct Diff {
    from: String,
    to: String,
}

declare!(Diff, "fs_diff", Effect::Reads, listed: false, |self, cx| {
    look(cx, move |job| {
        let (from, to) = (job.places.existing(&self.from)?, job.places.existing(&self.to)?);
        let differences = if from.is_dir() && to.is_dir() {
            of_folders(job, &from, &to)?
        } else if from.is_file() && to.is_file() {
            if are_same(job, &from, &to)? { String::new() } else { of_files(job, &from, &to)? }
        } else {
            return Err(ToolError::invalid(format!(
                "{} and {} are not alike. Give two files or two folders.",
                self.from, self.to
            )));
        };
        let same = differences.is_empty();
        let answer =
            Answer::text(if same { format!("{} and {} are the same.", self.from, self.to) } else { differences });
        Ok(answer.with_data(json!({ "same": same })).with_overflow(Overflow::text("Read it with fs_read.")))
    })
    .await
});

fn are_same(job: &Job, from: &Path, to: &Path) -> Result<bool> {
    let (old, new) = (job.about(from)?, job.about(to)?);
    Ok(match old.file_type() {
        kind if kind != new.file_type() => false,
        kind if kind.is_symlink() => fs::read_link(from).ok() == fs::read_link(to).ok(),
        kind if !kind.is_file() => true,
        _ => old.len() == new.len() && hash(job, from, Algorithm::Sha256)? == hash(job, to, Algorithm::Sha256)?,
    })
}

fn of_files(job: &Job, from: &Path, to: &Path) -> Result<String> {
    let (names, sizes) = ([from, to].map(|path| job.show(path)), [job.about(from)?.len(), job.about(to)?.len()]);
    let text = |path| {
        let text = sizes.iter().all(|size| *size <= DIFFED_BYTES).then(|| fs::read_to_string(path).ok());
        text.flatten().filter(|text| !text.contains('\0'))
    };
    let (Some(old), Some(new)) = (text(from), text(to)) else {
        let ([from, to], [old, new]) = (names, sizes);
        return Ok(format!(
            "{from} ({old} bytes) and {to} ({new} bytes) differ. Only text of up to 2 MiB is compared by line."
        ));
    };
    // Past the timeout the diff is still right, only longer.
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(&old, &new);
    Ok(diff.unified_diff().header(&names[0], &names[1]).to_string())
}

fn of_folders(job: &Job, from: &Path, to: &Path) -> Result<String> {
    let (mut lines, mut count) = (Vec::new(), 0);
    for (here, there, mark) in [(from, to, "removed"), (to, from, "added")] {
        let mut walk = everything(here);
        walk.filter_entry(|entry| entry.file_name() != ".git" && !holds_secrets(entry.path()));
        // What lies under a folder that the other side lacks, or has as a link, is not looked up there.
        let mut one_sided = None::<std::path::PathBuf>;
        for entry in job.walk(&walk) {
            let entry = entry?;
            if one_sided.as_ref().is_some_and(|folder| entry.path().starts_with(folder)) {
                continue;
            }
            let twin = rebased(entry.path(), here, there);
            let about = twin.symlink_metadata().ok();
            if is_folder(&entry) && !about.as_ref().is_some_and(fs::Metadata::is_dir) {
                one_sided = Some(entry.path().to_owned());
            }
            let mark = match about {
                None => mark,
                Some(_) if mark == "removed" && !are_same(job, entry.path(), &twin)? => "changed",
                Some(_) => continue,
            };
            count += 1;
            if count <= NAMES_SHOWN {
                lines.push(format!("{mark} {}", rebased(entry.path(), here, Path::new("")).display()));
            }
        }
    }
    lines.sort();
    lines.extend((count > NAMES_SHOWN).then(|| format!("… {} more. Compare a subfolder.", count - NAMES_SHOWN)));
    Ok(lines.join("\n"))
}
