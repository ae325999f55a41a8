use crate::trial;
use serde_json::{Value, json};
use tool::ErrorKind::{self, CheckFailed, Denied, Invalid};

const PASSES: Option<ErrorKind> = None;
const FAILS: Option<ErrorKind> = Some(CheckFailed);
const REFUSED: Option<ErrorKind> = Some(Invalid);

async fn check(tool: &str, cases: impl IntoIterator<Item = (Option<ErrorKind>, Value)>) {
    let mut t = trial();
    for (outcome, args) in cases {
        let error = t.call(tool, args.clone()).await.err();
        assert_eq!(error.as_ref().map(|error| error.kind), outcome, "{args}: {error:?}");
        if let Some(error) = error.filter(|error| error.kind == CheckFailed) {
            assert!(error.message.contains("\nExpected: ") && error.details.unwrap().get("actual").is_some());
        }
    }
}

#[tokio::test]
async fn equal() {
    let cases = [
        (PASSES, json!({ "actual": { "a": [1.0], "b": null }, "expected": { "b": null, "a": [1] } })),
        (PASSES, json!({ "actual": 1, "expected": 2, "not": true })),
        (FAILS, json!({ "actual": "1", "expected": 1 })),
        (FAILS, json!({ "actual": "1", "expected": 1, "not": true })),
        (FAILS, json!({ "actual": 1, "expected": 1, "not": true })),
        (FAILS, json!({ "actual": null, "expected": "" })),
        (FAILS, json!({ "actual": { "a": 1, "b": 2 }, "expected": { "a": 1 } })),
        (FAILS, json!({ "actual": {}, "expected": { "a": null } })),
        (FAILS, json!({ "actual": [1, 2], "expected": [1] })),
        (FAILS, json!({ "actual": 9_007_199_254_740_993u64, "expected": 9_007_199_254_740_992.0 })),
        (REFUSED, json!({})),
    ];
    check("assert_equal", cases).await;
    let args = json!({ "actual": { "a": [{ "b": "1", "password": "x" }] }, "expected": { "a": [{ "b": 1 }] } });
    let message = "$.a[0].b is text, not a number.\nExpected: {\"a\":[{\"b\":1}]}\nActual:   {\"a\":[{\"b\":\"1\",\"password\":\"***\"}]}";
    assert_eq!(trial().fails(CheckFailed, "assert_equal", args).await.message, message);
}

#[tokio::test]
async fn contains() {
    let rows = json!([{ "id": 1, "name": "Lamp" }]);
    let cases = [
        (PASSES, json!({ "actual": "a lamp", "expected": "lamp" })),
        (PASSES, json!({ "actual": rows, "expected": { "id": 1 } })),
        (PASSES, json!({ "actual": rows[0], "expected": { "id": 1 } })),
        (PASSES, json!({ "actual": rows, "expected": { "id": 2 }, "not": true })),
        (PASSES, json!({ "actual": [], "expected": 1, "not": true })),
        (FAILS, json!({ "actual": rows, "expected": { "id": 1 }, "not": true })),
        (FAILS, json!({ "actual": rows, "expected": { "id": "1" }, "not": true })),
        (FAILS, json!({ "actual": rows, "expected": { "idd": 1 }, "not": true })),
        (FAILS, json!({ "actual": "123", "expected": 2 })),
        (FAILS, json!({ "actual": "", "expected": "a", "not": true })),
        (FAILS, json!({ "actual": null, "expected": "a", "not": true })),
        (FAILS, json!({ "actual": [], "expected": 1 })),
        (REFUSED, json!({ "actual": "a", "expected": "" })),
        (REFUSED, json!({ "actual": rows, "expected": {} })),
    ];
    check("assert_contains", cases).await;
}

#[tokio::test]
async fn matches_and_range() {
    let cases = [
        (PASSES, json!({ "actual": "INV-12", "pattern": r"^INV-\d+$" })),
        (FAILS, json!({ "actual": "abc", "pattern": r"\d*" })),
        (FAILS, json!({ "actual": 12, "pattern": r"\d+" })),
        (REFUSED, json!({ "actual": "a", "pattern": "(" })),
    ];
    check("assert_matches", cases).await;
    let cases = [
        (PASSES, json!({ "actual": 2, "min": 2, "max": 2.5 })),
        (FAILS, json!({ "actual": 2.6, "max": 2.5 })),
        (FAILS, json!({ "actual": -1, "min": 0 })),
        (FAILS, json!({ "actual": "2", "min": 0 })),
        (REFUSED, json!({ "actual": 2 })),
    ];
    check("assert_range", cases).await;
}

#[tokio::test]
async fn json_path() {
    let actual = json!({ "items": [{ "id": 1, "ok": true }, { "id": 2, "ok": true }], "gone": null, "none": [] });
    let cases = [
        (PASSES, "items[0].id", "equal", json!(1)),
        (PASSES, "$.items[*].ok", "equal", json!(true)),
        (PASSES, "$.items[?@.id > 1]", "count", json!(1)),
        (PASSES, "$.none[*]", "count", json!(0)),
        (PASSES, "$.items[?@.id == 3]", "absent", json!(null)),
        (PASSES, "$.gone", "null", json!(null)),
        (PASSES, "$.items", "present", json!(null)),
        (FAILS, "$.items[*].id", "equal", json!(1)),
        (FAILS, "$.items[0].id", "equal", json!("1")),
        (FAILS, "$.none[*].id", "equal", json!(1)),
        (FAILS, "$.itemz[*]", "count", json!(0)),
        (FAILS, "$.itemz[?@.id == 1]", "absent", json!(null)),
        (FAILS, "$.gone", "absent", json!(null)),
        (FAILS, "$.gone", "present", json!(null)),
        (FAILS, "$.missing", "null", json!(null)),
        (REFUSED, "$.items", "equal", json!(null)),
        (REFUSED, "$.items", "present", json!(1)),
        (REFUSED, "$[", "present", json!(null)),
    ];
    let cases = cases.map(|(outcome, path, expect, expected)| {
        (outcome, json!({ "actual": actual, "path": path, "expect": expect, "expected": expected }))
    });
    check("assert_json_path", cases).await;
    check("assert_json_path", [(FAILS, json!({ "actual": "<html>", "path": "$.error", "expect": "absent" }))]).await;
}

#[tokio::test]
async fn schema() {
    let schema = json!({ "type": "object", "required": ["id"], "properties": { "id": { "type": "integer" }, "at": { "format": "date" } } });
    let cases = [
        (PASSES, json!({ "actual": { "id": 1, "at": "2024-02-29" }, "schema": schema })),
        (FAILS, json!({ "actual": { "id": "1" }, "schema": schema })),
        (FAILS, json!({ "actual": { "id": 1, "at": "2023-02-29" }, "schema": schema })),
        (FAILS, json!({ "actual": null, "schema": schema })),
        (
            REFUSED,
            json!({ "actual": "<html>", "schema": { "required": ["id"], "properties": { "id": { "type": "integer" } } } }),
        ),
        (REFUSED, json!({ "actual": {}, "schema": { "id": "integer" } })),
        (REFUSED, json!({ "actual": {}, "schema": { "type": "objekt" } })),
        (Some(Denied), json!({ "actual": {}, "schema": { "$ref": "../a.json" } })),
        (Some(Denied), json!({ "actual": {}, "schema": { "$ref": ".env" } })),
        (Some(Denied), json!({ "actual": {}, "file": "../a.json" })),
    ];
    check("assert_schema", cases).await;

    let app = crate::server::Server::start().await;
    check("assert_schema", [(REFUSED, json!({ "actual": {}, "schema": { "$ref": app.url } }))]).await;
    assert_eq!(app.count(), 0);

    let mut t = trial();
    let api = json!({ "components": { "schemas": { "Item": schema, "List": { "type": "array", "items": { "$ref": "#/components/schemas/Item" } } } } });
    std::fs::write(t.path("api.json"), api.to_string()).unwrap();
    t.ok("assert_schema", json!({ "actual": [{ "id": 1 }], "file": "api.json#/components/schemas/List" })).await;
    let error = t
        .fails(CheckFailed, "assert_schema", json!({ "actual": [{}], "file": "api.json#/components/schemas/List" }))
        .await;
    assert!(error.message.contains("at '/0': missing properties 'id'"), "{error}");
}
