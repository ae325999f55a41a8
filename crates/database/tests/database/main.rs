//! Drives the tools as the executor does, against real engines. `scripts/services` starts the servers.

#![allow(clippy::unwrap_used)]

/// Declares one test for each engine, from `async fn NAME(app: App)`.
macro_rules! on_every_engine {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use crate::app::App;
            use barrhawk_database::Engine;

            #[tokio::test]
            async fn sqlite() {
                super::$case(App::with_items(Engine::Sqlite).await).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$case(App::with_items(Engine::Postgres).await).await;
            }

            #[tokio::test]
            async fn mysql() {
                super::$case(App::with_items(Engine::Mysql).await).await;
            }
        }
    )*};
}

mod app;
mod changes;
mod checks;
mod connections;
mod describing;
mod named;
mod queries;
mod read_only;
mod redis;
mod scale;
mod seeds;
mod snapshots;
mod transactions;
mod urls;
mod values;
mod writes;
