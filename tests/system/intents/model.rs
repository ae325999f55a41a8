use super::{intent, members, post};
use crate::{
    missions::model::{ROUTE, completion},
    processes::rig::{Daemon, step},
    support::{Project, Site, assert_has, assert_lacks},
};
use serde_json::{Value, json};

fn question(body: &str) -> Value {
    let request: Value = body.parse().unwrap();
    request["messages"][1]["content"].as_str().unwrap().parse().unwrap()
}

#[tokio::test]
async fn the_model_gets_what_is_not_understood_and_is_not_taken_at_its_word() {
    let (site, model) = (members().await, Site::start().await);
    model.on(ROUTE, |seen| {
        let go = |url: &str| step("browser_navigate", json!({ "url": url }));
        let (sure, steps) = match question(&seen.body)["clause"].as_str().unwrap() {
            "wander home" | "make sure it works" => (true, vec![go("/home")]),
            "dither" => (false, vec![go("/home")]),
            "invent" => (true, vec![step("browser_fly", json!({}))]),
            "pry" => (true, vec![go("/{{secret.KEY}}")]),
            _ => (true, vec![]),
        };
        completion(json!({ "content": json!({ "sure": sure, "steps": steps }).to_string() }))
    });
    let project = Project::new().env("BARRHAWK_LLM_URL", &model.url("/v1")).env("BARRHAWK_LLM_MODEL", "m");
    let daemon = Daemon::start(&project).await;

    let plan = daemon.run(intent(&site, "log in as bob with password s3cret-bob\nwander home")).await;
    assert_eq!((&plan["steps"][1]["by"], &plan["steps"][2]["by"]), (&Value::Null, &json!("model")), "{plan}");
    assert_eq!(site.seen("GET /home").len(), 2);
    for (clause, why) in [
        ("dither", "not sure"),
        ("idle", "not sure"),
        ("invent", "browser_fly"),
        ("pry", "secret"),
        ("make sure it works", "no check"),
        ("whisper the password s3cret-bob", "no model"),
    ] {
        assert_has(&post(&daemon, intent(&site, clause)).await.fails(422, "invalid"), why);
    }
    assert_eq!((model.bodies(ROUTE).len(), site.seen("GET /").len()), (6, 1));
    for body in model.bodies(ROUTE) {
        assert!((12..=30).contains(&question(&body)["tools"].as_array().unwrap().len()));
        assert_lacks(&body, "s3cret");
    }
}
