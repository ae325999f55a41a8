use super::{GRAPH, each};
use crate::support::{Database, Django, Engine, Project, assert_has, assert_lacks, repo};
use serde_json::{Value, json};

const TASK: &str = "1. Go to /admin/
2. Click \"Groups\", then click \"Add group\"
3. Type \"Editors\" into Name
4. Click \"Save\"
5. Verify \"Editors\" is visible
";

/// Every row but for what signing in writes: a session, and the time of it.
async fn contents(database: &Database) -> Vec<Vec<Value>> {
    let mut all = Vec::new();
    for table in database.run("SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'django_session'").await
    {
        let mut rows = database.run(&format!("SELECT * FROM {}", table["name"])).await;
        rows.iter_mut().for_each(|row| row["last_login"] = Value::Null);
        all.push(rows);
    }
    all
}

#[tokio::test]
async fn map_then_generate_then_run_needs_no_edit_and_catches_a_lost_write() {
    let project = Project::new();
    let database = Database::new(Engine::Sqlite, &project).await;
    let django = Django::start("django", &database, &project).await;
    let project = project.env("DATABASE_URL", &database.url).env("BARRHAWK_SECRET_PASSWORD", Django::PASSWORD);
    let login = std::fs::read_to_string(repo("tests/system/real_apps/missions/django/login.mission.json")).unwrap();
    project.write("login.json", login.replace("\"/admin/login/", &format!("\"{}/admin/login/", django.url)));
    database.run("INSERT INTO auth_group (name) VALUES ('Old'), ('Older')").await;
    let before = contents(&database).await;

    println!(
        "{}",
        project.barrhawk(&["map", &format!("{}/admin/", django.url), "--login", "login.json"]).await.exits(0)
    );
    assert_eq!(contents(&database).await, before);
    assert_eq!(database.run("SELECT * FROM django_session").await.len(), 1);
    let graph = project.json(GRAPH);
    for path in ["/admin/auth/group/add/", "/admin/auth/group/*/change/", "/admin/auth/user/*/change/"] {
        assert!(each(&graph["pages"], "path").contains(&path), "{graph:#}");
    }
    ["csrf", Django::PASSWORD].iter().for_each(|hidden| assert_lacks(&project.read(GRAPH), hidden));

    project.write("tests/group.md", TASK);
    println!("{}", project.barrhawk(&["generate", "tests/group.md"]).await.exits(0));
    let mission = project.json("tests/group.mission.json");
    assert_eq!(mission["login"], "../login.json");
    assert_eq!(
        mission["verification_points"],
        json!({ "api_endpoint": "POST /admin/auth/group/add/", "db_table": "auth_group", "expected_values": { "name": "Editors{{unique}}" }, "ui_text": [] })
    );
    for _ in 0..2 {
        assert_has(&project.barrhawk(&["run", "tests", "--no-healer"]).await.exits(0), "1 passed");
        assert_eq!(project.legs("group.mission"), [Some(true); 3]);
    }
    assert_eq!(project.json("tests/group.mission.json"), mission);
    assert_eq!(database.run("SELECT id FROM auth_group").await.len(), 4);

    project.write("more/edit.md", "Click \"Add\" in the \"Groups\" row\nFill Name with \"Staff\"\nPress Enter\nGo to /admin/auth/group/\nClick \"Staff\"\nVerify \"Change group\" is visible");
    project.barrhawk(&["generate", "more/edit.md"]).await.exits(0);
    project.barrhawk(&["run", "more", "--no-healer"]).await.exits(0);
    assert_eq!(project.legs("edit.mission"), [Some(true); 3]);

    // Django redirects, and says that the group was added.
    database.run("CREATE TRIGGER lose AFTER INSERT ON django_admin_log BEGIN DELETE FROM auth_group WHERE name = new.object_repr; END").await;
    project.barrhawk(&["run", "tests"]).await.exits(1);
    assert_eq!(project.legs("group.mission"), [Some(false), Some(true), Some(true)]);
}
