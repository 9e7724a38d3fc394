//! Sending one attempt, for applications that have a job queue of their own.

use chrono::{DateTime, Utc};
use tracing::instrument;

use super::Mailer;
use super::outbox::{Claim, Wanted};
use super::outcome::hand_over;
use crate::db::{self, sql};
use crate::mail::{AttemptStatus, EmailAttemptId, Failure, Unreachable};
use crate::{Result, TenantId};

/// Where an attempt stands after [`Mailer::send`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "an attempt that is still queued, or a next one, needs another call or a worker"]
pub enum Sending {
    /// The transport took it, in this call or before.
    Sent,
    /// It failed, in this call or before.
    Failed {
        /// The code in `failure_reason`.
        reason: String,
        /// The attempt that is queued to follow it.
        next: Option<NextAttempt>,
    },
    /// Another sender has claimed it. Call again later: if that one died, the call that finds its
    /// claim expired fails the attempt.
    Claimed,
    /// It is still queued, because its tenant is suspended.
    Suspended,
    /// It is still queued, because the transport could not be reached.
    Unreachable(Unreachable),
}

/// An attempt that follows a failed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NextAttempt {
    /// Its id.
    pub attempt: EmailAttemptId,
    /// When to send it.
    pub due_at: DateTime<Utc>,
}

const STANDING: &str = "
    SELECT a.status, a.failure_reason, t.status = 'active', o.attempt_id, o.due_at
    FROM lastro.email_delivery_attempts a
    JOIN lastro.tenants t ON t.id = a.tenant_id
    LEFT JOIN lastro.email_outbox o ON o.tenant_id = a.tenant_id AND o.attempt_id = (
        SELECT n.id FROM lastro.email_delivery_attempts n
        WHERE n.delivery_key = a.delivery_key AND n.attempt_number = a.attempt_number + 1 AND n.tenant_id = a.tenant_id)
    WHERE a.tenant_id = $1 AND a.id = $2";

impl Mailer {
    /// Sends one attempt now, due or not, unless it has ended or someone else is sending it. Its
    /// requester stays as it was recorded.
    ///
    /// Calling it again, or beside workers, never sends twice. If this future is dropped after it
    /// has claimed, the attempt fails as `outcome_unknown` when the claim expires.
    #[instrument(skip_all, fields(%tenant, %attempt))]
    pub async fn send(&self, tenant: TenantId, attempt: EmailAttemptId) -> Result<Sending> {
        let unreachable = self.claim_and_send(tenant, attempt).await?;
        let standing = db::read(&self.db, sql!(STANDING, tenant, attempt)).await?;
        let (status, reason, active, next, due_at): (_, Option<String>, bool, Option<_>, Option<_>) =
            standing.value("attempt")?;
        Ok(match status {
            AttemptStatus::Sent => Sending::Sent,
            AttemptStatus::Failed => Sending::Failed {
                reason: reason.unwrap_or_default(),
                next: next.zip(due_at).map(|(attempt, due_at)| NextAttempt { attempt, due_at }),
            },
            AttemptStatus::Queued if !active => Sending::Suspended,
            AttemptStatus::Queued => unreachable.map_or(Sending::Claimed, Sending::Unreachable),
        })
    }

    async fn claim_and_send(&self, tenant: TenantId, attempt: EmailAttemptId) -> Result<Option<Unreachable>> {
        let connection = match self.transport.connect().await {
            Ok(connection) => connection,
            Err(unreachable) => return Ok(Some(unreachable)),
        };
        let claim = Claim::new();
        let claimed = self.take(claim, Wanted::Only(tenant, attempt)).await;
        if claimed.is_err() {
            // If this fails too, the claim expires, which is safe.
            self.give_back(claim).await.ok();
        }
        let Some(mail) = claimed?.mail.pop() else {
            // With no worker, nothing else would end the claim of a sender that died.
            return self.expire_claims().await.map(|()| None);
        };
        let outcome = hand_over(connection, mail, claim, self.claim).await;
        self.settle(std::slice::from_ref(&outcome)).await?;
        Ok(match outcome.result {
            Err(Failure::Unreachable(unreachable)) => Some(unreachable),
            _ => None,
        })
    }
}
