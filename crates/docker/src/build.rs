//! Builds an image from a folder in the root.

use crate::{
    confinement::{in_time, off_thread},
    engine::Engine,
    ignore::Ignore,
    images,
    launch::{Pairs, environment},
    names::{BUILT, Image},
};
use reqwest::Method;
use serde_json::{Value, json};
use std::{
    fs::File,
    io::{BufWriter, Seek},
    path::{Path, PathBuf},
    time::Instant,
};
use tool::{Acted, Context, Result, ToolError};
use walkdir::WalkDir;

const CONTEXT_BYTES: u64 = 2 << 30;
/// What a Dockerfile that lies outside the context is called in it.
const GUEST: &str = ".barrhawk.Dockerfile";

pub struct Build {
    context: PathBuf,
    dockerfile: PathBuf,
    pub args: Pairs,
    pub stage: Option<String>,
    pub no_cache: bool,
}

impl Build {
    /// `dockerfile` is relative to `context`.
    pub fn new(cx: &Context, context: &Path, dockerfile: Option<&str>) -> Result<Self> {
        let root = &cx.settings.root;
        let real = root.confine(context)?;
        if !real.is_dir() {
            let shown = root.show(&real);
            return Err(ToolError::invalid(format!("There is no folder {shown} to build. Name one in the root.")));
        }
        let dockerfile = root.existing_file(real.join(dockerfile.unwrap_or("Dockerfile")))?;
        Ok(Self { context: real, dockerfile, args: Pairs::new(), stage: None, no_cache: false })
    }

    /// The image, and a note of the files that were held back.
    pub async fn run(&self, cx: &mut Context, engine: &Engine, tag: &Image) -> Result<(Value, String)> {
        environment(cx, &self.args)?;
        let name = self.dockerfile.strip_prefix(&self.context).unwrap_or(Path::new(GUEST)).to_string_lossy();
        let (context, dockerfile, name_in_tar) = (self.context.clone(), self.dockerfile.clone(), name.to_string());
        let packing = off_thread(cx, move |settings, deadline| {
            let own = PathBuf::from(format!("{}.dockerignore", dockerfile.display()));
            let rules = [own, context.join(".dockerignore")].into_iter().find(|file| file.is_file());
            let rules = rules.map(|file| input::read_text(&settings.root.confine(file)?, ".dockerignore"));
            let ignore = Ignore::parse(&rules.transpose()?.unwrap_or_default())?;
            pack(&context, (&dockerfile, &name_in_tar), &ignore, &settings.root.state_path(), deadline)
        });
        let (archive, withheld) = packing.await?;
        let note = match withheld {
            0 => String::new(),
            count => format!(" .env* files are never sent to a build, which left out {count}."),
        };

        let labels = json!({ BUILT: format!("{} {}", engine.owner, tag.as_str()) }).to_string();
        let args = json!(self.args).to_string();
        let mut query = vec![
            ("t", tag.as_str()),
            ("dockerfile", &name),
            ("labels", &labels),
            ("buildargs", &args),
            ("forcerm", "1"),
        ];
        query.extend(self.stage.as_deref().map(|stage| ("target", stage)));
        query.extend(self.no_cache.then_some(("nocache", "1")));
        let request = engine.request(Method::POST, &["build"], &query).header("content-type", "application/x-tar");
        cx.call.acted = cx.call.acted.max(Acted::Maybe);
        let built = images::follow(engine, request.body(tokio::fs::File::from_std(archive)), tag).await;
        Ok((built.map_err(|error| error.at(format!("Building {} failed.{note} The cause", tag.as_str())))?, note))
    }
}

/// The context as a tar file that has no name, and how many `.env*` files it lacks. Links go in as links.
fn pack(
    context: &Path,
    (dockerfile, name): (&Path, &str),
    ignore: &Ignore,
    state: &Path,
    deadline: Instant,
) -> Result<(File, usize)> {
    let unreadable = |error: std::io::Error| {
        ToolError::invalid(format!(
            "The build context cannot be packed: {error}. List what it can't read in .dockerignore."
        ))
    };
    let mut archive = tar::Builder::new(BufWriter::new(tempfile::tempfile().map_err(unreadable)?));
    let mut add = |path: &Path, name: &Path| {
        let facts = path.symlink_metadata()?;
        let mut header = tar::Header::new_gnu();
        header.set_metadata(&facts);
        // As with Docker's own client, files belong to root whoever owns them here.
        header.set_uid(0);
        header.set_gid(0);
        match facts.file_type() {
            kind if kind.is_symlink() => archive.append_link(&mut header, name, path.read_link()?),
            kind if kind.is_dir() => archive.append_data(&mut header, name, std::io::empty()),
            kind if kind.is_file() => {
                archive.append_data(&mut header, name, std::io::Read::take(File::open(path)?, facts.len()))
            }
            _ => Ok(()),
        }
    };
    add(dockerfile, Path::new(name)).map_err(unreadable)?;
    let (mut withheld, mut bytes) = (0, 0);
    let mut entries = WalkDir::new(context).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        in_time(deadline)?;
        let entry = match entry {
            Err(error)
                if error.path().is_some_and(|path| ignore.excludes(&inside(context, path).to_string_lossy())) =>
            {
                continue;
            }
            entry => entry.map_err(|error| unreadable(error.into()))?,
        };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let is_ignored = ignore.excludes(&inside(context, path).to_string_lossy());
        if is_folder && (path == state || (is_ignored && !ignore.has_exceptions())) {
            entries.skip_current_dir();
        } else if !is_ignored && !is_folder && config::holds_secrets(path) {
            withheld += 1;
        } else if !is_ignored && path != dockerfile {
            bytes += entry.metadata().map_or(0, |facts| facts.len());
            if bytes > CONTEXT_BYTES {
                return Err(ToolError::invalid(
                    "The build context is over 2 GB. List what it doesn't need in .dockerignore.",
                ));
            }
            add(path, inside(context, path)).map_err(|error| unreadable(error).at(inside(context, path).display()))?;
        }
    }
    let mut file = archive.into_inner().and_then(|writer| Ok(writer.into_inner()?)).map_err(unreadable)?;
    file.rewind().map_err(unreadable)?;
    Ok((file, withheld))
}

fn inside<'a>(context: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(context).unwrap_or(path)
}
