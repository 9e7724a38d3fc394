//! A pool that suits this schema.

use std::time::Duration;

use sea_orm::{ConnectOptions, Database, DatabaseConnection};
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use crate::Result;

/// SeaORM's options for `url`, with five changes, to adjust further and pass to `Database::connect`.
///
/// A connection is pinged only after it has been idle, which saves a round trip per query; it keeps
/// 500 prepared statements, since Lastro's alone would overflow the usual 100; statements are not
/// logged; their text stays out of spans; and `extra_float_digits`, which PgBouncer refuses and
/// PostgreSQL has not needed since version 12, is not sent.
pub fn connect_options(url: &str) -> ConnectOptions {
    let mut options = ConnectOptions::new(url.trim());
    let names_capacity = url.contains("statement-cache-capacity=");
    options
        .test_before_acquire_if_idle_for(Duration::from_secs(1))
        .map_sqlx_postgres_opts(move |options| match options.extra_float_digits(None) {
            options if names_capacity => options,
            options => options.statement_cache_capacity(500),
        })
        .sqlx_logging(false)
        .record_stmt_in_spans(false);
    options
}

/// Opens a pool with [`connect_options`].
pub async fn connect(url: &str) -> Result<DatabaseConnection> {
    // At TRACE, SeaORM puts the whole URL in a span.
    Ok(Database::connect(connect_options(url)).with_subscriber(NoSubscriber::new()).await?)
}
