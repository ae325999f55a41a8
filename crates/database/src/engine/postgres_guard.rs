//! The transaction around each read, in which PostgreSQL itself refuses all but reading.
//!
//! A cursor takes only a query: no `COPY`, no `SELECT INTO`, no writable CTE. The transaction is read-only and is rolled
//! back, which also undoes any `set_config`.
//!
//! That leaves a superuser's functions, which read and write the server's files. So a superuser's query runs as a role
//! that can only read tables, and inside a `SECURITY DEFINER` function, where no query can take its old role back. The
//! role and the function exist only in that transaction.

use super::Author;
use protocol::{Result, ToolError};
use tokio_postgres::{Client, Error, SimpleQueryMessage};

/// With `row_security` off, a policy that would hide rows is an error, where it would let `absent` pass.
const SETTINGS: &str = "SET LOCAL row_security = off; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = ISO;
    SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; SET LOCAL cursor_tuple_fraction = 1";

const NEXT_ROWS: &str = "CREATE FUNCTION pg_temp.barrhawk_next(most int) RETURNS SETOF text
    LANGUAGE plpgsql SECURITY DEFINER AS $$
    DECLARE source refcursor := 'barrhawk_rows'; item record;
    BEGIN
        FOR counted IN 1..most LOOP
            FETCH source INTO item;
            EXIT WHEN NOT FOUND;
            RETURN NEXT item::text;
        END LOOP;
    END $$";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Account {
    Ordinary,
    Superuser,
    /// On a standby, or before version 14, which brought `pg_read_all_data`.
    UnconfinableSuperuser,
}

impl Account {
    pub async fn of(client: &Client) -> Result<Self, Error> {
        let sql = "SELECT rolsuper, NOT pg_is_in_recovery() AND to_regrole('pg_read_all_data') IS NOT NULL
                   FROM pg_roles WHERE rolname = session_user";
        let answers = client.simple_query(sql).await?;
        let row = answers.iter().find_map(|answer| match answer {
            SimpleQueryMessage::Row(row) => Some((row.get(0), row.get(1))),
            _ => None,
        });
        Ok(match row {
            Some((Some("f"), _)) => Self::Ordinary,
            Some((_, Some("t"))) => Self::Superuser,
            _ => Self::UnconfinableSuperuser,
        })
    }

    pub fn is_confined(self) -> bool {
        self == Self::Superuser
    }

    pub fn begin(self, author: Author) -> Result<String> {
        match (author, self) {
            (Author::Us, _) | (_, Self::Ordinary) => Ok(format!("BEGIN READ ONLY; {SETTINGS}")),
            (_, Self::Superuser) => {
                // The plan of a write takes the right to make it. The transaction is read-only all the same.
                let more = if author == Author::Planner { ", pg_write_all_data" } else { "" };
                let role = format!("barrhawk_reader_{:x}", fastrand::u64(..));
                Ok(format!(
                    "BEGIN READ WRITE; SET LOCAL session_replication_role = replica;
                     CREATE ROLE {role} BYPASSRLS IN ROLE pg_read_all_data, pg_read_all_stats{more};
                     {NEXT_ROWS}; ALTER FUNCTION pg_temp.barrhawk_next OWNER TO {role};
                     SET LOCAL ROLE {role}; SET TRANSACTION READ ONLY; {SETTINGS}"
                ))
            }
            (_, Self::UnconfinableSuperuser) => Err(ToolError::denied(
                "On a standby or before PostgreSQL 14, a superuser's query cannot be held to reading. \
                 Put an account that is no superuser in DATABASE_URL.",
            )),
        }
    }
}

pub fn declare(sql: &str) -> String {
    format!("DECLARE barrhawk_rows NO SCROLL CURSOR FOR {sql}")
}

pub fn fetch(rows: usize, is_confined: bool) -> String {
    if is_confined {
        format!("SELECT pg_temp.barrhawk_next({rows})")
    } else {
        format!("FETCH {rows} FROM barrhawk_rows")
    }
}

pub fn end(author: Author) -> &'static str {
    match author {
        Author::Us => "ROLLBACK",
        // An advisory lock outlives its transaction.
        Author::User | Author::Planner => "ROLLBACK; SELECT pg_advisory_unlock_all()",
    }
}
