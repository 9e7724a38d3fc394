//! Recording an event, once per key.

use chrono::{DateTime, Utc};
use lastro_entity::audit::events;
use serde_json::{Value as Json, json};
use tracing::instrument;
use uuid::Uuid;

use super::TaskExecutionId;
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::tenancy::UserId;
use crate::{Error, Result, TenantId, limits};

/// Something that happened.
#[derive(Clone)]
pub struct NewEvent<'a> {
    /// The same key is recorded once, however often it is given.
    pub key: Uuid,
    /// A code that says what happened.
    pub name: &'a str,
    /// The details.
    pub payload: Json,
    /// Who caused it.
    pub actor: Option<UserId>,
    /// What ties it to the rest of one request.
    pub correlation: Option<Uuid>,
    /// The run that caused it.
    pub caused_by: Option<TaskExecutionId>,
    /// When it happened, if not now.
    pub occurred_at: Option<DateTime<Utc>>,
}

impl<'a> NewEvent<'a> {
    /// An event that happens now, with an empty payload.
    pub fn new(key: Uuid, name: &'a str) -> Self {
        Self { key, name, payload: json!({}), actor: None, correlation: None, caused_by: None, occurred_at: None }
    }
}

/// Records an event in the caller's transaction.
///
/// A key that was recorded before returns that event, with its first actor, correlation and time.
/// With another name or payload it is refused as [`Error::Mismatch`].
#[instrument(skip_all, fields(%tenant))]
pub async fn record_event(db: &dyn Db, tenant: TenantId, new: NewEvent<'_>) -> Result<events::Model> {
    let name = limits::text("name", new.name)?;
    let payload = limits::json("payload", &new.payload)?;
    let occurred_at = new.occurred_at.map(|at| limits::instant("occurred_at", at)).transpose()?;
    let insert = format!(
        "INSERT INTO lastro.events AS r
             (tenant_id, event_key, name, payload, actor_user_id, correlation_id, caused_by_execution_id, occurred_at)
         VALUES ($1, $2, $3, $4::jsonb, $5, $6, $7, coalesce($8, {NOW}))
         ON CONFLICT (tenant_id, event_key) DO NOTHING RETURNING r.*"
    );
    let insert = sql!(events::Entity =>
        insert, tenant, new.key, name, &payload, new.actor, new.correlation, new.caused_by, occurred_at
    );
    if let Some(event) = db::write(db, insert).await?.optional()? {
        return Ok(event);
    }

    // Only a later statement sees a row that the insert waited for.
    let find = sql!(events::Entity =>
        "SELECT r.*, payload = $3::jsonb AS same_payload FROM lastro.events r WHERE tenant_id = $1 AND event_key = $2",
        tenant, new.key, payload,
    );
    let rows = db::read(db, find).await?;
    let same_payload = rows.0.first().map(|row| row.try_get::<bool>("", "same_payload")).transpose()?;
    match rows.one::<events::Model>("event")? {
        first if first.name != name => Err(Error::Mismatch { field: "name" }),
        _ if same_payload != Some(true) => Err(Error::Mismatch { field: "payload" }),
        first => Ok(first),
    }
}
