//! Making one file: from given content, from a template, or as scratch.

use crate::job::{Job, change, counted};
use base64::{Engine, prelude::BASE64_STANDARD};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::Path,
};
use tool::{Answer, Effect, Object, Result, ToolError, Toolbox, declare};

const RENDERED_BYTES: usize = 16 << 20;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<WriteFile>().add::<Template>().add::<Temp>();
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Utf8,
    Base64,
}

fn decode(content: String, encoding: Option<Encoding>) -> Result<Vec<u8>> {
    if encoding != Some(Encoding::Base64) {
        return Ok(content.into_bytes());
    }
    let bytes = BASE64_STANDARD.decode(content.split_whitespace().collect::<String>());
    bytes.map_err(|error| ToolError::invalid(format!("content is not Base64: {error} Mend it, or leave out encoding.")))
}

impl Job {
    /// Makes or replaces a file in one step. A replaced file keeps its mode.
    pub fn put<T>(&self, path: &Path, overwrite: bool, fill: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        self.places.require_free(path, overwrite)?;
        let (failed, near) = (self.failed("written", path), path.ancestors().find(|path| path.is_dir()));
        let mut draft = tempfile::Builder::new();
        draft.prefix(DRAFT_PREFIX).permissions(fs::Permissions::from_mode(0o666));
        let mut draft = draft.tempfile_in(near.unwrap_or(path)).map_err(&failed)?;
        if let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions()).map_err(&failed)?;
        }
        let filled = fill(draft.as_file_mut())?;
        self.touch()?;
        self.make_parent(path)?;
        let persisted = if overwrite { draft.persist(path) } else { draft.persist_noclobber(path) };
        persisted.map(|_| filled).map_err(|error| failed(error.error))
    }

    fn put_bytes(&self, path: &Path, overwrite: bool, bytes: &[u8]) -> Result<Answer> {
        self.put(path, overwrite, |file| file.write_all(bytes).map_err(self.failed("written", path)))?;
        Ok(self.wrote(path, bytes.len()))
    }

    fn wrote(&self, path: &Path, bytes: usize) -> Answer {
        let path = self.show(path);
        Answer::text(format!("Wrote {} to {path}.", counted(bytes, "byte")))
            .with_data(json!({ "path": path, "bytes": bytes }))
    }
}

/// How the name of a file that is still being written starts.
pub const DRAFT_PREFIX: &str = ".barrhawk-draft-";

/// Write a file, and make its folders. One that exists is replaced or added to only on request.
/// Keywords: create save put append overwrite edit fixture text content new
#[derive(Deserialize, JsonSchema)]
struct WriteFile {
    path: String,
    content: String,
    encoding: Option<Encoding>,
    #[serde(default)]
    overwrite: bool,
    #[serde(default)]
    append: bool,
}

declare!(WriteFile, "fs_write", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    change(cx, move |job| {
        let (path, bytes) = (job.places.changeable(&self.path)?, decode(self.content, self.encoding)?);
        if self.append && self.overwrite {
            return Err(ToolError::invalid("append and overwrite exclude each other. Pass one."));
        }
        if !self.append || !path.is_file() {
            return job.put_bytes(&path, self.overwrite, &bytes);
        }
        // In place, since the app may have the file open.
        let mut file = File::options().append(true).open(&path).map_err(job.failed("written", &path))?;
        job.touch()?;
        file.write_all(&bytes).map_err(job.failed("written", &path))?;
        Ok(job.wrote(&path, bytes.len()))
    })
    .await
});

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Escape {
    None,
    Json,
    Html,
}

/// Write a file from a template file, with each `{{name}}` or `{{user.name}}` filled in. A missing value is an error.
/// Keywords: render generate substitute placeholders variables scaffold fixture config mustache interpolate
#[derive(Deserialize, JsonSchema)]
struct Template {
    template: String,
    to: String,
    values: Object,
    /// How text is escaped. Default: by the extension of `to`
    escape: Option<Escape>,
    #[serde(default)]
    overwrite: bool,
}

declare!(Template, "fs_template", Effect::Acts, listed: false, grant: FsWrite, |self, cx| {
    let source = cx.input_file(&self.template)?;
    change(cx, move |job| {
        let to = job.places.changeable(&self.to)?;
        let escape = self.escape.unwrap_or(match to.extension().and_then(|extension| extension.to_str()) {
            Some("json" | "jsonc") => Escape::Json,
            Some("html" | "htm" | "xml" | "svg") => Escape::Html,
            _ => Escape::None,
        });
        let rendered = render(&input::read_text(&source, &self.template)?, &self.values.into(), escape)?;
        job.put_bytes(&to, self.overwrite, rendered.as_bytes())
    })
    .await
});

fn render(template: &str, values: &Value, escape: Escape) -> Result<String> {
    let placeholder = Regex::new(r"\{\{ *([A-Za-z0-9_.-]+) *\}\}").expect("the pattern is valid");
    let (mut rendered, mut copied) = (String::new(), 0);
    for found in placeholder.captures_iter(template) {
        let (place, name) = (found.get_match().range(), &found[1]);
        let value = values.get(name).or_else(|| values.pointer(&format!("/{}", name.replace('.', "/"))));
        let value = value.ok_or_else(|| {
            let known = values.as_object().into_iter().flat_map(Object::keys).map(String::as_str);
            ToolError::invalid(format!(
                "The template's {} is not in values. {}",
                &found[0],
                input::suggestion(name, known)
            ))
        })?;
        let json = value.to_string();
        let plain = value.as_str().unwrap_or(&json);
        rendered += &template[copied..place.start];
        match escape {
            Escape::Json if value.is_string() => rendered += &json[1..json.len() - 1],
            Escape::Html => {
                let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
                rendered += &entities.iter().fold(plain.to_owned(), |text, (from, to)| text.replace(*from, to));
            }
            _ => rendered += plain,
        }
        copied = place.end;
        if rendered.len() > RENDERED_BYTES {
            return Err(ToolError::invalid("The result is larger than 16 MiB. Split the template."));
        }
    }
    Ok(rendered + &template[copied..])
}

/// Make a fresh scratch folder under `.barrhawk/files/`, or a file in one, such as for an upload. Keeps `path`.
/// Keywords: temporary tmp mktemp throwaway dummy sample directory sandbox attachment
#[derive(Deserialize, JsonSchema)]
struct Temp {
    /// The file's name. Without it, only the folder is made
    name: Option<String>,
    content: Option<String>,
    encoding: Option<Encoding>,
}

declare!(Temp, "fs_temp", Effect::Adjusts, listed: false, |self, cx| {
    let folder = cx.fresh_file("files", "tmp")?;
    crate::job::look(cx, move |job| {
        let Some(name) = self.name.or(self.content.as_ref().map(|_| "file.txt".to_owned())) else {
            fs::create_dir(&folder).map_err(job.failed("made", &folder))?;
            let path = job.show(&folder);
            return Ok(Answer::text(format!("Made {path}/.")).with_data(json!({ "path": path })));
        };
        if Path::new(&name).file_name() != Some(name.as_ref()) {
            return Err(ToolError::denied(format!("{name:?} is no plain file name. For other places, use fs_write.")));
        }
        job.put_bytes(
            &job.places.changeable(folder.join(name))?,
            false,
            &decode(self.content.unwrap_or_default(), self.encoding)?,
        )
    })
    .await
});
