//! An operation of several statements: reads and locks, and then its one write.

use sea_orm::{DatabaseTransaction, Statement, TransactionTrait};

use super::turn::{self, Turn};
use super::{Db, Handle, Rows};
use crate::{Error, Result, Rule};

/// A transaction of its own on a pool, and a savepoint inside the caller's transaction.
///
/// The savepoint is plain SQL. SeaORM's own rolls back the whole outer transaction when its
/// `begin` is cancelled, and what the caller sent next would then commit at once. Dropping a unit
/// leaves that savepoint in place, which is harmless, since nothing was written under it.
pub(crate) enum Unit<'a> {
    Own(DatabaseTransaction),
    Joined { handle: Handle<'a>, _turn: Turn },
}

const RELEASE: &str = "RELEASE SAVEPOINT lastro";

impl<'a> Unit<'a> {
    pub async fn begin(db: &'a dyn Db) -> Result<Self> {
        match db.handle() {
            Handle::Pool(pool) => Ok(Self::Own(pool.begin().await?)),
            handle => {
                let _turn = turn::take(handle).await;
                let saved = handle.command("SAVEPOINT lastro").await;
                saved.map_err(Error::outside_a_savepoint)?;
                Ok(Self::Joined { handle, _turn })
            }
        }
    }

    /// Runs a query. After an error the unit is over.
    pub async fn read(&self, statement: Statement) -> Result<Rows> {
        self.undo_on_error(self.handle().query(statement).await.map(Rows)).await
    }

    pub(super) async fn command(&self, sql: &str) -> Result<()> {
        self.undo_on_error(self.handle().command(sql).await).await
    }

    fn handle(&self) -> Handle<'_> {
        match self {
            Self::Own(transaction) => Handle::Transaction(transaction),
            Self::Joined { handle, .. } => *handle,
        }
    }

    /// Runs the write, and ends the unit.
    pub async fn write(self, statement: Statement) -> Result<Rows> {
        self.end(statement, RELEASE).await
    }

    /// Runs a write that could break the deferred `rule`, so that it is this operation that is
    /// refused, and not the caller's commit.
    pub async fn write_checking(self, rule: Rule, statement: Statement) -> Result<Rows> {
        let set = format!("SET CONSTRAINTS lastro.{}", rule.name());
        self.end(statement, &format!("{set} IMMEDIATE; {set} DEFERRED; {RELEASE}")).await
    }

    async fn end(self, statement: Statement, release: &str) -> Result<Rows> {
        let rows = self.read(statement).await?;
        match self {
            Self::Own(transaction) => transaction.commit().await?,
            Self::Joined { .. } => self.command(release).await?,
        }
        Ok(rows)
    }

    async fn undo_on_error<T>(&self, outcome: Result<T>) -> Result<T> {
        if let (Err(_), Self::Joined { handle, .. }) = (&outcome, self) {
            handle.command(&format!("ROLLBACK TO SAVEPOINT lastro; {RELEASE}")).await?;
        }
        outcome
    }
}
