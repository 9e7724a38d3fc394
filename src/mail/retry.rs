//! A delivery's attempts, and asking for the next.

use lastro_entity::mail::email_delivery_attempts;
use tracing::instrument;
use uuid::Uuid;

use super::requester::as_denial;
use super::{AttemptStatus, EmailAttemptId, Requested, Requester};
use crate::db::{self, Db, sql};
use crate::{Result, TenantId};

const RETRY: &str = "
    WITH latest AS (
        SELECT l.* FROM lastro.check_requester($1, $3, $4), lastro.email_delivery_attempts a, LATERAL (
            SELECT * FROM lastro.email_delivery_attempts l
            WHERE l.delivery_key = a.delivery_key AND l.tenant_id = a.tenant_id
            ORDER BY l.attempt_number DESC LIMIT 1) l
        WHERE a.tenant_id = $1 AND a.id = $2),
    next AS (
        INSERT INTO lastro.email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose,
            recipient_email, scope_context, attempt_number, requested_by_affiliation_id)
        SELECT tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context, attempt_number + 1, $4
        FROM latest WHERE status = 'failed'
        ON CONFLICT DO NOTHING RETURNING id, status)
    SELECT coalesce(n.id, l.id), coalesce(n.status, l.status), n.id IS NOT NULL
    FROM latest l LEFT JOIN next n ON true";

/// Queues the next attempt of the delivery to which `attempt` belongs, with the same message,
/// recipient and context. It is recorded as `requester`'s.
///
/// If the latest attempt is queued or sent, that one is returned. A fourth attempt is refused with
/// [`AT_MOST_THREE`](email_delivery_attempts::AT_MOST_THREE), and one of imported history that has
/// no message with [`STARTS_QUEUED`](email_delivery_attempts::STARTS_QUEUED). After
/// `outcome_unknown`, the recipient may get the mail twice.
#[instrument(skip_all, fields(%tenant, %attempt))]
pub async fn retry(db: &dyn Db, tenant: TenantId, requester: Requester, attempt: EmailAttemptId) -> Result<Requested> {
    let (member, affiliation) = requester.ids();
    loop {
        let rows = db::write(db, sql!(RETRY, tenant, attempt, member, affiliation)).await.map_err(as_denial)?;
        let (attempt, status, is_new) = rows.value("attempt")?;
        // Otherwise someone else queued it at the same moment, and the next round sees theirs.
        if status != AttemptStatus::Failed {
            return Ok(Requested { attempt, status, is_new });
        }
    }
}

/// The attempts of the delivery with this key, in order. There are none if it was never requested.
#[instrument(skip_all, fields(%tenant))]
pub async fn attempts(db: &dyn Db, tenant: TenantId, key: Uuid) -> Result<Vec<email_delivery_attempts::Model>> {
    let list = "SELECT r.* FROM lastro.email_delivery_attempts r
         WHERE tenant_id = $1 AND delivery_key = $2 ORDER BY attempt_number";
    db::read(db, sql!(email_delivery_attempts::Entity => list, tenant, key)).await?.all()
}

/// The condition that the attempt `a` is the last of its delivery.
pub(super) const IS_LATEST: &str = "(
    SELECT n.id FROM lastro.email_delivery_attempts n
    WHERE n.delivery_key = a.delivery_key AND n.attempt_number = a.attempt_number + 1 AND n.tenant_id = a.tenant_id
) IS NULL";
