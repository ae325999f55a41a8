//! Which language model the user chose, if any.

use crate::{Secrets, Variable, environment::Environment};
use protocol::{Result, ToolError};
use serde::{Deserialize, Serialize};
use std::fmt;
use url::Url;

const API_VARIABLE: &str = "BARRHAWK_LLM_API";
const OURS: ModelVariables =
    ModelVariables { url: "BARRHAWK_LLM_URL", key: "BARRHAWK_LLM_KEY", model: "BARRHAWK_LLM_MODEL" };
const NUTANIX: ModelVariables =
    ModelVariables { url: "NUTANIX_API_URL", key: "NUTANIX_API_KEY", model: "NUTANIX_MODEL" };
const NUTANIX_MODEL: &str = "openai/gpt-oss-120b";

/// How a model's server is spoken to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelApi {
    /// Chat completions, with a Bearer key.
    OpenAi,
    /// Chat completions, with a Basic key.
    Nutanix,
    /// Anthropic's Messages.
    Anthropic,
}

/// The names of the variables that set a model, for errors.
#[derive(Clone, Copy, Debug)]
pub struct ModelVariables {
    pub url: &'static str,
    pub key: &'static str,
    pub model: &'static str,
}

impl ModelApi {
    pub fn variables(self) -> ModelVariables {
        if self == Self::Nutanix { NUTANIX } else { OURS }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelSettings {
    pub url: Url,
    /// A server on the user's own machine often needs none.
    pub key: Option<String>,
    pub model: String,
    pub api: ModelApi,
}

impl fmt::Debug for ModelSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelSettings").field("model", &self.model).field("api", &self.api).finish_non_exhaustive()
    }
}

impl ModelSettings {
    pub(crate) fn load(environment: &Environment, secrets: &mut Secrets) -> Result<Option<Self>> {
        let keys = [OURS.key, NUTANIX.key].into_iter().filter_map(|name| environment.get(name));
        keys.for_each(|key| secrets.hide(key.trim()));

        Self::choose(|name| environment.variable(name))
    }

    /// The two families never mix, so that one provider's key cannot reach the other.
    fn choose(get: impl Fn(&str) -> Option<Variable>) -> Result<Option<Self>> {
        let first = |names: &[&str]| names.iter().find_map(|name| get(name));
        let (api, witness) = if let Some(witness) = first(&[OURS.url, OURS.key, OURS.model, API_VARIABLE]) {
            (get(API_VARIABLE).as_ref().map_or(Ok(ModelApi::OpenAi), parse_api)?, witness)
        } else if let Some(witness) = first(&[NUTANIX.url, NUTANIX.key, NUTANIX.model]) {
            (ModelApi::Nutanix, witness)
        } else {
            return Ok(None);
        };
        let missing = |name: &str, wanted: &str| {
            let place = &witness.place;
            ToolError::invalid(format!(
                "{place} asks for a model, but {name} is not set. Set it to {wanted}, or unset the model's other \
                 variables to run without one."
            ))
        };

        let names = api.variables();
        let url = get(names.url).ok_or_else(|| missing(names.url, "the API's address"))?;
        let (key, model) = (get(names.key), get(names.model));
        url.require_trusted(key.as_ref(), model.as_slice())?;
        if api == ModelApi::Nutanix && key.is_none() {
            return Err(missing(names.key, "your Base64 key"));
        }
        let default_model = (api == ModelApi::Nutanix).then(|| NUTANIX_MODEL.to_owned());
        let model = model.map(|model| model.value).or(default_model);
        Ok(Some(Self {
            url: parse_url(&url, names)?,
            key: key.map(parse_key).transpose()?,
            model: model.ok_or_else(|| missing(names.model, "the name by which the server knows the model"))?,
            api,
        }))
    }
}

// No error below shows a value: a key is easily pasted into the wrong variable.

fn parse_api(api: &Variable) -> Result<ModelApi> {
    match api.value.to_lowercase().as_str() {
        "openai" => Ok(ModelApi::OpenAi),
        "anthropic" => Ok(ModelApi::Anthropic),
        _ => Err(ToolError::invalid(format!("{} names no known API. Set it to openai or anthropic.", api.place))),
    }
}

fn parse_url(url: &Variable, names: ModelVariables) -> Result<Url> {
    let place = &url.place;
    match crate::web_url(&url.value) {
        Ok(url) if url.username().is_empty() && url.password().is_none() => Ok(url),
        Ok(_) => Err(ToolError::invalid(format!("{place} holds a login. Take it out, and set {}.", names.key))),
        Err(_) => Err(ToolError::invalid(format!(
            "{place} is not a web address. Write it like https://api.openai.com/v1 or http://localhost:8080/v1."
        ))),
    }
}

fn parse_key(key: Variable) -> Result<String> {
    if key.value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(key.value);
    }
    Err(ToolError::invalid(format!(
        "{} holds a space, a line break or a character outside ASCII. Set it to the key alone, on one line and \
         without Bearer or Basic in front.",
        key.place
    )))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Origin;
    use std::collections::BTreeMap;

    /// Both arguments are `NAME=value` pairs with `;` between them.
    fn choose(real: &str, file: &str) -> Result<Option<ModelSettings>> {
        let pairs = |text: &str| -> BTreeMap<String, String> {
            text.split(';').filter_map(|pair| pair.split_once('=')).map(|(a, b)| (a.into(), b.into())).collect()
        };
        let (real, written) = (pairs(real), pairs(file));
        let expand =
            |text: &String| real.iter().fold(text.clone(), |text, (a, b)| text.replace(&format!("${{{a}}}"), b));
        ModelSettings::choose(|name| {
            let value = real.get(name).cloned().or_else(|| written.get(name).map(expand))?;
            let source = if real.contains_key(name) { "the environment" } else { ".env" };
            Some(Variable {
                name: name.to_owned(),
                origin: Origin::of(name, &value, file, &real),
                place: format!("{name} in {source}"),
                value,
            })
        })
    }

    fn refusal(real: &str, file: &str) -> String {
        let message = choose(real, file).unwrap_err().message;
        assert!(!message.contains("hunter2"), "{message}");
        message
    }

    const LOCAL: &str = "BARRHAWK_LLM_URL=http://localhost:1/v1;BARRHAWK_LLM_MODEL=m";

    #[test]
    fn our_variables_come_before_those_of_nutanix_and_never_mix_with_them() {
        let nutanix = "NUTANIX_API_URL=http://localhost:2/api/v1;NUTANIX_API_KEY=hunter2";
        assert_eq!(choose("", ""), Ok(None));

        let chosen = choose("", nutanix).unwrap().unwrap();
        assert_eq!((chosen.api, chosen.model.as_str()), (ModelApi::Nutanix, NUTANIX_MODEL));
        assert!(!format!("{chosen:?}").contains("hunter2"));

        let chosen = choose(nutanix, LOCAL).unwrap().unwrap();
        assert_eq!((chosen.api, chosen.url.port(), chosen.key), (ModelApi::OpenAi, Some(1), None));
        assert_eq!(choose("BARRHAWK_LLM_API=Anthropic", LOCAL).unwrap().unwrap().api, ModelApi::Anthropic);
    }

    #[test]
    fn a_half_set_or_malformed_model_names_the_variable_and_its_place() {
        for (file, start) in [
            ("BARRHAWK_LLM_KEY=hunter2", "BARRHAWK_LLM_KEY in .env asks for a model, but BARRHAWK_LLM_URL is not"),
            ("BARRHAWK_LLM_URL=http://a", "BARRHAWK_LLM_URL in .env asks for a model, but BARRHAWK_LLM_MODEL is not"),
            ("NUTANIX_API_URL=http://a", "NUTANIX_API_URL in .env asks for a model, but NUTANIX_API_KEY is not"),
            ("BARRHAWK_LLM_URL=hunter2", "BARRHAWK_LLM_URL in .env is not a web address"),
            ("BARRHAWK_LLM_URL=http://me:hunter2@a", "BARRHAWK_LLM_URL in .env holds a login"),
            ("BARRHAWK_LLM_API=hunter2", "BARRHAWK_LLM_API in .env names no known API"),
            ("NUTANIX_API_URL=http://a;NUTANIX_API_KEY=Basic hunter2", "NUTANIX_API_KEY in .env holds a space"),
        ] {
            let message = refusal("", file);
            assert!(message.starts_with(start), "{message}");
        }
    }

    #[test]
    fn an_address_from_a_file_gets_nothing_from_the_real_environment() {
        for (real, file) in [
            ("BARRHAWK_LLM_KEY=hunter2", LOCAL.to_owned()),
            ("NUTANIX_API_KEY=hunter2", "NUTANIX_API_URL=http://a".to_owned()),
            ("OTHER=hunter2", format!("{LOCAL};BARRHAWK_LLM_KEY=${{OTHER}}")),
            ("OTHER=hunter2", format!("{LOCAL};BARRHAWK_LLM_MODEL=${{OTHER}}")),
            ("OTHER=hunter2", format!("{LOCAL};BARRHAWK_LLM_URL=http://a/${{OTHER}}")),
        ] {
            let message = refusal(real, &file);
            assert!(message.contains("_URL in .env names, since a cloned repo"), "{message}");
        }
    }

    #[test]
    fn a_key_goes_to_an_address_that_is_as_trusted_as_itself() {
        for (real, file) in [
            (format!("{LOCAL};BARRHAWK_LLM_KEY=hunter2"), "BARRHAWK_LLM_URL=http://a".to_owned()),
            (format!("{LOCAL};OTHER=hunter2"), "BARRHAWK_LLM_KEY=${OTHER}".to_owned()),
            ("PORT=1".to_owned(), format!("{LOCAL};BARRHAWK_LLM_KEY=hunter2;APP_PORT=${{PORT}}")),
        ] {
            let chosen = choose(&real, &file).unwrap().unwrap();
            assert_eq!((chosen.url.port(), chosen.key.as_deref()), (Some(1), Some("hunter2")), "{file}");
        }
    }
}
