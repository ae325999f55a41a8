//! Finds and pulls images.

use crate::{
    engine::{Engine, text},
    names::Image,
    output::{Lines, Tail},
};
use base64::{Engine as _, prelude::BASE64_URL_SAFE};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tool::{Result, ToolError};

pub async fn find(engine: &Engine, image: &Image) -> Result<Option<Value>> {
    engine.find(&[image.path(), vec!["json"]].concat()).await
}

pub async fn find_or_pull(engine: &Engine, image: &Image) -> Result<Value> {
    match find(engine, image).await? {
        Some(found) => Ok(found),
        None => pull(engine, image, None).await,
    }
}

/// `login` is a user name and a password.
pub async fn pull(engine: &Engine, image: &Image, login: Option<(&str, &str)>) -> Result<Value> {
    let (name, tag) = image.split();
    let mut request = engine.request(Method::POST, &["images", "create"], &[("fromImage", name), ("tag", tag)]);
    if let Some((username, password)) = login {
        let login = json!({ "username": username, "password": password });
        request = request.header("x-registry-auth", BASE64_URL_SAFE.encode(login.to_string()));
    }
    follow(engine, request, image).await.map_err(|error| {
        error.at(format!(
            "Pulling {} failed. Check its name; a private one needs docker_pull with a username and password. The cause",
            image.as_str()
        ))
    })
}

/// Sends a pull or build, and gives the image that it made. These answer 200 at once, and report failure in the body.
pub async fn follow(engine: &Engine, request: RequestBuilder, image: &Image) -> Result<Value> {
    let (mut response, mut lines) = (engine.send(request).await?, Lines::default());
    let (mut tail, mut failure) = (Tail::new(40), None);
    let mut take = |line: String| {
        let event: Value = serde_json::from_str(&line).unwrap_or_default();
        text(&event["stream"])
            .lines()
            .filter(|line| !line.is_empty())
            .for_each(|line| tail.push(false, line.to_owned()));
        if let Some(error) = event["error"].as_str().or(event["errorDetail"]["message"].as_str()) {
            failure = Some(error.trim().to_owned());
        }
    };
    let feed = |chunk: &[u8]| {
        lines.feed(chunk, &mut take);
        Ok(())
    };
    engine.stream(&mut response, feed).await?;
    lines.finish(&mut take);
    let found = if failure.is_none() { find(engine, image).await? } else { None };
    found.ok_or_else(|| {
        let failure = failure.as_deref().unwrap_or("the engine ended without an image");
        ToolError::invalid(if tail.lines().is_empty() { failure.to_owned() } else { format!("{failure}\n{tail}") })
    })
}
