//! What is listed, and how the rest is found.

use crate::support::{Client, Project, assert_has, assert_lacks};
use serde_json::{Value, json};

const LISTED: &str = "browser_navigate browser_navigate_back browser_snapshot browser_find browser_click browser_type \
    browser_fill_form browser_select_option browser_press_key browser_hover browser_drag browser_file_upload \
    browser_handle_dialog browser_wait_for browser_take_screenshot browser_evaluate browser_tabs browser_console_messages \
    browser_network_requests browser_close db_query verify_database verify_api verify_ui mission_save mission_run \
    plan_submit plan_status tools_search tools_call";

async fn list(args: &[&str]) -> Vec<Value> {
    let project = Project::new();
    let reply = Client::connect(project.command(args)).await.request("tools/list", json!({})).await;
    reply["result"]["tools"].as_array().unwrap().clone()
}

fn names(tools: &[Value]) -> Vec<&str> {
    let mut names: Vec<&str> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

fn assert_plain(schema: &Value, place: &str) {
    assert!(schema["type"].is_string() || schema["type"].is_array(), "{place} has no type");
    for key in ["$ref", "$defs", "definitions", "oneOf", "anyOf", "allOf"] {
        assert!(schema.get(key).is_none(), "{place} has {key}");
    }
    assert!(schema["type"] != "array" || schema["items"].is_object(), "{place} has no items");
    let properties = schema["properties"].as_object().into_iter().flatten().map(|(name, inner)| (name.as_str(), inner));
    let others = ["items", "additionalProperties"].into_iter().filter_map(|key| Some((key, schema.get(key)?)));
    properties.chain(others).for_each(|(name, inner)| assert_plain(inner, &format!("{place}.{name}")));
}

#[tokio::test]
async fn the_default_list_is_these_thirty_within_16_kb() {
    let tools = list(&["mcp"]).await;

    let mut wanted: Vec<&str> = LISTED.split(' ').collect();
    wanted.sort_unstable();
    assert_eq!((wanted.len(), names(&tools)), (30, wanted));
    let bytes = json!({ "tools": tools }).to_string().len();
    assert!(bytes <= 16_000, "{bytes} bytes");
}

#[tokio::test]
async fn every_tool_has_a_plain_name_a_description_and_a_plain_schema() {
    let tools = list(&["mcp", "--tools", "all"]).await;
    let form = regex_lite::Regex::new("^[a-z][a-z0-9_]{0,31}$").unwrap();

    assert!(names(&tools).windows(2).all(|pair| pair[0] != pair[1]));
    for tool in &tools {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        assert!(form.is_match(name) && tool["description"] != "", "{name}");
        assert!(
            schema["type"] == "object" && schema["properties"].is_object() && tool.get("outputSchema").is_none(),
            "{name}"
        );
        assert_plain(schema, name);
    }
}

#[tokio::test]
async fn only_tools_that_change_nothing_are_read_only_and_only_those_of_the_session_are_harmless() {
    let read_only = "browser_snapshot browser_find browser_read_text browser_wait_for browser_take_screenshot \
        browser_pdf_save browser_console_messages browser_network_requests browser_network_request browser_downloads \
        browser_cookie_list browser_audit_accessibility browser_web_vitals verify_api verify_ui verify_database db_query \
        db_diff plan_status tools_search browser_relocate swarm_status tool_list \
        browser_ready browser_elements browser_challenges verify_page";
    let harmless = "browser_cookie_set browser_storage_state browser_set_storage_state browser_route browser_unroute \
        browser_resize browser_emulate_media browser_emulate tool_create";

    for tool in list(&["mcp", "--tools", "default,browser,verify,plan,swarm,tool,db_diff"]).await {
        let [reads, adjusts] = [read_only, harmless].map(|names| names.split(' ').any(|name| tool["name"] == name));
        let wanted = json!({ "readOnlyHint": reads, "destructiveHint": !reads && !adjusts });
        assert_eq!(tool["annotations"], wanted, "{}", tool["name"]);
    }
}

#[tokio::test]
async fn the_tools_flag_lists_families_and_names() {
    assert_eq!(names(&list(&["mcp", "--tools", "tools,verify_ui"]).await), ["tools_call", "tools_search", "verify_ui"]);
    assert_eq!(list(&["mcp", "--tools", "default,db_diff"]).await.len(), 31);
    assert!(list(&["mcp", "--tools", "browser"]).await.len() >= 36);
}

#[tokio::test]
async fn tools_search_puts_the_fitting_tool_first_with_its_schema() {
    let project = Project::new();
    let mut client = project.mcp().await;
    for (query, wanted) in [
        ("mock a request", "browser_route"),
        ("set a cookie", "browser_cookie_set"),
        ("accessibility audit", "browser_audit_accessibility"),
        ("save as PDF", "browser_pdf_save"),
        ("go offline", "browser_emulate"),
        ("which rows changed in the database", "db_diff"),
        ("browser_resize", "browser_resize"),
    ] {
        let found = client.call("tools_search", json!({ "query": query })).await.ok();
        let first: Value = serde_json::from_str(found.lines().next().unwrap()).unwrap();
        assert_eq!([&first["name"], &first["inputSchema"]["type"]], [wanted, "object"], "{query}");
    }
    assert_has(
        &client.call("tools_search", json!({ "query": "zzz" })).await.ok(),
        "No tool matches. These are all: browser_",
    );
}

#[tokio::test]
async fn prompts_are_listed_and_filled_in_and_name_only_tools_that_exist() {
    let project = Project::new();
    let mut client = project.mcp().await;
    let mentioned = regex_lite::Regex::new(r"\b(browser|db|verify|mission|plan|tools)_[a-z_]+").unwrap();

    let prompts = client.request("prompts/list", json!({})).await["result"]["prompts"].as_array().unwrap().clone();

    assert_eq!(names(&prompts), ["diagnose_mission", "record_mission"]);
    for prompt in prompts {
        let arguments = names(prompt["arguments"].as_array().unwrap());
        let given: Value = arguments.iter().map(|name| (*name, format!("<{name}>"))).collect();
        let reply = client.request("prompts/get", json!({ "name": prompt["name"], "arguments": given })).await;
        let text = reply["result"]["messages"][0]["content"]["text"].as_str().unwrap();
        for name in arguments {
            assert_has(text, &format!("<{name}>"));
            assert_lacks(text, &format!("{{{name}}}"));
        }
        mentioned
            .find_iter(text)
            .for_each(|tool| assert!(LISTED.split(' ').any(|name| name == tool.as_str()), "{tool:?}"));
        assert_eq!(client.request("prompts/get", json!({ "name": prompt["name"] })).await["error"]["code"], -32602);
    }
}

#[tokio::test]
async fn nine_tasks_in_ten_find_their_tool_in_the_top_five() {
    let (project, mut missed) = (Project::new(), Vec::new());
    let (mut client, all) = (project.mcp().await, include_str!("tasks.json").parse::<Value>().unwrap());
    let tasks = all["tasks"].as_array().unwrap();
    for task in tasks {
        let found = client.call("tools_search", json!({ "query": task["task"] })).await.ok();
        let mut top = found.lines().take(5).filter_map(|line| line.parse::<Value>().ok());
        if !top.any(|tool| task["tools"].as_array().unwrap().contains(&tool["name"])) {
            missed.push(&task["task"]);
        }
    }
    assert!(missed.len() * 10 <= tasks.len(), "{missed:#?}");
}
