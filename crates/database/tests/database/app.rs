//! A database of a test's own, the app's connection to it, and a session of the tools.

use barrhawk_database::{Address, Connection, Engine};
use config::{Grant, Root, Settings};
use protocol::Output;
use serde_json::Value;
use std::{path::Path, sync::Arc, time::Duration};
use tempfile::TempDir;
use tool::{Context, ErrorKind, Object, Origin, Result, ToolError, Toolbox};

pub const SHORT: Duration = Duration::from_millis(30);
pub const LONG: Duration = Duration::from_secs(20);

pub struct App {
    pub engine: Engine,
    pub name: String,
    pub url: String,
    pub folder: TempDir,
    pub writer: Connection,
    pub session: Session,
}

pub struct Session {
    pub cx: Context,
    toolbox: Toolbox,
}

pub fn server_url(engine: Engine) -> String {
    let name = if engine == Engine::Postgres { "TEST_POSTGRES_URL" } else { "TEST_MYSQL_URL" };
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set. Run: eval \"$(scripts/services start DIR)\""))
}

pub async fn connect(url: &str, root: &Path) -> Connection {
    Connection::create(&Address::parse(url, root).unwrap()).await.unwrap()
}

pub fn settings(url: Option<&str>, root: &Path) -> Settings {
    Settings { database_url: url.map(str::to_owned), ..Settings::defaults(Root::at(root).unwrap()) }
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, says: &str) -> ToolError {
    let error = result.unwrap_err();
    assert!(error.kind == kind && error.message.contains(says), "wanted {kind} with {says:?}, got {error}");
    error
}

/// Waits until `$condition` holds, where there is no event to wait for.
macro_rules! eventually {
    ($condition:expr) => {{
        let mut poll = tool::Poll::new($crate::app::LONG);
        while !$condition {
            assert!(poll.again().await, "never true: {}", stringify!($condition));
        }
    }};
}
pub(crate) use eventually;

impl App {
    pub async fn with_items(engine: Engine) -> Self {
        let (folder, name) = (tempfile::tempdir().unwrap(), format!("test_{:x}", fastrand::u64(..)));
        let url = if engine == Engine::Sqlite {
            "sqlite:app.db".to_owned()
        } else {
            let server = server_url(engine);
            connect(&server, folder.path()).await.run_script(&format!("CREATE DATABASE {name}")).await.unwrap();
            format!("{}/{name}", server.rsplit_once('/').unwrap().0)
        };
        let (writer, session) = (connect(&url, folder.path()).await, Session::new(Some(&url), folder.path()));
        let mut app = Self { engine, name, url, folder, writer, session };
        app.write("CREATE TABLE items (id INTEGER PRIMARY KEY, name VARCHAR(80), tag VARCHAR(80))").await;
        app.write("INSERT INTO items VALUES (1, 'Lamp', 'old')").await;
        app
    }

    pub async fn write(&mut self, sql: &str) {
        self.writer.run_script(sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
    }

    pub async fn holds(&mut self, sql: &str) -> Value {
        self.writer.run(sql, &[]).await.unwrap().objects().into()
    }

    pub async fn count(&mut self, from: &str) -> i64 {
        let counted = self.writer.run(&format!("SELECT count(*) FROM {from}"), &[]).await.unwrap();
        counted.value().unwrap().as_integer().unwrap()
    }

    /// SQL for the numbers 1 to `count`, as the column `n`.
    pub fn numbers(&self, count: usize) -> String {
        match self.engine {
            Engine::Sqlite => format!(
                "(WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < {count}) SELECT n FROM r) s"
            ),
            Engine::Postgres => format!("generate_series(1, {count}) n"),
            Engine::Mysql => format!("(SELECT seq AS n FROM seq_1_to_{count}) s"),
        }
    }

    pub fn allow_writes(&mut self) {
        Arc::make_mut(&mut self.session.cx.settings).grants.push(Grant::DbWrite);
    }

    /// The declaration of a primary key that counts up by itself.
    pub fn counted_key(&self) -> &'static str {
        match self.engine {
            Engine::Sqlite => "INTEGER PRIMARY KEY AUTOINCREMENT",
            Engine::Postgres => "INTEGER GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
            Engine::Mysql => "INTEGER AUTO_INCREMENT PRIMARY KEY",
        }
    }

    /// Adds `users`, with Ann, and `orders`, whose rows go with their user.
    pub async fn add_shop(&mut self) {
        let key = self.counted_key();
        self.write(&format!(
            "CREATE TABLE users (id {key}, name VARCHAR(80) NOT NULL UNIQUE, plan VARCHAR(9) DEFAULT 'free');
             CREATE TABLE orders (id {key}, user_id INTEGER,
               CONSTRAINT buyer FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE);
             INSERT INTO users (name) VALUES ('Ann'); INSERT INTO orders (user_id) VALUES (1)"
        ))
        .await;
    }

    pub async fn second_writer(&self) -> Connection {
        connect(&self.url, self.folder.path()).await
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let sql = match self.engine {
            Engine::Sqlite => return,
            Engine::Postgres => format!("DROP DATABASE {} WITH (FORCE)", self.name),
            Engine::Mysql => format!("SET lock_wait_timeout = 2; DROP DATABASE {}", self.name),
        };
        let (url, runtime) =
            (server_url(self.engine), tokio::runtime::Builder::new_current_thread().enable_all().build());
        let drop_database = async move { connect(&url, Path::new("/")).await.run_script(&sql).await };
        let _ = std::thread::spawn(move || runtime.unwrap().block_on(drop_database)).join();
    }
}

fn object(args: Value) -> Object {
    serde_json::from_value(args).unwrap()
}

impl Session {
    pub fn new(url: Option<&str>, root: &Path) -> Self {
        Self::with(Context::new(Arc::new(settings(url, root)), Arc::default()))
    }

    /// Another session of the same process.
    pub fn sibling(&self) -> Self {
        Self::with(Context::new(self.cx.settings.clone(), self.cx.process.clone()))
    }

    fn with(cx: Context) -> Self {
        let mut toolbox = Toolbox::default();
        barrhawk_database::register(&mut toolbox);
        Self { cx, toolbox }
    }

    pub async fn call(&mut self, tool: &str, args: Value) -> Result<Output> {
        self.cx.begin(Origin::Call, true, Some(SHORT));
        self.finish(tool, args).await
    }

    /// A call that has to succeed.
    pub async fn ok(&mut self, tool: &str, args: Value) -> Output {
        self.call(tool, args.clone()).await.unwrap_or_else(|error| panic!("{tool} {args}: {error}"))
    }

    pub async fn data(&mut self, tool: &str, args: Value) -> Value {
        self.ok(tool, args).await.data.unwrap()
    }

    pub async fn execute(&mut self, sql: &str) -> Result<Output> {
        self.call("db_execute", serde_json::json!({ "sql": sql })).await
    }

    /// Makes a call that has been begun.
    pub async fn finish(&mut self, tool: &str, args: Value) -> Result<Output> {
        let ended = self.toolbox.call(tool, object(args), &mut self.cx).await;
        ended.result.map(|output| Output { data: ended.data, ..output })
    }

    pub async fn query(&mut self, sql: &str) -> Result<Value> {
        self.call("db_query", serde_json::json!({ "sql": sql })).await.map(|output| output.data.unwrap())
    }

    pub async fn verify(&mut self, args: Value) -> Result<Output> {
        self.call("verify_database", args).await
    }

    /// What a mission does before an action.
    pub async fn observe(&mut self, args: Value, baseline: Option<Value>) -> Option<Value> {
        self.cx.begin(Origin::Mission, true, None);
        self.cx.call.baseline = baseline;
        self.toolbox.observe("verify_database", object(args), &mut self.cx).await.unwrap();
        self.cx.call.baseline.take()
    }

    pub async fn verify_in_mission(
        &mut self,
        args: Value,
        baseline: Option<Value>,
        patience: Duration,
    ) -> Result<Output> {
        self.cx.begin(Origin::Mission, true, Some(patience));
        self.cx.call.baseline = baseline;
        self.finish("verify_database", args).await
    }

    pub async fn mark(&mut self) -> String {
        self.call("db_diff", serde_json::json!({ "mark": true })).await.unwrap().text
    }
}
