//! Records a tab through ffmpeg.

use crate::{context::BrowserContext, events::text, page::Page};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use std::{io, path::Path, process::Stdio, sync::Arc, time::Duration};
use tokio::{
    io::AsyncWriteExt,
    process::{Child, Command},
    sync::mpsc,
    task::JoinHandle,
    time::timeout,
};
use tool::{Context, Result, ToolError};

const FRAMES_A_SECOND: f64 = 10.0;
/// Missions are quicker than the eye, so each frame lasts at least one tick, and the last one a second.
const LAST_FRAME_TICKS: usize = 10;
const MAX_PAUSE_TICKS: usize = 50;
const ENCODED_WITHIN: Duration = Duration::from_secs(20);
const ARGUMENTS: &str = "-loglevel error -y -f image2pipe -c:v mjpeg -framerate 10 -i - -an -c:v vp8 -deadline realtime \
                         -cpu-used 8 -b:v 1M -vf scale=1280:720:force_original_aspect_ratio=decrease,pad=1280:720";

/// A recording that is under way.
pub struct Video {
    context: Arc<BrowserContext>,
    encoder: JoinHandle<io::Result<()>>,
}

impl Video {
    /// Starts recording the current tab to a WebM file.
    pub async fn start(cx: &mut Context, path: &Path) -> Result<Self> {
        let mut command = Command::new("ffmpeg");
        command
            .args(ARGUMENTS.split_whitespace())
            .arg(path)
            .env_clear()
            .envs(config::foreign_environment())
            .process_group(0);
        let ffmpeg =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).kill_on_drop(true).spawn().map_err(|error| {
                ToolError::unreachable(format!(
                    "--video needs ffmpeg, which could not be started: {error}. Install it."
                ))
            })?;
        config::write_atomically(path, [])?;
        let page = Page::current_or_blank(cx).await?;
        let (sender, frames) = mpsc::channel(64);
        page.context.state.lock().screencast = Some(sender);
        // The dashboard may have one running.
        page.command("Page.stopScreencast", json!({})).await?;
        page.command("Page.startScreencast", json!({ "format": "jpeg", "quality": 80 })).await?;
        Ok(Self { context: page.context.clone(), encoder: tokio::spawn(encode(ffmpeg, frames)) })
    }

    /// Adds how the page looks now, and waits until the file is whole.
    pub async fn finish(self, cx: &mut Context) {
        let frames = self.context.state.lock().screencast.take();
        if let (Some(frames), Ok(page)) = (frames, Page::current(cx).await)
            && let Ok(last) = page.command("Page.captureScreenshot", json!({ "format": "jpeg" })).await
        {
            drop(frames.send((0.0, text(&last, "data").to_owned())).await);
        }
        if !matches!(timeout(ENCODED_WITHIN, self.encoder).await, Ok(Ok(Ok(())))) {
            tracing::warn!("ffmpeg did not finish a video.");
        }
    }
}

async fn encode(mut ffmpeg: Child, mut frames: mpsc::Receiver<(f64, String)>) -> io::Result<()> {
    let mut input = ffmpeg.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut shown = frames.recv().await;
    while let Some((time, frame)) = shown {
        shown = frames.recv().await;
        let ticks = shown.as_ref().map_or(LAST_FRAME_TICKS, |(next, _)| {
            (((next - time) * FRAMES_A_SECOND) as usize).clamp(1, MAX_PAUSE_TICKS)
        });
        input.write_all(&BASE64_STANDARD.decode(frame).unwrap_or_default().repeat(ticks)).await?;
    }
    drop(input);
    ffmpeg.wait().await?.success().then_some(()).ok_or(io::ErrorKind::Other.into())
}
