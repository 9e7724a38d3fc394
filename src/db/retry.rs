//! Runs a transaction again when PostgreSQL asks for that.

use std::time::Duration;

use sea_orm::{DbErr, TransactionError};

use crate::Error;

const ATTEMPTS: u32 = 12;

/// An error that can say whether its transaction should be run again.
pub trait Retryable {
    /// Whether it is a serialization failure or a deadlock.
    fn should_retry(&self) -> bool;
}

impl Retryable for Error {
    fn should_retry(&self) -> bool {
        matches!(self, Self::Retry)
    }
}

impl Retryable for DbErr {
    fn should_retry(&self) -> bool {
        Error::from(self.clone()).should_retry()
    }
}

impl<E: Retryable> Retryable for TransactionError<E> {
    fn should_retry(&self) -> bool {
        match self {
            Self::Connection(error) => error.should_retry(),
            Self::Transaction(error) => error.should_retry(),
        }
    }
}

/// Runs `transaction`, from its begin to its commit, until it meets no serialization failure or
/// deadlock: at most 12 times, with random pauses that grow to a second.
///
/// ```no_run
/// # use lastro::{TenantId, TenantTransaction, sea_orm::DatabaseConnection, tenancy};
/// # async fn demo(db: &DatabaseConnection, tenant: TenantId) -> lastro::Result<()> {
/// lastro::retry(|| async {
///     let tx = TenantTransaction::begin(db, tenant).await?;
///     tenancy::create_team(&tx, tenant, "Sales").await?;
///     tx.commit().await
/// })
/// .await
/// # }
/// ```
pub async fn retry<T, E, F>(mut transaction: impl FnMut() -> F) -> Result<T, E>
where
    E: Retryable,
    F: Future<Output = Result<T, E>>,
{
    for attempt in 1..ATTEMPTS {
        match transaction().await {
            Err(error) if error.should_retry() => {
                tracing::debug!(attempt, "running the transaction again")
            }
            outcome => return outcome,
        }
        let longest = (1_000 << attempt).min(1_000_000);
        tokio::time::sleep(Duration::from_micros(fastrand::u64(..longest))).await;
    }
    transaction().await
}
