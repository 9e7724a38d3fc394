//! Reaching a database, and reading its answers.

use std::time::Duration;

use sea_orm::sqlx::ConnectOptions;
use sea_orm::sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, DbErr, Statement, Value};
use serde::de::DeserializeOwned;
use url::Url;

use crate::{Error, Result};

/// How long a server that is still starting is waited for.
const PATIENCE: Duration = Duration::from_secs(10);

/// Opens a small pool that logs no statements. An error never repeats the URL's password.
pub async fn connect(url: &str) -> Result<DatabaseConnection> {
    connect_at_most(url, 10).await
}

pub(crate) async fn connect_at_most(url: &str, connections: u32) -> Result<DatabaseConnection> {
    let options = options(url)?;
    let place = match options.get_socket() {
        Some(folder) => format!("the socket in {}", folder.display()),
        None => format!("{}:{}", options.get_host(), options.get_port()),
    };
    let unanswered = |cause: String| {
        Error::Refused(format!(
            "no PostgreSQL answered at {place}{cause}; check the URL, and that the server is running"
        ))
    };
    let pool = PgPoolOptions::new().max_connections(connections).test_before_acquire(false).acquire_timeout(PATIENCE);
    match pool.connect_with(options).await {
        Ok(pool) => Ok(pool.into()),
        Err(sea_orm::sqlx::Error::PoolTimedOut) => Err(unanswered(String::new())),
        Err(sea_orm::sqlx::Error::Io(cause)) => Err(unanswered(format!(" ({cause})"))),
        Err(error) => {
            let error = Error::from(error);
            Err(Error::Refused(format!("cannot connect to {place}: {error}")))
        }
    }
}

pub(crate) fn options(url: &str) -> Result<PgConnectOptions> {
    let options = PgConnectOptions::from_url(&parse_url(url)?).map_err(|_| malformed_url())?;
    // PgBouncer refuses `extra_float_digits`, and no supported server needs it.
    Ok(options.extra_float_digits(None).disable_statement_logging())
}

pub(crate) fn parse_url(url: &str) -> Result<Url> {
    let url = Url::parse(url.trim()).map_err(|_| malformed_url())?;
    // A bare `/`, `?` or `#` in a password ends the host early, and the rest would then be
    // repeated in messages as a port or a database.
    let cut_short = url.password().is_none()
        && url.port().is_some()
        && url.username().is_empty()
        && url[url::Position::BeforePath..].contains('@')
        && !url.query_pairs().any(|(key, _)| key == "user");
    if cut_short || !matches!(url.scheme(), "postgres" | "postgresql") {
        return Err(malformed_url());
    }
    Ok(url)
}

fn malformed_url() -> Error {
    Error::Refused(
        "the database URL is malformed; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and \
         percent-encode any / ? # or @ in the password"
            .into(),
    )
}

/// Runs a query whose answer is a single JSON value.
pub(crate) async fn ask<T: DeserializeOwned>(
    db: &impl ConnectionTrait,
    sql: &str,
    values: impl IntoIterator<Item = Value>,
) -> Result<T> {
    let statement = Statement::from_sql_and_values(DbBackend::Postgres, sql, values);
    let answer: Option<serde_json::Value> = match db.query_one_raw(statement).await? {
        Some(row) => row.try_get_by_index(0)?,
        None => None,
    };
    serde_json::from_value(answer.unwrap_or_default()).map_err(|error| DbErr::Json(error.to_string()).into())
}

/// Writes a name as SQL.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Writes a text as SQL, whatever `standard_conforming_strings` is.
pub(crate) fn literal(text: &str) -> String {
    let escapes = if text.contains('\\') { "E" } else { "" };
    format!("{escapes}'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}
