//! The lock that lets one migrator at a time change a database.
//!
//! Waiters poll. One that blocked would hold a snapshot, `CREATE INDEX CONCURRENTLY` in the
//! holder would wait for that snapshot, and neither would ever go on.

use std::time::Duration;

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseExecutor, DatabaseTransaction, IsolationLevel, TransactionTrait,
};

use crate::connection::{ask, literal};
use crate::{Error, Result, Script};

/// "lastro" in ASCII.
const KEY: i64 = 0x6c61_7374_726f;

/// Unqualified names mean `public`, even to an owner called `lastro`, whose default path would
/// start with Lastro's schema.
const SEARCH_PATH: &str = "public";

/// A transaction that holds the lock.
pub(crate) struct Turn {
    pub(crate) db: DatabaseTransaction,
    /// What to give back to a caller's transaction, in which `SET LOCAL` outlives ours.
    callers_search_path: Option<String>,
}

impl Turn {
    pub(crate) async fn wait(db: &DatabaseExecutor<'_>) -> Result<Self> {
        let nested = !matches!(db, DatabaseExecutor::Connection(_));
        // Any stricter, and what the last holder committed could be invisible.
        let isolation = (!nested).then_some(IsolationLevel::ReadCommitted);
        let attempt =
            format!("SELECT json_build_array(pg_try_advisory_xact_lock({KEY}), current_setting('search_path'))");
        let mut pause = Pause::default();
        loop {
            let db = db.begin_with_config(isolation, None).await?;
            if let (true, search_path) = ask::<(bool, String)>(&db, &attempt, []).await? {
                db.execute_unprepared(&format!("SET LOCAL search_path = {SEARCH_PATH}")).await?;
                return Ok(Self { db, callers_search_path: nested.then_some(search_path) });
            }
            db.rollback().await?;
            pause.take().await;
        }
    }

    /// Commits if `outcome` is a success. Either way the lock is free on return.
    pub(crate) async fn end<T>(self, outcome: Result<T>) -> Result<T> {
        if outcome.is_err() {
            // The first error is the one to report, and a lost connection rolls back by itself.
            self.db.rollback().await.ok();
            return outcome;
        }
        if let Some(path) = self.callers_search_path {
            let restore = format!("SELECT set_config('search_path', {}, true)", literal(&path));
            self.db.execute_unprepared(&restore).await?;
        }
        self.db.commit().await?;
        outcome
    }
}

/// A connection of its own that holds the lock between transactions, until it closes.
pub(super) struct Session {
    pub(super) db: DatabaseConnection,
}

impl Session {
    pub(super) async fn wait(db: &DatabaseExecutor<'_>, script: &Script) -> Result<Self> {
        let DatabaseExecutor::Connection(pool) = db else {
            return Err(Error::Refused(format!(
                "{} runs outside a transaction; give the migrator a pool, not a transaction",
                script.path()
            )));
        };
        let pool = pool.get_postgres_connection_pool();
        let single = pool.options().clone().min_connections(0).max_connections(1);
        let lasting = single.idle_timeout(None).max_lifetime(None);
        let db: DatabaseConnection = lasting.connect_with((*pool.connect_options()).clone()).await?.into();
        let attempt = format!("SELECT to_json(pg_try_advisory_lock({KEY}))");
        let mut pause = Pause::default();
        while !ask::<bool>(&db, &attempt, []).await? {
            pause.take().await;
        }
        db.execute_unprepared(&format!("SET search_path = {SEARCH_PATH}")).await?;
        Ok(Self { db })
    }

    pub(super) async fn end<T>(self, outcome: Result<T>) -> Result<T> {
        // Closing frees the lock too, but only some time after this returns.
        self.db.execute_unprepared(&format!("SELECT pg_advisory_unlock({KEY})")).await.ok();
        self.db.close().await.ok();
        outcome
    }
}

/// A wait that grows from 10 ms to 320 ms.
#[derive(Default)]
struct Pause {
    taken: u32,
}

impl Pause {
    async fn take(&mut self) {
        if self.taken == 5 {
            tracing::info!("waiting for another migrator");
        }
        tokio::time::sleep(Duration::from_millis(10 << self.taken.min(5))).await;
        self.taken += 1;
    }
}
