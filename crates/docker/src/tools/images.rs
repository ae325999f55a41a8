//! Pulling and building.

use super::Variables;
use crate::{
    build::Build,
    engine::{Engine, text},
    images,
    names::{Image, short_id},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;
use tool::{Acted, Answer, Effect, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Pull>().add::<BuildImage>();
}

fn made(verb: &str, image: &Image, facts: &Value, note: &str) -> Answer {
    let (name, id) = (image.as_str(), text(&facts["Id"]));
    Answer::text(format!("{verb} {name} ({}).{note}", short_id(id))).with_data(json!({ "image": name, "id": id }))
}

/// Pull a Docker image from its registry.
/// Keywords: download fetch get update hub private login tag digest podman
#[derive(Deserialize, JsonSchema)]
struct Pull {
    image: String,
    username: Option<String>,
    /// For this call only. Best given as `{{secret.NAME}}`
    password: Option<String>,
}

declare!(Pull, "docker_pull", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    self.password.iter().for_each(|password| cx.secrets.hide(password));
    if self.username.is_some() != self.password.is_some() {
        return Err(ToolError::invalid("Give both username and password, or neither."));
    }
    let (engine, image) = (Engine::connect(cx)?, Image::parse(&self.image)?);
    cx.call.acted = Acted::Maybe;
    let facts = images::pull(&engine, &image, self.username.as_deref().zip(self.password.as_deref())).await?;
    cx.call.acted = Acted::Yes;
    Ok(made("Pulled", &image, &facts, ""))
});

/// Build a Docker image from a folder in the root. `.dockerignore` is obeyed, and `.env*` files are left out.
/// Keywords: make create compile package containerize containerfile tag rebuild podman
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BuildImage {
    /// The image's name, such as `app:test`
    tag: String,
    /// The folder. Default: the root
    context: Option<String>,
    /// Relative to the context. Default: `Dockerfile`
    dockerfile: Option<String>,
    /// Values of `ARG`s
    args: Option<Variables>,
    /// The stage to stop at
    stage: Option<String>,
    #[serde(default)]
    no_cache: bool,
}

declare!(BuildImage, "docker_build", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let (engine, tag) = (Engine::connect(cx)?, Image::parse(&self.tag)?);
    let mut build = Build::new(cx, Path::new(self.context.as_deref().unwrap_or(".")), self.dockerfile.as_deref())?;
    (build.args, build.stage, build.no_cache) = (self.args.unwrap_or_default().pairs(), self.stage, self.no_cache);
    let (facts, note) = build.run(cx, &engine, &tag).await?;
    cx.call.acted = Acted::Yes;
    Ok(made("Built", &tag, &facts, &note))
});
