//! A pool that suits this schema.

use std::time::Duration;

use sea_orm::{ConnectOptions, Database, DatabaseConnection};
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use crate::Result;

/// SeaORM's options for `url`, with four changes, to adjust further and pass to `Database::connect`.
///
/// A connection is pinged only after it has been idle, which saves a round trip per query;
/// statements are not logged; their text stays out of spans; and `extra_float_digits`, which
/// PgBouncer refuses and PostgreSQL has not needed since version 12, is not sent.
pub fn connect_options(url: &str) -> ConnectOptions {
    let mut options = ConnectOptions::new(url.trim());
    options
        .test_before_acquire_if_idle_for(Duration::from_secs(1))
        .map_sqlx_postgres_opts(|options| options.extra_float_digits(None))
        .sqlx_logging(false)
        .record_stmt_in_spans(false);
    options
}

/// Opens a pool with [`connect_options`].
pub async fn connect(url: &str) -> Result<DatabaseConnection> {
    // At TRACE, SeaORM puts the whole URL in a span.
    Ok(Database::connect(connect_options(url))
        .with_subscriber(NoSubscriber::new())
        .await?)
}
