use crate::*;
use proptest::{collection::vec, prelude::*, strategy::ValueTree, test_runner::TestRunner};
use std::collections::{BTreeMap, HashSet};
use tool::{Effect, Toolbox};

/// Holds every tool to what the strictest MCP clients take.
fn assert_portable(toolbox: &Toolbox) {
    fn check(schema: &Value) {
        assert!(schema.is_object() && ["$ref", "oneOf", "anyOf", "allOf"].iter().all(|key| schema.get(key).is_none()));
        for property in schema["properties"].as_object().into_iter().flat_map(|all| all.values()) {
            assert!(property.get("type").is_some(), "{property}");
            check(property);
        }
        ["items", "additionalProperties"].iter().filter_map(|key| schema.get(key)).for_each(check);
    }
    let mut names = HashSet::new();
    for spec in toolbox.specs() {
        let is_plain = spec.name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        assert!(is_plain && spec.name.starts_with("mcp_") && spec.name.len() <= 32, "{}", spec.name);
        assert!(names.insert(&spec.name) && spec.schema["type"] == "object", "{}", spec.name);
        check(&spec.schema.clone().into());
    }
}

#[tokio::test]
async fn the_tools_of_real_servers_join_and_leave() {
    let mut trial = trial();
    assert_portable(&trial.toolbox);
    let pid = pid_of(&trial.ok("mcp_register", everything()).await);
    let cli = format!("{MODULES}/@playwright/mcp/cli.js");
    trial.ok("mcp_register", json!({ "name": "playwright", "command": "node", "args": [cli] })).await;
    let joined = barrhawk_registry::joined(&trial.cx.process);
    assert_portable(&joined);
    assert_eq!(joined.spec("mcp_playwright_browser_navigate").unwrap().effect, Effect::Acts);
    assert_eq!(joined.spec("mcp_everything_echo").unwrap().effect, Effect::Reads);

    let sum = call_joined(&mut trial, "mcp_everything_get_sum", json!({ "a": "2", "b": 3 })).await.unwrap();
    assert_eq!(sum.text, "The sum of 2 and 3 is 5.");
    let found = trial.ok("mcp_catalog", json!({ "query": "SUM numbers" })).await.data.unwrap();
    assert_eq!(found, json!([{ "name": "mcp_everything_get_sum", "server": "everything", "tool": "get-sum" }]));
    for server in ["everything", "playwright"] {
        trial.ok("mcp_validate_schemas", json!({ "server": server })).await;
    }

    trial.ok("mcp_unregister", json!({ "server": "everything" })).await;
    assert!(!is_alive(pid) && barrhawk_registry::joined(&trial.cx.process).spec("mcp_everything_echo").is_none());
}

#[tokio::test]
async fn names_are_distinct_and_do_not_depend_on_order() {
    let long = "a_very_long_name_that_does_not_fit_";
    let mut names =
        ["tools", "a-b", "a_b", "A.B", "天気", "気温", &format!("{long}1"), &format!("{long}2")].map(str::to_owned);
    let mut seen = Vec::new();
    for _ in 0..2 {
        let mut trial = trial();
        let tools: Value =
            names.iter().map(|name| json!({ "name": name, "inputSchema": { "type": "object" } })).collect();
        for server in ["list", "A server with a long name"] {
            std::fs::write(trial.path(&format!("{server}.json")), tools.to_string()).unwrap();
            trial.ok("mcp_register", mock(server, "")).await;
        }
        let (joined, mut reached) = (barrhawk_registry::joined(&trial.cx.process), BTreeMap::new());
        assert_portable(&joined);
        for spec in joined.specs() {
            assert!(trial.toolbox.spec(&spec.name).is_none(), "{}", spec.name);
            reached.insert(spec.name.clone(), call_joined(&mut trial, &spec.name, json!({})).await.unwrap().text);
        }
        assert_eq!((reached.len(), reached.values().collect::<HashSet<_>>().len()), (16, 8));
        seen.push(reached);
        names.reverse();
    }
    assert_eq!(seen[0], seen[1]);
}

/// A schema, and a value that it takes.
fn schema_and_value() -> impl Strategy<Value = (Value, Value)> {
    let leaves = proptest::sample::select(vec![
        (json!({ "type": "string" }), json!("[{}]")),
        (json!({ "type": "integer", "minimum": 3 }), json!(3)),
        (json!({ "type": "number", "maximum": 1 }), json!(0.5)),
        (json!({ "enum": ["a", "A"] }), json!("A")),
        (json!({ "const": "b" }), json!("b")),
        (json!({ "enum": [1, "x", null] }), json!(1)),
        (json!({ "type": "null" }), json!(null)),
        (json!({ "type": "string", "nullable": true }), json!(null)),
        (json!({}), json!(null)),
        (json!(true), json!("12")),
        (json!({ "type": "object" }), json!({ "selector": 1.5, "kids": "many" })),
        (
            json!({ "type": "array", "prefixItems": [{ "type": "integer" }], "items": { "type": "string" } }),
            json!([1, "a"]),
        ),
        (json!({ "$ref": "#/$defs/tree" }), json!({ "kids": [{ "kids": [], "other": 1 }] })),
    ]);
    leaves.prop_recursive(3, 12, 3, |inner| {
        let array = inner.clone().prop_map(|(items, item)| (json!({ "type": "array", "items": items }), json!([item])));
        let all = inner.clone().prop_map(|(schema, value)| (json!({ "allOf": [{}, schema] }), value));
        let either = (vec(inner.clone(), 2..4), any::<prop::sample::Index>()).prop_map(|(options, at)| {
            (json!({ "anyOf": options.iter().map(|it| &it.0).collect::<Vec<_>>() }), at.get(&options).1.clone())
        });
        let object = (inner.clone(), inner).prop_map(|(a, b)| {
            let schema =
                json!({ "type": "object", "properties": { "selector": a.0, "target": b.0 }, "required": ["selector"] });
            (schema, json!({ "selector": a.1, "extra": null }))
        });
        prop_oneof![array, all, either, object]
    })
}

#[tokio::test]
async fn whatever_a_schema_takes_arrives_unchanged() {
    let (mut runner, strategy) = (TestRunner::deterministic(), schema_and_value());
    let cases: Vec<_> = (0..400).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();
    let tree =
        json!({ "type": "object", "properties": { "kids": { "type": "array", "items": { "$ref": "#/$defs/tree" } } } });
    let tool = |(at, (schema, _)): (usize, &(Value, Value))| {
        let schema =
            json!({ "type": "object", "properties": { "x": schema }, "required": ["x"], "$defs": { "tree": tree } });
        json!({ "name": format!("t{at}"), "inputSchema": schema })
    };
    let mut trial = with_tools(cases.iter().enumerate().map(tool).collect()).await;
    let joined = barrhawk_registry::joined(&trial.cx.process);
    assert_portable(&joined);
    for (at, (schema, value)) in cases.iter().enumerate() {
        trial.cx.begin(Origin::Call, false, None);
        let args = tool::Object::from_iter([("x".to_owned(), value.clone())]);
        let ended = joined.call(&format!("mcp_m_t{at}"), args, &mut trial.cx).await;
        assert_eq!(ended.result.map(|output| output.data), Ok(Some(json!({ "x": value }))), "{schema}");
    }
}

#[tokio::test]
async fn references_that_multiply_stay_small() {
    let level = |at: usize| {
        let properties: Value =
            (0..30).map(|key| (format!("p{key}"), json!({ "$ref": format!("#/$defs/{}", at + 1) }))).collect();
        (at.to_string(), json!({ "type": "object", "properties": properties }))
    };
    let schema = json!({ "type": "object", "$ref": "#/$defs/0", "$defs": (0..12).map(level).collect::<Value>() });
    let trial = with_tools(json!([{ "name": "t", "inputSchema": schema }])).await;
    assert!(json!(barrhawk_registry::joined(&trial.cx.process).spec("mcp_m_t")).to_string().len() < 100_000);
}
