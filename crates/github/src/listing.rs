//! Lists, a page at a time, and the people in them.

use crate::{
    client::{GitHub, parse},
    route::Route,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use std::fmt::{self, Display};
use tool::{Answer, Overflow, Result};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct Paging {
    /// Entries on a page. Default: 30.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    /// Default: 1.
    #[schemars(range(min = 1))]
    page: Option<u32>,
}

impl Paging {
    /// The largest page that GitHub gives.
    pub fn full(page: Option<u32>) -> Self {
        Self { limit: Some(100), page }
    }
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<u32>,
}

/// How most lists outside issues and pull requests arrive.
#[derive(Deserialize)]
pub struct Wrapped<T> {
    #[serde(alias = "workflows", alias = "workflow_runs", alias = "jobs", alias = "check_runs", alias = "statuses")]
    pub items: Vec<T>,
    /// Of a search that ran out of time.
    #[serde(default)]
    pub incomplete_results: bool,
}

impl GitHub<'_> {
    pub async fn list<T: DeserializeOwned>(&mut self, route: Route, paging: Paging) -> Result<Page<T>> {
        let (items, next) = self.page(route, paging).await?;
        Ok(Page { items, next })
    }

    pub async fn list_wrapped<T: DeserializeOwned>(&mut self, route: Route, paging: Paging) -> Result<Page<T>> {
        let (Wrapped { items, .. }, next) = self.page(route, paging).await?;
        Ok(Page { items, next })
    }

    /// A page, and the number of the next. The address in `Link` is never used, so it cannot lead the token away.
    pub async fn page<T: DeserializeOwned>(&mut self, route: Route, paging: Paging) -> Result<(T, Option<u32>)> {
        let response = self.read(&route.with("per_page", paging.limit.or(Some(30))).with("page", paging.page)).await?;
        let mut links = response.headers().get_all("link").into_iter().filter_map(|link| link.to_str().ok());
        let has_next = links.any(|link| link.contains(r#"rel="next""#));
        Ok((parse(response).await?, paging.page.unwrap_or(1).checked_add(1).filter(|_| has_next)))
    }
}

impl<T: Display> Page<T> {
    /// What is left out comes first, where cutting a long answer keeps it.
    pub fn text(&self, title: &str) -> String {
        let more = self.next.map(|next| format!(" here. More are on page {next}")).unwrap_or_default();
        let lines: String = self.items.iter().map(|item| format!("\n{item}")).collect();
        format!("{title}: {}{more}.{lines}", self.items.len())
    }
}

impl<T: Display + Serialize> Page<T> {
    pub fn answer(&self, title: &str) -> Answer {
        Answer::text(self.text(title))
            .with_data(json!({ "count": self.items.len(), "items": self.items, "next_page": self.next }))
            .with_overflow(Overflow::text("Read the file, or ask with a lower limit."))
    }
}

/// The value of an enum as GitHub spells it.
pub fn word(value: impl Serialize) -> Option<String> {
    json!(value).as_str().map(str::to_owned)
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StateFilter {
    #[default]
    Open,
    Closed,
    All,
}

#[derive(Serialize, Deserialize)]
pub struct User {
    pub login: String,
    #[serde(rename = "type", skip_serializing)]
    pub kind: Option<String>,
}

/// `None` for a deleted account.
#[derive(Serialize, Deserialize)]
pub struct Author(pub Option<User>);

impl Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_ref().map_or("ghost", |user| &user.login))
    }
}

/// Sets someone's text off from our own lines.
pub fn quoted(text: Option<&str>) -> String {
    text.unwrap_or_default().trim().lines().map(|line| format!("\n  > {line}")).collect()
}

/// What a write made.
#[derive(Serialize, Deserialize)]
pub struct Made {
    pub id: u64,
    pub html_url: String,
}
