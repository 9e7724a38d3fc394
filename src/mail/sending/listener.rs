//! Hearing of requests as they commit. Polling finds whatever this misses.

use std::convert::Infallible;

use sea_orm::DatabaseConnection;
use sea_orm::sqlx::postgres::{PgListener, PgPoolOptions};
use sea_orm::sqlx::{self, PgPool};
use tokio::sync::Notify;

use super::backoff::Backoff;
use crate::Error;

pub(super) async fn listen(db: &DatabaseConnection, requested: &Notify) -> Infallible {
    // A listener keeps its connection, so it must not take one from a pool that may have just one.
    let options = db.get_postgres_connection_pool().connect_options();
    let own = PgPoolOptions::new().max_connections(1).connect_lazy_with((*options).clone());
    let mut backoff = Backoff::outage();
    loop {
        let Err(error) = relay(&own, requested, &mut backoff).await;
        tracing::warn!(error = %Error::from(error), "not listening for requests; polling goes on");
        tokio::time::sleep(backoff.pause()).await;
    }
}

async fn relay(pool: &PgPool, requested: &Notify, backoff: &mut Backoff) -> Result<Infallible, sqlx::Error> {
    let mut listener = PgListener::connect_with(pool).await?;
    listener.listen("lastro_mail").await?;
    loop {
        // This also returns after it has reconnected, when something may have been missed.
        listener.try_recv().await?;
        backoff.reset();
        requested.notify_one();
    }
}
