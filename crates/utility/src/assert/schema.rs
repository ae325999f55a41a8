//! Checks against a JSON Schema. A `$ref` reaches files in the root, and never the network.

use super::{CHECKS, vacuous, verdict};
use crate::value::Any;
use boon::{Compiler, Schemas, UrlLoader, ValidationError};
use config::{Root, Secrets};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::error::Error;
use tool::{Answer, Object, Result, ToolError, declare};
use url::Url;

const FAULTS_SHOWN: usize = 10;

/// Check a value against a JSON Schema (drafts 4 to 2020-12), formats included.
/// Keywords: expect verify validate contract shape structure types openapi response required fields
#[derive(Deserialize, JsonSchema)]
pub struct Conforms {
    #[serde(default)]
    #[schemars(with = "Any")]
    actual: Value,
    schema: Option<Object>,
    /// A JSON file in place of `schema`, such as `openapi.json#/components/schemas/Item`
    file: Option<String>,
}

declare!(Conforms, "assert_schema", CHECKS, listed: false, |self, cx| {
    let (root, secrets) = (cx.settings.root.clone(), cx.secrets.clone());
    crate::aside(move || self.check(root, &secrets)).await
});

struct InRoot(Root);

impl UrlLoader for InRoot {
    fn load(&self, url: &str) -> Result<Value, Box<dyn Error>> {
        let path = Url::parse(url).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
        let path = self.0.existing_file(path.ok_or("schemas are not fetched: save it in the root")?)?;
        Ok(serde_json::from_str(&input::read_text(&path, &self.0.show(&path))?)?)
    }
}

fn leaves<'a, 's, 'v>(error: &'a ValidationError<'s, 'v>, found: &mut Vec<&'a ValidationError<'s, 'v>>) {
    if error.causes.is_empty() {
        found.push(error);
    }
    error.causes.iter().for_each(|cause| leaves(cause, found));
}

impl Conforms {
    fn check(self, root: Root, secrets: &Secrets) -> Result<Answer> {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        let unusable = |error: boon::CompileError| {
            let cause = error.source().and_then(|cause| cause.downcast_ref::<ToolError>()).cloned();
            cause.unwrap_or_else(|| ToolError::invalid(format!("The schema is unusable: {error:#}. Mend it.")))
        };
        let url = |path| Url::from_file_path(path).map_or_else(|()| String::new(), String::from);
        compiler.enable_format_assertions();
        compiler.use_loader(Box::new(InRoot(root.clone())));
        let (place, shown) = match (self.schema, self.file) {
            (Some(schema), None) => {
                let (place, schema) = (url(root.path().join("(inline).json")), Value::Object(schema));
                compiler.add_resource(&place, schema.clone()).map_err(unusable)?;
                (place, schema)
            }
            (None, Some(file)) => {
                let (name, pointer) = file.split_once('#').unwrap_or((&file, ""));
                (format!("{}#{pointer}", url(root.existing_file(name)?)), file.as_str().into())
            }
            _ => return Err(ToolError::invalid("Give either schema or file.")),
        };
        let schema = compiler.compile(&place, &mut schemas).map_err(unusable)?;
        // A keyword such as `required` constrains only its own type, so a schema without `type` accepts an error page.
        let samples = [json!(null), json!(true), json!(-0.5), json!(""), json!([]), json!({})];
        if samples.iter().filter(|sample| schemas.validate(sample, schema).is_err()).count() <= 1 {
            return Err(vacuous("The schema has no \"type\" and accepts nearly any value"));
        }
        let fault = schemas.validate(&self.actual, schema).err().map(|error| {
            let mut all = Vec::new();
            leaves(&error, &mut all);
            let line = |leaf: &&ValidationError| {
                tool::clip(&secrets.masked(format!("at '{}': {}", leaf.instance_location, leaf.kind)), 300)
            };
            let mut lines: Vec<_> = all.iter().take(FAULTS_SHOWN).map(line).collect();
            lines.extend((all.len() > FAULTS_SHOWN).then(|| format!("and {} more", all.len() - FAULTS_SHOWN)));
            format!("The value breaks the schema {}", lines.join(";\n"))
        });
        let fault = fault.or_else(|| self.actual.is_null().then(|| "The value is null or missing".to_owned()));
        verdict(fault, ("a value that fits ", &shown), &self.actual, secrets)
    }
}
