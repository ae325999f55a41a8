//! Calls a family's tools as the executor does, for that family's tests. The product does not depend on this crate.

#![allow(clippy::unwrap_used)]

use config::{Grant, Root, Settings, Variable};
use protocol::{ErrorKind, Origin, Output, Result, ToolError};
use serde_json::Value;
use std::{path::PathBuf, sync::Arc};
use tempfile::TempDir;
use tool::{Context, Effect, Toolbox};

/// One session in an empty root, with no grant and no variable.
pub struct Trial {
    pub cx: Context,
    pub toolbox: Toolbox,
    folder: TempDir,
}

impl Trial {
    pub fn new(register: fn(&mut Toolbox)) -> Self {
        let (folder, mut toolbox) = (tempfile::tempdir().unwrap(), Toolbox::default());
        register(&mut toolbox);
        std::fs::create_dir(folder.path().join("root")).unwrap();
        let settings = Settings::defaults(Root::at(&folder.path().join("root")).unwrap());
        Self { cx: Context::new(Arc::new(settings), Arc::default()), toolbox, folder }
    }

    pub fn settings(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.cx.settings)
    }

    pub fn grant(mut self, grant: Grant) -> Self {
        self.settings().grants.push(grant);
        self
    }

    /// As if the real environment had this variable.
    pub fn service(mut self, name: &str, value: &str) -> Self {
        let (name, value, place) = (name.to_owned(), value.to_owned(), format!("{name} in the environment"));
        let variable = Variable { name, value, place, origin: config::Origin::Real };
        variable.hide_in(&mut self.cx.secrets);
        self.settings().services.insert(variable.name.clone(), variable);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.cx.settings.root.path().join(name)
    }

    /// A place beside the root, which no tool may reach.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub async fn call(&mut self, tool: &str, args: Value) -> Result<Output> {
        let is_check = self.toolbox.spec(tool).is_some_and(|spec| matches!(spec.effect, Effect::Checks(_)));
        self.cx.begin(Origin::Call, is_check, None);
        self.toolbox.call(tool, args.as_object().unwrap().clone(), &mut self.cx).await.result
    }

    pub async fn ok(&mut self, tool: &str, args: Value) -> Output {
        self.call(tool, args.clone()).await.unwrap_or_else(|error| panic!("{tool} {args}: {error}"))
    }

    pub async fn fails(&mut self, kind: ErrorKind, tool: &str, args: Value) -> ToolError {
        match self.call(tool, args.clone()).await {
            Err(error) if error.kind == kind => error,
            other => panic!("{tool} {args} did not fail as {kind}: {other:?}"),
        }
    }
}
