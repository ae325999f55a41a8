use super::{check, intent, members, post};
use crate::{
    processes::rig::Daemon,
    support::{Project, Reply, Site, assert_has, assert_lacks},
};
use serde_json::json;

#[tokio::test]
async fn a_written_password_reaches_the_server_and_nothing_else() {
    let (project, site) = (Project::new(), members().await);
    let daemon = Daemon::start(&project).await;
    let mut body = intent(&site, "log in as bob with password s3cret-bob, then verify \"Welcome\" is visible");
    let plan = daemon.run(body.clone()).await;
    assert_eq!(plan["status"], "completed", "{plan}");
    body["dryRun"] = true.into();
    let route = format!("POST /plans/{}/mission", plan["planId"].as_str().unwrap());
    let saved = daemon.send("doctor", &route, &[], json!({ "path": "in.mission.json" })).await.is(200);
    assert_has(&saved["notes"].to_string(), "BARRHAWK_SECRET_TYPED_BOB_PASSWORD");
    let refusal =
        post(&daemon, intent(&site, "log in as bob with password s3cret-bob somehow")).await.fails(422, "invalid");
    for shown in
        [plan.to_string(), post(&daemon, body).await.text, project.read("in.mission.json"), refusal, daemon.log()]
    {
        assert_lacks(&shown, "s3cret");
    }
    drop(daemon);
    project
        .env("BARRHAWK_SECRET_TYPED_BOB_PASSWORD", "s3cret-bob")
        .barrhawk(&["run", "in.mission.json"])
        .await
        .exits(0);
    assert_eq!(site.bodies("POST /login"), ["user=bob&password=s3cret-bob"; 2]);
}

#[tokio::test]
async fn a_login_that_is_refused_or_has_no_password_goes_no_further() {
    let (project, site) = (Project::new().impatient(), members().await);
    let daemon = Daemon::start(&project).await;
    assert_has(
        &post(&daemon, intent(&site, "log in as al@example.com")).await.fails(400, "invalid"),
        "BARRHAWK_SECRET_AL_EXAMPLE_COM_PASSWORD",
    );
    assert!(site.seen("GET /").is_empty());
    for (user, why) in [("bob", "still asks"), ("plain", "wrong password"), ("status", "401")] {
        let plan = daemon.run(intent(&site, &format!("log in as {user} with password guess-1, go to /next"))).await;
        assert_has(plan["steps"][1]["error"]["message"].as_str().unwrap_or_default(), why);
    }
    assert_eq!((site.seen("POST /login").len(), site.seen("GET /next").len()), (3, 0));
}

#[tokio::test]
async fn a_clients_own_login_is_saved_without_its_password() {
    let (project, site) = (Project::new(), members().await);
    let mut client = project.mcp().await;
    client.open(site.url("/")).await;
    client.call("browser_log_in", json!({ "user": "bob", "password": "s3cret-bob" })).await.ok();
    client.call("verify_ui", json!({ "text": "Welcome" })).await.ok();
    client.call("mission_save", json!({ "path": "in.mission.json" })).await.ok();
    assert_lacks(&project.read("in.mission.json"), "s3cret");
    client.call("mission_run", json!({ "path": "in.mission.json" })).await.ok();
    assert_eq!(site.bodies("POST /login"), ["user=bob&password=s3cret-bob"; 2]);
}

#[tokio::test]
async fn a_login_passes_only_by_its_own_button_and_on_a_sign_that_it_worked() {
    let (project, site) =
        (Project::new().impatient().env("BARRHAWK_SECRET_AL_PASSWORD", "s3cret-al"), Site::start().await);
    site.reply("POST /in", Reply::html("<p role=alert>Signed in</p><a href=/out>Log out</a>"));
    site.reply("POST /ok", Reply::html("Hello")).reply("POST /no", Reply::html("No").status(401));
    site.reply("POST /alert", Reply::html("<p role=alert>Those details are invalid.</p>"));
    site.reply("POST /code", Reply::html("<input autocomplete=one-time-code>"));
    let form = |attributes: &str, buttons: &str| {
        format!(
            "<div id=a><form method=post {attributes}><input name=u><input type=password name=p>{buttons}</form></div>"
        )
    };
    let to = |path: &str| form(&format!("action={path}"), "<button>Sign in</button>");
    let scripted = |script: &str| {
        let post = "const post = (url) => fetch(url, { method: 'POST', body: 'password' })";
        form(&format!("onsubmit=\"event.preventDefault(); {post}; {script}\""), "<button>Sign in</button>")
    };
    let late =
        "a.innerHTML = 'Signing in…'; post('/ok').then(() => setTimeout(() => a.innerHTML = 'Wrong password', 1200))";
    let log_in = "log in as al";
    let cases: [(&str, _, _); 9] = [
        (&form("action=/other", "<button>Create account</button>"), log_in, "Nothing was sent"),
        (
            &format!("<h1>Sign up</h1>{}", form("action=/other", "<button>Continue</button>")),
            log_in,
            "Nothing was sent",
        ),
        (&form("action=/in", "<button formaction=/other>Forgot password?</button><button>Log in</button>"), log_in, ""),
        (&scripted("post('/ok'); post('/no').then(() => a.innerHTML = 'Hm')"), log_in, "401"),
        (&scripted(late), log_in, "wrong password"),
        (&to("/code"), log_in, "one-time code"),
        (&to("/alert"), log_in, "details are invalid"),
        (&to("/ok"), "log in as al, I should not see \"Delete\"", "nothing shows"),
        (&to("/ok"), "log in as al, verify \"Hello\" is visible", ""),
    ];
    check(&Daemon::start(&project).await, &site, &cases).await;
    assert!(site.seen("POST /other").is_empty());
}

#[tokio::test]
async fn a_password_is_known_by_its_field_whatever_that_is_called() {
    let (project, site) = (Project::new(), Site::showing("<label>Schlüssel <input type=password></label>").await);
    let daemon = Daemon::start(&project).await;
    for text in ["type \"Hunter2xyz\" into Schlüssel", "set Schlüssel to Hunter"] {
        let plan = daemon.run(intent(&site, &format!("{text}, verify \"Schlüssel\" is visible"))).await;
        let route = format!("POST /plans/{}/mission", plan["planId"].as_str().unwrap());
        let refusal =
            daemon.send("doctor", &route, &[], json!({ "path": "in.mission.json" })).await.fails(400, "invalid");
        assert_has(&refusal, "has a password in step 2");
        assert_lacks(&format!("{plan} {refusal}"), "Hunter");
    }
    let mut body = intent(&site, "type \"Hunter\" into Passwort, type \"Hunter2xyz\" into Confirm");
    body["dryRun"] = true.into();
    assert_lacks(&post(&daemon, body).await.is(200).to_string(), "Hunter");
}
