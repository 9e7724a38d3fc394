//! Who is written to, what was written, and each attempt to deliver it.

pub mod affiliations;
pub mod campuses;
pub mod email_delivery_attempts;
pub mod email_messages;
pub mod email_outbox;
pub mod notifications;

pub use affiliations::AffiliationId;
pub use campuses::CampusId;
pub use email_delivery_attempts::{AttemptStatus, EmailAttemptId};
pub use email_messages::{EmailMessageId, Purpose};
pub use notifications::NotificationId;

use crate::declare::Domain;

pub(crate) fn domain() -> Domain {
    Domain::new("mail", "Who is written to, what was written, and each attempt to deliver it.")
        .table(campuses::Entity)
        .table(affiliations::Entity)
        .table(notifications::Entity)
        .table(email_messages::Entity)
        .table(email_delivery_attempts::Entity)
        .table(email_outbox::Entity)
}
