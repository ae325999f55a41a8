//! What `page/survey.js` says of a page.

use crate::page::{Page, Stop};
use graph::{Scope, is_risky_name};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tool::ToolError;
use url::Url;

const SCRIPT: &str = include_str!("../../page/survey.js");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub url: Url,
    pub title: String,
    pub heading: String,
    pub is_page: bool,
    pub links: Vec<Control>,
    pub buttons: Vec<Control>,
    pub forms: Vec<Form>,
    pub has_more_forms: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    pub index: usize,
    pub name: String,
    pub url: Option<String>,
    /// Its attributes that may say what it does.
    pub hints: String,
    pub is_row: bool,
    pub is_shown: bool,
    /// Its markup says that it does.
    pub writes: bool,
    pub is_file: bool,
}

impl Control {
    /// Whether following or pressing it may log out or change data.
    pub fn is_risky(&self) -> bool {
        self.writes || is_risky_name(&self.name) || is_risky_name(&self.hints)
    }
}

/// A method and a URL.
pub type Request = (String, String);

#[derive(Deserialize)]
pub struct Form {
    /// The same for forms that differ only by an id.
    pub key: String,
    selector: Option<String>,
    request: Option<Request>,
    fields: Vec<graph::Field>,
    buttons: Vec<Submit>,
}

#[derive(Deserialize)]
struct Submit {
    name: String,
    selector: String,
    repeats: bool,
    request: Option<Request>,
}

/// `POST /items/*`, with the origin only if it is another.
pub fn endpoint_of((method, url): &Request, scope: &Scope) -> Option<String> {
    let mut url = Url::parse(url).ok().filter(Url::has_host)?;
    url.set_fragment(None);
    let is_own = url.host() == scope.start.host() && url.port() == scope.start.port();
    let origin = if is_own { String::new() } else { url.origin().ascii_serialization() };
    Some(format!("{method} {origin}{}", graph::template_of(&url)))
}

impl Form {
    pub fn for_graph(self, opened_by: Option<&String>, scope: &Scope) -> graph::Form {
        let endpoint = self.request.and_then(|request| endpoint_of(&request, scope));
        let button = |Submit { name, selector, repeats, request }| {
            let own = request.and_then(|request| endpoint_of(&request, scope));
            let sends = own.into_iter().filter(|own| Some(own) != endpoint.as_ref()).collect();
            graph::Button { name, selector, sends, repeats, to: None }
        };
        let buttons = self.buttons.into_iter().map(button).collect();
        graph::Form { selector: self.selector, opened_by: opened_by.cloned(), endpoint, fields: self.fields, buttons }
    }
}

impl Page<'_> {
    /// Calls a function of `page/survey.js`, which a document gets when it is first asked.
    pub(super) async fn surveyor<T: DeserializeOwned>(&self, name: &str, argument: Value) -> Result<T, Stop> {
        let source = SCRIPT.replace("export ", "");
        let call = format!(
            "(window.__barrhawkSurveyor??=(()=>{{{source}\nreturn surveyor(__barrhawk().lent)}})()).{name}({argument})"
        );
        serde_json::from_value(self.evaluate(&self.tab, call).await?)
            .map_err(|error| ToolError::crashed(format!("The page's answer to {name} makes no sense: {error}.")).into())
    }
}
