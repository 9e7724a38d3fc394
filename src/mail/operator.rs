//! What whoever runs the service needs, across tenants.

use chrono::{DateTime, Utc};
use sea_orm::FromQueryResult;
use serde::Serialize;
use tracing::instrument;

use super::retry::IS_LATEST;
use super::{EmailAttemptId, Purpose, Reason};
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::{Page, Paged, Result, TenantId};

/// A delivery whose latest attempt failed. It holds no address and no content.
#[derive(Clone, Debug, PartialEq, Eq, FromQueryResult, Serialize)]
#[non_exhaustive]
pub struct FailedDelivery {
    /// The attempt, to pass to [`retry`](super::retry).
    pub attempt: EmailAttemptId,
    /// Whose mail it is.
    pub tenant: TenantId,
    /// Why it was sent.
    pub purpose: Purpose,
    /// Which attempt it was. After the third there is no retry.
    pub attempt_number: i32,
    /// A code that says why it failed.
    pub failure_reason: String,
    /// When it failed. Imported history may not say.
    pub failed_at: Option<DateTime<Utc>>,
}

/// The deliveries whose latest attempt failed, of one tenant or of all, last queued first.
#[instrument(skip_all)]
pub async fn failed_deliveries(
    db: &dyn Db,
    tenant: Option<TenantId>,
    page: Page<EmailAttemptId>,
) -> Result<Paged<FailedDelivery, EmailAttemptId>> {
    let whose = tenant.map_or("true", |_| "a.tenant_id = $1");
    let list = format!(
        "SELECT a.id AS attempt, a.tenant_id AS tenant, a.purpose, a.attempt_number, a.failure_reason, a.failed_at
         FROM lastro.email_delivery_attempts a
         WHERE a.failure_reason IS NOT NULL AND a.id < $2 AND {whose} AND {IS_LATEST}
         ORDER BY a.id DESC"
    );
    let rows = db::read(db, page.bound(sql!(list, tenant, page.key().map_or(i64::MAX, i64::from)))).await?;
    Ok(page.of(rows.all()?, |row: &FailedDelivery| row.attempt))
}

/// Fails every queued attempt, of one tenant or of all, as `outcome_unknown`, and says how many.
///
/// Do this after restoring a backup, before any worker starts: what the backup holds as queued may
/// have been sent since.
#[instrument(skip_all)]
pub async fn abandon_queued(db: &dyn Db, tenant: Option<TenantId>) -> Result<u64> {
    let abandon = format!(
        "WITH abandoned AS (
             UPDATE lastro.email_delivery_attempts SET status = 'failed', failed_at = {NOW}, failure_reason = $2
             WHERE id = ANY (ARRAY(SELECT attempt_id FROM lastro.email_outbox WHERE coalesce(tenant_id = (SELECT $1), true)))
               AND status = 'queued' AND coalesce(tenant_id = (SELECT $1), true)
             RETURNING id)
         SELECT count(*) FROM abandoned"
    );
    let statement = sql!(abandon, tenant, Reason::OUTCOME_UNKNOWN.as_str());
    Ok(db::write(db, statement).await?.value::<i64>("count")?.unsigned_abs())
}
