//! What the engine holds.

use crate::{
    container::Container,
    credentials,
    engine::{Engine, items, text},
    images,
    names::{self, Image, SERVICE, short_id},
    owned::{Kind, is_ours, name_of},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tool::{Answer, Effect, Overflow, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Ps>().add::<Images>().add::<Networks>().add::<Volumes>().add::<Inspect>();
}

/// One line a row, for the rows whose name holds `part`.
pub fn listing(title: &str, rows: impl Iterator<Item = Value>, part: Option<&str>) -> Answer {
    let mut rows: Vec<Value> = rows.filter(|row| part.is_none_or(|part| text(&row["name"]).contains(part))).collect();
    rows.sort_by(|a, b| text(&a["name"]).cmp(text(&b["name"])));
    let mut answer = format!("{title}: {}.", rows.len());
    for row in &rows {
        let cell = |(key, value): (&String, &Value)| match value {
            _ if key == "name" => None,
            Value::Bool(is_so) => is_so.then(|| key.clone()),
            Value::Array(all) if !all.is_empty() => {
                Some(format!("{key} {}", all.iter().map(text).collect::<Vec<_>>().join(", ")))
            }
            Value::String(value) if !value.is_empty() => Some(format!("{key} {value}")),
            Value::Number(value) => Some(format!("{key} {value}")),
            _ => None,
        };
        let cells: Vec<_> = row.as_object().into_iter().flatten().filter_map(cell).collect();
        answer += &format!("\n{}: {}", text(&row["name"]), cells.join("; "));
    }
    Answer::text(answer).with_data(rows.into()).with_overflow(Overflow::text("Narrow the list with name."))
}

pub fn container_row(engine: &Engine, listed: &Value) -> Value {
    let published = items(&listed["Ports"]).iter().filter(|port| port["PublicPort"].is_number());
    let port = |port: &Value| {
        format!("{}:{} -> {}/{}", text(&port["IP"]), port["PublicPort"], port["PrivatePort"], text(&port["Type"]))
    };
    json!({
        "name": name_of(listed), "service": listed["Labels"][SERVICE], "id": short_id(text(&listed["Id"])),
        "image": listed["Image"], "state": listed["State"], "status": listed["Status"],
        "ports": published.map(port).collect::<Vec<_>>(), "ours": is_ours(engine, listed),
    })
}

/// List Docker containers with their state and published ports. Those started for this root are marked `ours`.
/// Keywords: running processes show which status podman services up list
#[derive(Deserialize, JsonSchema)]
struct Ps {
    /// Also those that don't run
    #[serde(default)]
    all: bool,
    /// Only names that contain this
    name: Option<String>,
}

declare!(Ps, "docker_ps", Effect::Reads, listed: false, |self, cx| {
    let engine = Engine::connect(cx)?;
    let listed = engine.list(&["containers", "json"], &[("all", &self.all.to_string())]).await?;
    Ok(listing("Containers", listed.iter().map(|listed| container_row(&engine, listed)), self.name.as_deref()))
});

/// List the tagged Docker images that the engine holds.
/// Keywords: local downloaded available tags size show podman repositories cached
#[derive(Deserialize, JsonSchema)]
struct Images {
    /// Only names that contain this
    name: Option<String>,
}

declare!(Images, "docker_images", Effect::Reads, listed: false, |self, cx| {
    let listed = Kind::Images.list(&Engine::connect(cx)?).await?;
    let rows = listed.iter().flat_map(|image| {
        let tags = items(&image["RepoTags"]).iter().filter(|tag| *tag != "<none>:<none>");
        tags.map(|tag| json!({ "name": tag, "id": short_id(text(&image["Id"])), "bytes": image["Size"] }))
    });
    Ok(listing("Images", rows, self.name.as_deref()))
});

/// List Docker networks, with their subnets and the containers in them.
/// Keywords: bridge connected attached addresses ip driver show podman connectivity
#[derive(Deserialize, JsonSchema)]
struct Networks {
    /// Only names that contain this
    name: Option<String>,
}

declare!(Networks, "docker_networks", Effect::Reads, listed: false, |self, cx| {
    let engine = Engine::connect(cx)?;
    let (listed, containers) = (Kind::Networks.list(&engine).await?, Kind::Containers.list(&engine).await?);
    let rows = listed.iter().map(|network| {
        let name = name_of(network);
        let subnets: Vec<_> = items(&network["IPAM"]["Config"]).iter().map(|config| &config["Subnet"]).collect();
        let members = containers.iter().filter(|container| container["NetworkSettings"]["Networks"][name].is_object());
        json!({
            "name": name, "driver": network["Driver"], "subnets": subnets,
            "containers": members.map(name_of).collect::<Vec<_>>(), "ours": is_ours(&engine, network),
        })
    });
    Ok(listing("Networks", rows, self.name.as_deref()))
});

/// List Docker volumes, with the containers that mount them.
/// Keywords: storage persistent data disks unused dangling show podman named
#[derive(Deserialize, JsonSchema)]
struct Volumes {
    /// Only names that contain this
    name: Option<String>,
}

declare!(Volumes, "docker_volumes", Effect::Reads, listed: false, |self, cx| {
    let engine = Engine::connect(cx)?;
    let (listed, containers) = (Kind::Volumes.list(&engine).await?, Kind::Containers.list(&engine).await?);
    let rows = listed.iter().map(|volume| {
        let name = name_of(volume);
        let users = containers.iter().filter(|container| items(&container["Mounts"]).iter().any(|mount| mount["Name"] == name));
        json!({
            "name": name, "driver": volume["Driver"], "containers": users.map(name_of).collect::<Vec<_>>(),
            "ours": is_ours(&engine, volume),
        })
    });
    Ok(listing("Volumes", rows, self.name.as_deref()))
});

/// Show all that the engine knows of a Docker container, image, network or volume. Credentials are masked.
/// Keywords: details configuration environment variables health address mounts labels metadata describe
#[derive(Deserialize, JsonSchema)]
struct Inspect {
    /// A name or id
    name: String,
    #[serde(default)]
    kind: Inspected,
    /// Only this part, such as `State` or `Config.Env`
    field: Option<String>,
}

#[derive(Default, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Inspected {
    #[default]
    Container,
    Image,
    Network,
    Volume,
}

declare!(Inspect, "docker_inspect", Effect::Reads, listed: false, |self, cx| {
    let (engine, name) = (Engine::connect(cx)?, &self.name);
    let (found, lister) = match self.kind {
        Inspected::Container => (Some(Container::named(cx, &engine, name).await?.facts), "docker_ps"),
        Inspected::Image => (images::find(&engine, &Image::parse(name)?).await?, "docker_images"),
        Inspected::Network => (engine.find(&["networks", names::plain("network", name)?]).await?, "docker_networks"),
        Inspected::Volume => (engine.find(&["volumes", names::plain("volume", name)?]).await?, "docker_volumes"),
    };
    let mut facts = found.ok_or_else(|| ToolError::invalid(format!("There is no {name}. {lister} lists them.")))?;
    credentials::mask(&mut facts);
    for key in self.field.iter().flat_map(|field| field.trim_start_matches('.').split('.')) {
        facts = facts.get(key).cloned().ok_or_else(|| {
            let keys = facts.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
            ToolError::invalid(format!("There is no field {key:?}. {}", input::suggestion(key, keys)))
        })?;
    }
    Ok(Answer::text(facts.to_string()).with_data(facts).with_overflow(Overflow::text("Ask for a part with field.")))
});
