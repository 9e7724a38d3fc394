//! A transaction that cannot leave its tenant.

use std::fmt::{Debug, Display};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use sea_orm::prelude::async_trait::async_trait;
use sea_orm::{
    AccessMode, ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, ExecResult, IsolationLevel,
    QueryResult, Statement, TransactionError, TransactionOptions, TransactionSession, TransactionTrait,
};

use super::sql;
use crate::{Result, TenantId};

/// A transaction in which every query, even raw SQL with no filter, sees one tenant's rows.
///
/// That holds whether the pool logs in as the service role, the owner or a superuser. It guards
/// against a forgotten filter, not against hostile SQL. Dropping it rolls it back.
///
/// ```no_run
/// # use lastro::{TenantId, TenantTransaction, entity::tenancy::teams};
/// # use lastro::sea_orm::{DatabaseConnection, EntityTrait};
/// # async fn demo(db: &DatabaseConnection, tenant: TenantId) -> lastro::Result<()> {
/// let tx = TenantTransaction::begin(db, tenant).await?;
/// let own_teams = teams::Entity::find().all(&tx).await?;
/// tx.commit().await
/// # }
/// ```
#[derive(Debug)]
pub struct TenantTransaction {
    inner: DatabaseTransaction,
    tenant: TenantId,
    doubts: Arc<Doubts>,
}

/// Counts of what was started and did not end well, shared with savepoints.
#[derive(Debug, Default)]
struct Doubts {
    /// After one, PostgreSQL may answer COMMIT by rolling back, and call that success.
    statements: AtomicUsize,
    /// After one, SeaORM has rolled back the level above, and perhaps left the tenant with it.
    savepoints: AtomicUsize,
}

async fn counted<T>(doubts: &AtomicUsize, work: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
    doubts.fetch_add(1, SeqCst);
    let done = work.await?;
    doubts.fetch_sub(1, SeqCst);
    Ok(done)
}

impl TenantTransaction {
    /// Opens a transaction in `tenant`. It does not open unless the row policies bind it.
    pub async fn begin(db: &DatabaseConnection, tenant: TenantId) -> Result<Self> {
        Self::enter(db.begin().await?, tenant).await
    }

    /// Confines the rest of `transaction` to `tenant`: one that has another isolation level, say,
    /// or that has just created an account. A transaction never enters a second tenant.
    #[tracing::instrument(name = "enter_tenant", level = "debug", skip_all, fields(%tenant))]
    pub async fn enter(transaction: DatabaseTransaction, tenant: TenantId) -> Result<Self> {
        transaction.execute_raw(sql!("SELECT lastro.enter_tenant($1)", tenant)).await?;
        Ok(Self { inner: transaction, tenant, doubts: Arc::default() })
    }

    /// The tenant that it is confined to.
    pub fn tenant(&self) -> TenantId {
        self.tenant
    }

    /// Commits. If an earlier error was swallowed, so that nothing can be saved, this fails too.
    pub async fn commit(self) -> Result<()> {
        Ok(TransactionSession::commit(self).await?)
    }

    /// Rolls back.
    pub async fn rollback(self) -> Result<()> {
        Ok(self.inner.rollback().await?)
    }

    fn usable(&self) -> Result<&DatabaseTransaction, DbErr> {
        if self.doubts.savepoints.load(SeqCst) > 0 {
            let problem = "a savepoint of this tenant transaction did not open: drop the transaction and begin again";
            return Err(DbErr::Custom(problem.to_owned()));
        }
        Ok(&self.inner)
    }
}

#[async_trait]
impl ConnectionTrait for TenantTransaction {
    fn get_database_backend(&self) -> DbBackend {
        DbBackend::Postgres
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        counted(&self.doubts.statements, self.usable()?.execute_raw(statement)).await
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        counted(&self.doubts.statements, self.usable()?.execute_unprepared(sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        counted(&self.doubts.statements, self.usable()?.query_one_raw(statement)).await
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        counted(&self.doubts.statements, self.usable()?.query_all_raw(statement)).await
    }
}

#[async_trait]
impl TransactionSession for TenantTransaction {
    async fn commit(self) -> Result<(), DbErr> {
        if self.doubts.statements.load(SeqCst) > 0 {
            self.execute_unprepared("SELECT").await?;
        }
        self.usable()?;
        self.inner.commit().await
    }

    async fn rollback(self) -> Result<(), DbErr> {
        self.inner.rollback().await
    }
}

type Body<'c, T, E> = Pin<Box<dyn Future<Output = Result<T, E>> + Send + 'c>>;

/// A nested transaction is a savepoint in the same tenant.
#[async_trait]
impl TransactionTrait for TenantTransaction {
    type Transaction = Self;

    async fn begin(&self) -> Result<Self, DbErr> {
        self.begin_with_config(None, None).await
    }

    async fn begin_with_config(&self, level: Option<IsolationLevel>, mode: Option<AccessMode>) -> Result<Self, DbErr> {
        let inner = counted(&self.doubts.savepoints, self.usable()?.begin_with_config(level, mode)).await?;
        Ok(Self { inner, tenant: self.tenant, doubts: Arc::clone(&self.doubts) })
    }

    async fn begin_with_options(&self, options: TransactionOptions) -> Result<Self, DbErr> {
        self.begin_with_config(options.isolation_level, options.access_mode).await
    }

    async fn transaction<F, T, E>(&self, body: F) -> Result<T, TransactionError<E>>
    where
        F: for<'c> FnOnce(&'c Self) -> Body<'c, T, E> + Send,
        T: Send,
        E: Display + Debug + Send,
    {
        self.transaction_with_config(body, None, None).await
    }

    async fn transaction_with_config<F, T, E>(
        &self,
        body: F,
        level: Option<IsolationLevel>,
        mode: Option<AccessMode>,
    ) -> Result<T, TransactionError<E>>
    where
        F: for<'c> FnOnce(&'c Self) -> Body<'c, T, E> + Send,
        T: Send,
        E: Display + Debug + Send,
    {
        let savepoint = self.begin_with_config(level, mode).await?;
        let value = body(&savepoint).await.map_err(TransactionError::Transaction)?;
        TransactionSession::commit(savepoint).await?;
        Ok(value)
    }
}
