//! One client: an operation at a time, on the pool or in a transaction, at times dropped halfway.

use std::sync::Arc;
use std::time::Duration;

use lastro::audit::{self, NewEvent};
use lastro::mail::Mailer;
use lastro::sea_orm::{DatabaseConnection, DbErr, IsolationLevel, RuntimeErr, TransactionTrait, sqlx};
use lastro::{Error, Fault, ROLE_LIMITS, Result, TenantTransaction};
use tokio::time::{Instant, sleep, timeout};
use uuid::Uuid;

use crate::PATIENCE;
use crate::ledger::{Entry, Fact, Ledger};
use crate::stage::{Stage, Tenant};

pub const DEADLOCKED: &str = "deadlocks that a client saw";
pub const HUNG: &str = "operations that hung";
pub const UNEXPECTED: &str = "unexpected errors";

pub struct Client {
    pub db: DatabaseConnection,
    pub mailer: Mailer,
    pub stage: Arc<Stage>,
    pub ledger: Arc<Ledger>,
}

impl Client {
    pub async fn work(self, until: Instant) {
        while Instant::now() < until {
            let (began, cancelled) = (Instant::now(), fastrand::u8(..10) == 0);
            let limit = if cancelled { Duration::from_millis(fastrand::u64(..30)) } else { PATIENCE };
            let strict =
                [IsolationLevel::RepeatableRead, IsolationLevel::Serializable].get(fastrand::usize(..12)).copied();
            let outcome = match timeout(limit, self.once(strict)).await {
                Ok(Ok(facts)) => {
                    facts.into_iter().for_each(|fact| self.ledger.write(&Entry::Acknowledged(fact)));
                    "operations acknowledged"
                }
                Ok(Err(error)) => sort(&error, strict.is_some()).await,
                Err(_) if cancelled => "operations cancelled",
                Err(_) => HUNG,
            };
            self.ledger.count(outcome);
            let mut slowest = self.ledger.slowest.lock().unwrap();
            *slowest = began.elapsed().max(*slowest);
        }
    }

    /// A transaction holds one operation and a new event. With two operations, the order of their
    /// locks would be the client's and not the library's.
    async fn once(&self, strict: Option<IsolationLevel>) -> Result<Vec<Fact>> {
        let tenant: &Tenant = fastrand::choice(&self.stage.tenants).expect("there are tenants");
        if strict.is_none() {
            match fastrand::u8(..10) {
                0 | 1 => return self.globally(tenant).await,
                2..=5 => return self.in_tenant(&self.db, tenant).await,
                _ => {}
            }
        }
        let tx = TenantTransaction::enter(self.db.begin_with_config(strict, None).await?, tenant.id).await?;
        let event = audit::record_event(&tx, tenant.id, NewEvent::new(Uuid::now_v7(), "tried")).await?;
        let mut facts = match self.in_tenant(&tx, tenant).await {
            Err(error) if is_answer(&error) => Vec::new(),
            result => result?,
        };
        tx.commit().await?;
        facts.push(Fact::row("events", event.id, "created_at", event.created_at));
        Ok(facts)
    }
}

/// A refusal that the data accounts for. One by the role would mean that a tenant leaked into the pool.
fn is_answer(error: &Error) -> bool {
    error.is_refusal() || matches!(error, Error::NotFound(_) | Error::Forbidden(_)) && error.rule() != Some(ROLE_LIMITS)
}

async fn sort(error: &Error, strict: bool) -> &'static str {
    match error {
        _ if is_answer(error) => "operations refused",
        Error::Retry if strict => "conflicts at a stricter isolation level",
        Error::Retry => DEADLOCKED,
        Error::Driver(fault) if is_outage(fault) => {
            sleep(Duration::from_millis(50)).await;
            "operations that met an outage"
        }
        _ => {
            eprintln!("unexpected: {error}");
            UNEXPECTED
        }
    }
}

fn is_outage(fault: &Fault) -> bool {
    match (fault.sqlstate(), fault.unredacted()) {
        (Some(code), _) => code.starts_with("57P") || code.starts_with("08"),
        (None, DbErr::Conn(cause) | DbErr::Exec(cause) | DbErr::Query(cause)) => {
            matches!(cause, RuntimeErr::SqlxError(error) if matches!(**error, sqlx::Error::Io(_)))
        }
        (None, _) => false,
    }
}
