//! Asking for mail to be sent.

use std::collections::HashMap;
use std::fmt;

use sea_orm::{ActiveEnum, Statement};
use tracing::instrument;
use uuid::Uuid;

use super::requester::as_denial;
use super::{AttemptStatus, Content, EmailAttemptId, NotificationId, Purpose, Requester, ScopeContext};
use crate::db::{self, Db, sql};
use crate::{Error, Result, TenantId, limits};

/// The most deliveries in one call of [`request_many`] or [`import`](super::import).
pub const MAX_BATCH: usize = 10_000;
/// The most bytes of content and context in one such call.
pub const MAX_BATCH_BYTES: usize = 64 << 20;

/// A mail's purpose, with what that purpose needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum About {
    /// Everyday mail. If it carries a notification, it must go to the [notified
    /// address](super::Notified::address).
    Notification(Option<NotificationId>),
    /// This account was created.
    AccountCreated(ScopeContext),
    /// This affiliation was created.
    NewAffiliation(ScopeContext),
    /// This account's address changed.
    AccountEmailChanged(ScopeContext),
    /// An administrator changed or removed this account or affiliation.
    AdministrativeChange(ScopeContext),
}

impl About {
    fn columns(&self) -> (Purpose, Option<NotificationId>, Option<&ScopeContext>) {
        match self {
            Self::Notification(notification) => (Purpose::Notification, *notification, None),
            Self::AccountCreated(context) => (Purpose::AccountCreated, None, Some(context)),
            Self::NewAffiliation(context) => (Purpose::NewAffiliation, None, Some(context)),
            Self::AccountEmailChanged(context) => (Purpose::AccountEmailChanged, None, Some(context)),
            Self::AdministrativeChange(context) => (Purpose::AdministrativeChange, None, Some(context)),
        }
    }
}

/// One mail to one address.
#[derive(Clone, PartialEq, Eq)]
pub struct Request {
    /// Names the delivery within its tenant. Make it when the cause arises, and use it again
    /// whenever that cause is handled again: a repeat sends nothing.
    pub key: Uuid,
    /// Why it is sent.
    pub about: About,
    /// The address, with no display name. It is trimmed.
    pub recipient: String,
    /// What is sent.
    pub content: Content,
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("purpose", &self.about.columns().0).finish_non_exhaustive()
    }
}

/// The attempt that answers a request or a retry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Requested {
    /// Its id.
    pub attempt: EmailAttemptId,
    /// Where it stands.
    pub status: AttemptStatus,
    /// Whether this call queued it.
    pub is_new: bool,
}

/// Stores a message and queues its first attempt. In a transaction, nothing is sent unless that
/// commits.
///
/// A request that repeats a key gets that delivery's first attempt, whatever its state. If anything
/// but the requester differs, it is refused with [`Error::Mismatch`].
#[instrument(skip_all, fields(%tenant))]
pub async fn request(db: &dyn Db, tenant: TenantId, requester: Requester, request: &Request) -> Result<Requested> {
    let answers = queue(db, tenant, requester, std::slice::from_ref(request)).await?;
    Ok(answers[0])
}

/// Makes many [`request`]s in one statement, and answers in their order. If one is refused, all are.
#[instrument(skip_all, fields(%tenant, count = requests.len()))]
pub async fn request_many(
    db: &dyn Db,
    tenant: TenantId,
    requester: Requester,
    requests: &[Request],
) -> Result<Vec<Requested>> {
    queue(db, tenant, requester, requests).await
}

async fn queue(db: &dyn Db, tenant: TenantId, requester: Requester, requests: &[Request]) -> Result<Vec<Requested>> {
    let statement = statement(tenant, requester, requests)?;
    let rows = db::write(db, statement).await.map_err(as_mismatch).map_err(as_denial)?;
    let mut answers = HashMap::with_capacity(requests.len());
    // New attempts come first, and come again if some other key was a repeat.
    for (key, attempt, status, is_new) in rows.values::<(Uuid, _, _, _)>()? {
        answers.entry(key).or_insert(Requested { attempt, status, is_new });
    }
    let answer = |request: &Request| {
        let answer = answers.get_mut(&request.key).ok_or(Error::NotFound("attempt"))?;
        // A key that is twice in one call is a repeat the second time.
        let is_new = std::mem::take(&mut answer.is_new);
        Ok(Requested { is_new, ..*answer })
    };
    requests.iter().map(answer).collect()
}

fn statement(tenant: TenantId, requester: Requester, requests: &[Request]) -> Result<Statement> {
    limits::size("requests", requests.len(), MAX_BATCH, "items")?;
    let mut sorted: Vec<(i32, &Request)> = (0..).zip(requests).collect();
    sorted.sort_by_key(|(_, request)| request.key);

    let mut columns: [Vec<String>; 7] = Default::default();
    let mut bytes = 0;
    for (_, request) in &sorted {
        let (purpose, notification, context) = request.about.columns();
        let [subject, text, html] = request.content.checked()?;
        let row = [
            purpose.to_value(),
            limits::text("recipient_email", &request.recipient)?.to_owned(),
            subject.to_owned(),
            text.to_owned(),
            html.to_owned(),
            notification.map(|id| id.to_string()).unwrap_or_default(),
            context.map(ScopeContext::to_json).transpose()?.unwrap_or_default(),
        ];
        bytes += row.iter().map(String::len).sum::<usize>();
        limits::size("requests", bytes, MAX_BATCH_BYTES, "bytes")?;
        columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }

    let (places, keys): (Vec<i32>, Vec<Uuid>) = sorted.iter().map(|(place, request)| (*place, request.key)).unzip();
    let [purposes, recipients, subjects, texts, htmls, notifications, contexts] = columns;
    let (member, affiliation) = requester.ids();
    // SeaORM binds no NULL inside an array, so '' stands for it.
    Ok(sql!(
        "SELECT delivery, attempt, state, is_new FROM lastro.request_emails(
             $1, $2, $3, $4, $5, $6, $7, $8, array_replace($9, '', NULL), array_replace($10, '', NULL),
             array_replace($11, '', NULL)::bigint[], array_replace($12, '', NULL)::jsonb[])",
        tenant,
        member,
        affiliation,
        keys,
        places,
        purposes,
        recipients,
        subjects,
        texts,
        htmls,
        notifications,
        contexts,
    ))
}

/// `lastro.request_emails` gives the field that differs as its refusal's column.
fn as_mismatch(error: Error) -> Error {
    const COMPARED: [&str; 7] =
        ["purpose", "recipient_email", "subject", "content_text", "content_html", "notification_id", "scope_context"];
    let repeat = error.violation().filter(|violation| violation.name() == "repeated_delivery_key");
    let field = repeat.and_then(|violation| COMPARED.into_iter().find(|field| violation.columns() == [*field]));
    field.map_or(error, |field| Error::Mismatch { field })
}
