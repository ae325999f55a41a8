use crate::*;
use tool::ErrorKind::*;

#[tokio::test]
async fn generated_tests_pass_on_the_reference_server() {
    let mut trial = trial();
    trial.ok("mcp_start", everything()).await;
    assert_has(&trial.ok("mcp_list_tools", json!({ "server": "everything" })).await.text, "get-sum(a, b) (read-only)");
    let echo = trial.ok("mcp_list_tools", json!({ "server": "everything", "tool": "echo" })).await;
    assert_eq!(echo.data.unwrap()["inputSchema"]["required"], json!(["message"]));

    let tools = ["echo", "get-sum", "get-structured-content", "get-resource-links", "get-annotated-message"];
    let made = trial.ok("mcp_generate_tests", json!({ "server": "everything", "tools": tools })).await.data.unwrap();
    let ran = trial.ok("mcp_run_tests", json!({ "server": "everything", "path": made["path"] })).await.data.unwrap();
    assert!(ran["passed"] == made["tests"] && ran["passed"].as_u64() > Some(20), "{ran}");
}

#[tokio::test]
async fn generated_tests_catch_a_server_that_ignores_its_schemas_and_spare_its_writes() {
    let schema =
        json!({ "type": "object", "properties": { "n": { "type": "integer", "maximum": 5 } }, "required": ["n"] });
    let output = json!({ "type": "object", "properties": { "n": { "type": "string" } } });
    let lax = json!({ "name": "lax", "inputSchema": schema, "outputSchema": output, "annotations": { "readOnlyHint": true } });
    let mut trial = with_tools(json!([lax, { "name": "write", "inputSchema": schema }])).await;

    let made = trial.ok("mcp_generate_tests", json!({ "server": "m", "filename": "t.json" })).await;
    assert_eq!((&made.data.unwrap()["leftOut"], received(&trial, "m", "lax")), (&json!(["write"]), 0));
    let failed = trial.fails(CheckFailed, "mcp_run_tests", json!({ "server": "m", "path": "t.json" })).await.message;
    for wanted in
        ["0 of 4", "structuredContent.n is not of type string", "n is missing", "wrong type", "above its maximum"]
    {
        assert_has(&failed, wanted);
    }
    trial.fails(Denied, "mcp_generate_tests", json!({ "server": "m", "filename": "../t.json" })).await;
    trial.fails(Denied, "mcp_run_tests", json!({ "server": "m", "path": ".env" })).await;
    trial.fails(Denied, "mcp_run_tests", json!({ "server": "m", "tests": [{ "tool": "write" }] })).await;
    assert_eq!(received(&trial, "m", "write"), 0);
    trial.ok("mcp_run_tests", json!({ "server": "m", "tests": [{ "tool": "write" }], "includeWrites": true })).await;
    assert_eq!(received(&trial, "m", "write"), 1);
}

#[tokio::test]
async fn a_run_passes_only_on_real_answers() {
    let mut trial = with_mocks(&[("m", "")]).await;
    let run = |tests| json!({ "server": "m", "tests": tests });
    trial.ok("mcp_run_tests", run(json!([{ "tool": "fail", "expect": "error", "contains": "such row" }]))).await;
    for (kind, tests) in [
        (Invalid, json!([])),
        (Invalid, json!([{ "tool": "typo", "expect": "error" }])),
        (CheckFailed, json!([{ "tool": "fail" }])),
        (CheckFailed, json!([{ "tool": "read", "contains": "other" }])),
        (CheckFailed, json!([{ "tool": "die", "expect": "error" }])),
    ] {
        trial.fails(kind, "mcp_run_tests", run(tests)).await;
    }
    trial.settings().tools.step_timeout_ms = 2000;
    let late = trial.fails(CheckFailed, "mcp_run_tests", run(json!([{ "tool": "hang" }, { "tool": "read" }]))).await;
    assert_eq!(*late.details.unwrap(), json!({ "passed": 0, "failed": 1, "notRun": 1 }));
}

#[tokio::test]
async fn stress_sends_exactly_its_calls_and_stops_at_a_crash() {
    let mut trial = with_mocks(&[("m", "")]).await;
    let stress = |tool| json!({ "server": "m", "tool": tool, "calls": 200, "concurrency": 16 });
    let data = trial.ok("mcp_stress", stress("read")).await.data.unwrap();
    assert_eq!((received(&trial, "m", "read"), &data["passed"]), (200, &json!(200)));
    assert!(data["p50Ms"].as_f64().unwrap() <= data["maxMs"].as_f64().unwrap());

    trial.fails(Denied, "mcp_stress", stress("put")).await;
    assert_eq!(received(&trial, "m", "put"), 0);
    assert_has(&trial.fails(CheckFailed, "mcp_stress", stress("fail")).await.message, "200 failed");
    assert_has(&trial.fails(CheckFailed, "mcp_stress", stress("die")).await.message, "184 were not sent");
}

#[tokio::test]
async fn faulty_declarations_are_named() {
    let properties = json!({
        "a": { "type": "text" }, "b": { "$ref": "#/$defs/gone" }, "c": { "type": "number", "minimum": 2, "maximum": 1 },
        "d": { "type": "string", "required": true }, "e": { "type": "array" },
    });
    let broken =
        json!({ "name": "t", "description": "T", "inputSchema": { "type": "object", "properties": properties } });
    let mut trial = with_tools(json!([broken, { "name": "t" }])).await;
    let found = trial.fails(CheckFailed, "mcp_validate_schemas", json!({ "server": "m" })).await.message;
    for wanted in [
        "error: t.inputSchema.a has the unknown type \"text\"",
        "error: t.inputSchema.b refers to the missing #/$defs/gone",
        "error: t.inputSchema.c takes no value",
        "error: t.inputSchema.d has a required",
        "warning: t.inputSchema.e is an array without items",
        "error: t is the name of an earlier tool",
        "error: t.inputSchema must have type",
    ] {
        assert_has(&found, wanted);
    }

    let mut trial = with_tools(json!([{ "name": "t", "inputSchema": { "type": "object" } }])).await;
    trial.ok("mcp_validate_schemas", json!({ "server": "m" })).await;
    trial.fails(CheckFailed, "mcp_validate_schemas", json!({ "server": "m", "strict": true })).await;
}
