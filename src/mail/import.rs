//! Bringing in a former system's history.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use lastro_entity::mail::email_delivery_attempts::{AT_MOST_THREE, MAX_ATTEMPTS};
use serde_json::{Value as Json, json};
use tracing::instrument;
use uuid::Uuid;

use super::{
    AffiliationId, AttemptStatus, Content, MAX_BATCH, MAX_BATCH_BYTES, NotificationId, Purpose, Reason, ScopeContext,
};
use crate::db::{self, Db, sql};
use crate::{Error, Result, TenantId, limits};

/// A delivery as a former system recorded it.
#[derive(Clone)]
pub struct OldDelivery {
    /// Its key.
    pub key: Uuid,
    /// Why it was sent.
    pub purpose: Purpose,
    /// Where it was sent.
    pub recipient: String,
    /// What was sent. Only `account_created` and `new_affiliation` may lack it.
    pub content: Option<Content>,
    /// The notification that it carried, which needs the content.
    pub notification: Option<NotificationId>,
    /// The record that it was about. Without it the administrative query leaves it out.
    pub context: Option<ScopeContext>,
    /// One to three attempts, from the first. All but the last did not succeed.
    pub attempts: Vec<OldAttempt>,
}

/// One attempt of an [`OldDelivery`].
#[derive(Clone, Debug, Default)]
pub struct OldAttempt {
    /// How it ended.
    pub outcome: OldOutcome,
    /// Who asked for it. The affiliation need not be active any more.
    pub requested_by: Option<AffiliationId>,
    /// When it was queued.
    pub queued_at: Option<DateTime<Utc>>,
    /// The transport that was used.
    pub provider: Option<String>,
    /// What the transport called the message.
    pub provider_message_id: Option<String>,
}

/// How an [`OldAttempt`] ended.
#[derive(Clone, Debug, Default)]
pub enum OldOutcome {
    /// It had not. It arrives as failed with `outcome_unknown`, and is not sent.
    #[default]
    Queued,
    /// The transport took it.
    Sent {
        /// When.
        at: Option<DateTime<Utc>>,
    },
    /// It failed.
    Failed {
        /// When.
        at: Option<DateTime<Utc>>,
        /// A code that says why. None is stored as `unrecorded`.
        reason: Option<String>,
    },
}

/// What an [`import`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Imported {
    /// The deliveries that it brought in.
    pub imported: usize,
    /// Those that it left out, because the tenant has their key already.
    pub skipped: usize,
}

/// The setting is what tells the trigger that this is history, and it counts only for the owner.
const IMPORT: &str = "
    WITH old AS (
        SELECT d.* FROM set_config('lastro.importing', 'on', true), jsonb_to_recordset($2::jsonb) AS d (
            key uuid, purpose text, recipient text, subject text, text text, html text,
            notification bigint, context jsonb, attempts jsonb)
        WHERE (SELECT a.id FROM lastro.email_delivery_attempts a
               WHERE a.delivery_key = d.key AND a.attempt_number = 1 AND a.tenant_id = $1) IS NULL),
    messages AS (
        INSERT INTO lastro.email_messages
            (tenant_id, delivery_key, purpose, notification_id, subject, content_text, content_html, created_at)
        SELECT $1, key, purpose, notification, subject, nullif(text, ''), nullif(html, ''),
               coalesce((attempts -> 0 ->> 'created_at')::timestamptz, now())
        FROM old WHERE subject IS NOT NULL
        RETURNING id, delivery_key),
    ids AS MATERIALIZED (SELECT jsonb_object_agg(delivery_key, id) AS by_key FROM messages),
    attempts AS (
        INSERT INTO lastro.email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose,
            recipient_email, scope_context, attempt_number, status, requested_by_affiliation_id, provider,
            provider_message_id, queued_at, sent_at, failed_at, failure_reason, created_at)
        SELECT $1, ((SELECT by_key FROM ids) ->> d.key::text)::bigint, d.key, d.purpose,
               d.recipient, d.context, a.number, a.status, a.requested_by, a.provider,
               a.provider_message_id, a.queued_at, a.sent_at, a.failed_at, a.reason, coalesce(a.created_at, now())
        FROM old d, jsonb_to_recordset(d.attempts) AS a (
            number integer, status text, requested_by bigint, provider text, provider_message_id text,
            queued_at timestamptz, sent_at timestamptz, failed_at timestamptz, reason text, created_at timestamptz))
    SELECT count(*) FROM old";

/// Brings in history, and queues nothing. `db` must log in as the owner; for anyone else it is
/// refused with [`STARTS_QUEUED`](lastro_entity::mail::email_delivery_attempts::STARTS_QUEUED).
///
/// The rules for new attempts are skipped: a requester may be inactive, a recipient may differ from
/// today's address, and times may be missing. Keys that the tenant already has are left alone, so an
/// import that was interrupted can be run again. If one delivery is refused, all of the call's are.
#[instrument(skip_all, fields(%tenant, count = deliveries.len()))]
pub async fn import(db: &dyn Db, tenant: TenantId, deliveries: &[OldDelivery]) -> Result<Imported> {
    limits::size("deliveries", deliveries.len(), MAX_BATCH, "items")?;
    let mut keys = HashSet::new();
    let mut rows = Vec::new();
    let mut bytes = 0;
    for delivery in deliveries {
        if !keys.insert(delivery.key) {
            return Err(Error::invalid("key", "is used by two deliveries: list all its attempts in one"));
        }
        let row = delivery.to_json()?.to_string();
        bytes += row.len();
        limits::size("deliveries", bytes, MAX_BATCH_BYTES, "bytes")?;
        rows.push(row);
    }
    let statement = sql!(IMPORT, tenant, format!("[{}]", rows.join(",")));
    let imported = db::write(db, statement).await?.value::<i64>("count")? as usize;
    Ok(Imported { imported, skipped: deliveries.len() - imported })
}

impl OldDelivery {
    fn to_json(&self) -> Result<Json> {
        if !(1..=MAX_ATTEMPTS as usize).contains(&self.attempts.len()) {
            return Err(Error::violating(AT_MOST_THREE));
        }
        if self.notification.is_some() && self.content.is_none() {
            return Err(Error::invalid("notification", "is kept with the message, so it needs the content"));
        }
        self.context.as_ref().map(ScopeContext::to_json).transpose()?;
        let content = self.content.as_ref().map(Content::checked).transpose()?;
        let [subject, text, html] = content.map(|parts| parts.map(Some)).unwrap_or_default();
        let attempts = (1..).zip(&self.attempts).map(|(number, attempt)| attempt.to_json(number));
        Ok(json!({
            "key": self.key,
            "purpose": self.purpose,
            "recipient": limits::text("recipient_email", &self.recipient)?,
            "subject": subject,
            "text": text,
            "html": html,
            "notification": self.notification,
            "context": self.context,
            "attempts": attempts.collect::<Result<Vec<_>>>()?,
        }))
    }
}

impl OldAttempt {
    fn to_json(&self, number: i32) -> Result<Json> {
        let instant = |field, at: Option<DateTime<Utc>>| at.map(|at| limits::instant(field, at)).transpose();
        let text = |field, text: &Option<String>| {
            text.as_deref().map(|text| limits::text(field, text).map(str::to_owned)).transpose()
        };
        let (status, sent_at, failed_at, reason) = match &self.outcome {
            OldOutcome::Queued => (AttemptStatus::Failed, None, None, Some(Reason::OUTCOME_UNKNOWN.to_string())),
            OldOutcome::Sent { at } => (AttemptStatus::Sent, *at, None, None),
            OldOutcome::Failed { at, reason } => {
                let reason = limits::typed_code("failure_reason", reason.as_deref().unwrap_or("unrecorded"))?;
                (AttemptStatus::Failed, None, *at, Some(reason))
            }
        };
        Ok(json!({
            "number": number,
            "status": status,
            "requested_by": self.requested_by,
            "provider": text("provider", &self.provider)?,
            "provider_message_id": text("provider_message_id", &self.provider_message_id)?,
            "queued_at": instant("queued_at", self.queued_at)?,
            "sent_at": instant("sent_at", sent_at)?,
            "failed_at": instant("failed_at", failed_at)?,
            "reason": reason,
            "created_at": self.queued_at.or(sent_at).or(failed_at),
        }))
    }
}
