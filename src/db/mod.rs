//! What operations run on, and the one shape that they share.
//!
//! An operation reads, perhaps taking locks, and then writes in a single statement. So it is
//! atomic even when its future is dropped halfway, inside a transaction that goes on.

mod connect;
mod locks;
mod paging;
mod retry;
pub(crate) mod rows;
mod statement;
mod tenant;
mod turn;
mod unit;

use std::sync::Arc;

use sea_orm::{ConnectionTrait, DatabaseConnection, DatabaseExecutor, DatabaseTransaction, QueryResult, Statement};

pub use connect::{connect, connect_options};
pub use retry::{Retryable, retry};
pub(crate) use statement::{Rows, columns_of, sql};
pub use tenant::TenantTransaction;
pub(crate) use unit::Unit;

use crate::{Error, Result};

/// A pool, a SeaORM transaction or a [`TenantTransaction`]: whatever an operation runs on.
///
/// On a pool an operation commits by itself. In a transaction it joins that transaction, which a
/// refusal leaves usable.
pub trait Db: Sync {
    #[doc(hidden)]
    fn handle(&self) -> Handle<'_>;
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Handle<'a> {
    Pool(&'a DatabaseConnection),
    Transaction(&'a DatabaseTransaction),
    Tenant(&'a TenantTransaction),
}

impl Db for DatabaseConnection {
    fn handle(&self) -> Handle<'_> {
        Handle::Pool(self)
    }
}

impl Db for DatabaseTransaction {
    fn handle(&self) -> Handle<'_> {
        Handle::Transaction(self)
    }
}

impl Db for TenantTransaction {
    fn handle(&self) -> Handle<'_> {
        Handle::Tenant(self)
    }
}

impl Db for DatabaseExecutor<'_> {
    fn handle(&self) -> Handle<'_> {
        match self {
            Self::Connection(pool) => Handle::Pool(pool),
            Self::Transaction(transaction) => Handle::Transaction(transaction),
            Self::OwnedTransaction(transaction) => Handle::Transaction(transaction),
        }
    }
}

impl<T: Db + ?Sized> Db for &T {
    fn handle(&self) -> Handle<'_> {
        T::handle(self)
    }
}

impl<T: Db + Send + ?Sized> Db for Arc<T> {
    fn handle(&self) -> Handle<'_> {
        T::handle(self)
    }
}

impl Handle<'_> {
    async fn query(self, mut statement: Statement) -> Result<Vec<QueryResult>> {
        Ok(match self {
            Self::Pool(pool) => pool.query_all_raw(statement).await,
            Self::Transaction(transaction) => transaction.query_all_raw(statement).await,
            Self::Tenant(transaction) => {
                // A plan holds for one role. With a text of its own, this one is not made again each
                // time that the connection goes from a tenant transaction to the pool and back.
                statement.sql += " -- in a tenant";
                transaction.query_all_raw(statement).await
            }
        }?)
    }

    async fn command(self, sql: &str) -> Result<()> {
        match self {
            Self::Pool(pool) => pool.execute_unprepared(sql).await,
            Self::Transaction(transaction) => transaction.execute_unprepared(sql).await,
            Self::Tenant(transaction) => transaction.execute_unprepared(sql).await,
        }?;
        Ok(())
    }
}

/// Runs a query that nothing can refuse.
pub(crate) async fn read(db: &dyn Db, statement: Statement) -> Result<Rows> {
    let _turn = turn::take(db.handle()).await;
    let rows = db.handle().query(statement).await.map(Rows);
    match db.handle() {
        Handle::Pool(_) => rows,
        _ => rows.map_err(Error::outside_a_savepoint),
    }
}

/// Runs an operation that is one statement, which may be refused.
pub(crate) async fn write(db: &dyn Db, statement: Statement) -> Result<Rows> {
    match db.handle() {
        Handle::Pool(_) => read(db, statement).await,
        _ => Unit::begin(db).await?.write(statement).await,
    }
}
