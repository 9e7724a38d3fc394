//! E-mail: request it in your transaction, send it at most once, and keep every attempt.
//!
//! ```no_run
//! use lastro::mail::{self, About, Content, Mailer, Request, Requester};
//! use lastro::{TenantId, TenantTransaction, sea_orm::DatabaseConnection, uuid::Uuid};
//!
//! # async fn demo(db: DatabaseConnection, tenant: TenantId, smtp: impl mail::Transport + 'static) -> lastro::Result<()> {
//! let request = Request {
//!     key: Uuid::now_v7(),
//!     about: About::Notification(None),
//!     recipient: "ana@example.test".into(),
//!     content: Content::text("Welcome", "Your account is ready."),
//! };
//! let tx = TenantTransaction::begin(&db, tenant).await?;
//! mail::request(&tx, tenant, Requester::Automatic, &request).await?;
//! tx.commit().await?;
//!
//! // In this process or any other, and in as many as you like.
//! # let shutdown = std::future::pending();
//! Mailer::new(db, smtp).work(shutdown).await;
//! # Ok(()) }
//! ```

mod administrative;
mod affiliations;
mod campuses;
#[cfg(feature = "cli")]
pub mod cli;
mod content;
mod context;
mod failure;
mod import;
mod notifications;
mod operator;
mod request;
mod requester;
mod retry;
mod sending;
#[cfg(feature = "smtp")]
mod smtp;
mod transport;

pub use administrative::{Attempt, Delivery, Filter, Listed, deliveries, delivery};
pub use affiliations::{
    NewAffiliation, affiliation, affiliations_of, change_affiliation_email, create_affiliation, deactivate_affiliation,
    delete_affiliation, reactivate_affiliation,
};
pub use async_trait::async_trait;
pub use campuses::{campuses, create_campus, delete_campus, rename_campus};
pub use content::Content;
pub use context::{ScopeContext, context_of_account, context_of_affiliation};
pub use failure::{Failure, Reason};
pub use import::{Imported, OldAttempt, OldDelivery, OldOutcome, import};
pub use lastro_entity::mail::affiliations::{CAMPUS_ADMINISTRATOR, SYSTEM_ADMINISTRATOR};
pub use lastro_entity::mail::{AffiliationId, AttemptStatus, CampusId, EmailAttemptId, NotificationId, Purpose};
pub use notifications::{NewNotification, Notified, Show, mark_read, notifications_of, notify};
pub use operator::{FailedDelivery, abandon_queued, failed_deliveries};
pub use request::{About, MAX_BATCH, MAX_BATCH_BYTES, Request, Requested, request, request_many};
pub use requester::{ActingAs, Requester};
pub use retry::{attempts, retry};
pub use sending::{Mailer, NextAttempt, Sending, Tally};
#[cfg(feature = "smtp")]
pub use smtp::{InvalidSmtpSetting, Smtp};
pub use transport::{Connection, Outgoing, Receipt, Transport, Unreachable};
