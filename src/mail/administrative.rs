//! What a system administrator may see of the mail about administrators.

use std::fmt;

use chrono::{DateTime, Utc};
use lastro_entity::mail::email_delivery_attempts::ADMINISTRATORS_ONLY;
use sea_orm::{ActiveEnum, FromQueryResult, Iterable};
use serde_json::Value as Json;
use tracing::instrument;

use super::retry::IS_LATEST;
use super::{ActingAs, AffiliationId, AttemptStatus, Content, EmailAttemptId, Purpose, SYSTEM_ADMINISTRATOR};
use crate::db::{self, Db, sql};
use crate::{Error, Page, Paged, Result, TenantId};

/// Narrows the list. Both parts apply to each delivery's latest attempt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Only this purpose. `notification` is never listed.
    pub purpose: Option<Purpose>,
    /// Only this status.
    pub status: Option<AttemptStatus>,
}

/// One attempt, as the administrative query shows it.
#[derive(Clone, Debug, PartialEq, Eq, FromQueryResult)]
#[non_exhaustive]
pub struct Attempt {
    /// Its id, which opens the [`delivery`].
    pub id: EmailAttemptId,
    /// Which attempt it is, from 1 to 3.
    pub attempt_number: i32,
    /// Where it stands.
    pub status: AttemptStatus,
    /// Who asked for it. None means that it was automatic.
    pub requested_by_affiliation_id: Option<AffiliationId>,
    /// The transport that was used.
    pub provider: Option<String>,
    /// What the transport calls the message.
    pub provider_message_id: Option<String>,
    /// When it was queued. Imported history may lack this and the next two.
    pub queued_at: Option<DateTime<Utc>>,
    /// When the transport took it.
    pub sent_at: Option<DateTime<Utc>>,
    /// When it failed.
    pub failed_at: Option<DateTime<Utc>>,
    /// A code that says why it failed.
    pub failure_reason: Option<String>,
    /// The instant by which the list is ordered.
    pub created_at: DateTime<Utc>,
}

const ATTEMPT: &str = "a.id, a.attempt_number, a.status, a.requested_by_affiliation_id, a.provider,
    a.provider_message_id, a.queued_at, a.sent_at, a.failed_at, a.failure_reason, a.created_at";

/// A row of the list: one delivery.
#[derive(Clone, PartialEq, Eq, FromQueryResult)]
#[non_exhaustive]
pub struct Listed {
    /// Why it was sent.
    pub purpose: Purpose,
    /// Where it was sent.
    pub recipient_email: String,
    /// Its subject. Imported history may have no message.
    pub subject: Option<String>,
    /// Its latest attempt.
    #[sea_orm(nested)]
    pub latest: Attempt,
}

/// One delivery in full.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// Why it was sent.
    pub purpose: Purpose,
    /// Where it was sent.
    pub recipient_email: String,
    /// What was sent. Imported history may have no message. Show its HTML only in a sandboxed frame.
    pub content: Option<Content>,
    /// The record that it was about, as stored.
    pub scope_context: Json,
    /// Every attempt, from the first.
    pub attempts: Vec<Attempt>,
}

impl fmt::Debug for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listed").field("latest", &self.latest).finish_non_exhaustive()
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delivery").field("attempts", &self.attempts).finish_non_exhaustive()
    }
}

/// The administrative deliveries whose context holds an administrator's affiliation, each by its
/// latest attempt, newest first.
///
/// The viewer must be acting as their own active `system_administrator` affiliation, in an active
/// tenant. Anyone else gets [`Error::Forbidden`].
#[instrument(skip_all, fields(%tenant))]
pub async fn deliveries(
    db: &dyn Db,
    tenant: TenantId,
    viewer: ActingAs,
    filter: Filter,
    page: Page<EmailAttemptId>,
) -> Result<Paged<Listed, EmailAttemptId>> {
    check_viewer(db, tenant, viewer).await?;
    let rows = match list_query(filter, page.limit()) {
        Some(query) => db::read(db, sql!(query, tenant, page.key())).await?.all()?,
        None => Vec::new(),
    };
    Ok(page.of(rows, |row: &Listed| row.latest.id))
}

/// The delivery to which `attempt` belongs, under the policy of [`deliveries`]. One that is not in
/// that list is not found.
#[instrument(skip_all, fields(%tenant, %attempt))]
pub async fn delivery(db: &dyn Db, tenant: TenantId, viewer: ActingAs, attempt: EmailAttemptId) -> Result<Delivery> {
    check_viewer(db, tenant, viewer).await?;
    let shared = sql!(
        "SELECT a.delivery_key, a.purpose, a.recipient_email, a.scope_context, m.subject, m.content_text, m.content_html
         FROM lastro.email_delivery_attempts a LEFT JOIN lastro.email_messages m ON m.id = a.email_message_id
         WHERE a.tenant_id = $1 AND a.id = $2 AND a.listed_status IS NOT NULL",
        tenant, attempt,
    );
    let (key, purpose, recipient_email, scope_context, subject, text, html): (uuid::Uuid, _, _, _, Option<_>, _, _) =
        db::read(db, shared).await?.value("delivery")?;
    let attempts = format!(
        "SELECT {ATTEMPT} FROM lastro.email_delivery_attempts a
         WHERE a.tenant_id = $1 AND a.delivery_key = $2 ORDER BY a.attempt_number"
    );
    Ok(Delivery {
        purpose,
        recipient_email,
        content: subject.map(|subject| Content { subject, text, html }),
        scope_context,
        attempts: db::read(db, sql!(attempts, tenant, key)).await?.all()?,
    })
}

async fn check_viewer(db: &dyn Db, tenant: TenantId, viewer: ActingAs) -> Result<()> {
    let statement = sql!(
        "SELECT FROM lastro.affiliations a JOIN lastro.tenants t ON t.id = a.tenant_id
         WHERE a.tenant_id = $1 AND a.membership_id = $2 AND a.id = $3 AND a.type = $4
           AND a.deactivated_at IS NULL AND t.status = 'active'",
        tenant,
        viewer.member,
        viewer.affiliation,
        SYSTEM_ADMINISTRATOR,
    );
    db::read(db, statement).await?.found("viewer").map_err(|_| Error::Forbidden(ADMINISTRATORS_ONLY))
}

/// A limit that removes nothing, and has PostgreSQL plan for the first rows rather than for all.
const LAZILY: &str = "ORDER BY a.created_at DESC, a.id DESC LIMIT (SELECT NULL::bigint)";

/// Each pair of a status and a purpose is one ordered range of the index, and PostgreSQL merges the
/// ranges as it reads them. So one index serves every filter. Attempts that have a later one are
/// dropped after the merge, since a range that holds only those would otherwise be read to its end.
///
/// The parameters are in subqueries so that a plan made for their values never looks cheaper than
/// the cached one: planning would cost more than the page.
fn list_query(filter: Filter, limit: i64) -> Option<String> {
    let statuses = AttemptStatus::iter().filter(|status| filter.status.is_none_or(|only| only == *status));
    let purposes = Purpose::iter()
        .filter(|purpose| *purpose != Purpose::Notification && filter.purpose.is_none_or(|only| only == *purpose));
    let range = |status: AttemptStatus, purpose: Purpose| {
        format!(
            "(SELECT {ATTEMPT}, a.purpose, a.recipient_email, a.email_message_id, a.delivery_key, a.tenant_id
              FROM lastro.email_delivery_attempts a
              WHERE a.listed_status = '{}' AND a.purpose = '{}' AND a.tenant_id = (SELECT $1)
                AND (a.created_at, a.id) < ((SELECT at FROM bound), (SELECT coalesce($2, 0)))
              {LAZILY})",
            status.to_value(),
            purpose.to_value(),
        )
    };
    let ranges: Vec<String> =
        statuses.flat_map(|status| purposes.clone().map(move |purpose| range(status, purpose))).collect();
    // Imported history is old but has new ids, so a page ends at an instant, which its id stands for.
    (!ranges.is_empty()).then(|| {
        format!(
            "WITH bound (at) AS (
                 SELECT CASE WHEN (SELECT $2) IS NULL THEN 'infinity'
                        ELSE (SELECT created_at FROM lastro.email_delivery_attempts
                              WHERE tenant_id = (SELECT $1) AND id = (SELECT $2)) END)
             SELECT {ATTEMPT}, a.purpose, a.recipient_email,
                    (SELECT m.subject FROM lastro.email_messages m WHERE m.id = a.email_message_id) AS subject
             FROM (SELECT * FROM ({}) a {LAZILY}) a
             WHERE a.status <> 'failed' OR {IS_LATEST}
             ORDER BY a.created_at DESC, a.id DESC LIMIT {limit}",
            ranges.join("\nUNION ALL ")
        )
    })
}
