//! A registry on loopback with one image, `team/app:latest`, behind a login.

use crate::podman::LAYER;
use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
    response::IntoResponse,
};
use base64::prelude::*;
use serde_json::json;

pub const PASSWORD: &str = "s3cret/pass+word?>";
const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

fn digest(bytes: &[u8]) -> String {
    let sum = ring::digest::digest(&ring::digest::SHA256, bytes);
    format!("sha256:{}", sum.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

/// The port is fixed, since each test has a network of its own.
pub async fn serve() {
    let layer = std::fs::read(LAYER).unwrap();
    let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let config = json!({
        "architecture": architecture, "os": "linux", "config": { "Cmd": ["echo", "from the registry"] },
        "rootfs": { "type": "layers", "diff_ids": [digest(&layer)] },
    });
    let config = config.to_string().into_bytes();
    let blob = |kind: &str, bytes: &[u8]| json!({ "mediaType": format!("application/vnd.oci.image.{kind}"), "digest": digest(bytes), "size": bytes.len() });
    let manifest = json!({
        "schemaVersion": 2, "mediaType": MANIFEST, "config": blob("config.v1+json", &config),
        "layers": [blob("layer.v1.tar", &layer)],
    });
    let files = [
        ("/v2/team/app/manifests/latest".to_owned(), manifest.to_string().into_bytes()),
        (format!("/v2/team/app/blobs/{}", digest(&config)), config),
        (format!("/v2/team/app/blobs/{}", digest(&layer)), layer),
    ];
    let answer = move |uri: Uri, headers: HeaderMap| async move {
        let login = format!("Basic {}", BASE64_STANDARD.encode(format!("ada:{PASSWORD}")));
        if headers.get("authorization").is_none_or(|given| *given != login) {
            return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"test\"")]).into_response();
        }
        match files.into_iter().find(|(path, _)| path == uri.path()) {
            Some((_, bytes)) => ([("content-type", MANIFEST)], bytes).into_response(),
            None => StatusCode::NOT_FOUND.into_response(),
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:5000").await.unwrap();
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
}
