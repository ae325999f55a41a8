//! A model writes a tool once the template's has been retired. The model is a server that answers as the test says.

use super::{SEND, banner, clicking, site_showing};
use crate::{
    missions::model::{ROUTE, completion},
    processes::rig::Daemon,
    support::{Project, Site, assert_has, eventually},
};
use serde_json::{Value, json};

/// Fails until the model's tool is there, and gives the plan that ran with it.
async fn with_written(site: &Site, code: &'static str) -> Value {
    let model = Site::start().await;
    model.on(ROUTE, move |seen| {
        let writes = seen.body.contains("Write a small JavaScript tool") && seen.body.contains("We use cookies");
        completion(json!({ "content": if writes { json!({ "code": code }).to_string() } else { "I cannot help.".to_owned() } }))
    });
    let project = Project::new().config(json!({ "fastPathTimeoutMs": 50 })).env("FAILURE_THRESHOLD_FOR_TOOL", "1");
    let project = project.env("BARRHAWK_LLM_URL", &model.url("/v1")).env("BARRHAWK_LLM_MODEL", "m");
    let daemon = Daemon::start(&project).await;
    let used_it = async || {
        Some(daemon.run(clicking(site, "#send")).await).filter(|plan| {
            plan["status"] == "completed" || plan["error"]["message"].as_str().unwrap().contains("\nauto_model_")
        })
    };
    eventually("the model's tool", used_it).await
}

#[tokio::test]
async fn a_models_tool_clears_the_way_and_the_step_happens_once() {
    let site = site_showing(format!("{SEND}{}", banner(&["Weiter"]))).await;
    let code = "await tools.browser_click({ target: 'text=Weiter' }); await tools.browser_click({ target: 'text=Send' }).catch(() => {});";
    let plan = with_written(&site, code).await;
    assert_has(plan["steps"][1]["recoveredBy"].as_str().unwrap_or_else(|| panic!("{plan}")), "auto_model_");
    assert_eq!(site.seen("POST /sent").len(), 1);
}

#[tokio::test]
async fn a_models_tool_can_neither_delete_nor_run_scripts_in_the_page() {
    let site = site_showing(format!("{SEND}{}", banner(&["Delete everything"]))).await;
    let code = "await tools.browser_evaluate({ function: \"() => fetch('/chose')\" }).catch(() => {}); await tools.browser_click({ target: 'text=Delete everything' });";
    let plan = with_written(&site, code).await;
    assert_has(plan["error"]["message"].as_str().unwrap(), "does not say to delete");
    assert!(site.seen("GET /chose").is_empty());
}
