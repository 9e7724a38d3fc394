//! The statements of sending. Each commits by itself and leaves nothing in its session.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sea_orm::{DbErr, Statement};
use tokio::time::{Instant, timeout};
use uuid::Uuid;

use super::Mailer;
use super::outcome::Outcome;
use crate::db::{self, Rows, sql};
use crate::mail::{EmailAttemptId, Failure, Outgoing, Reason};
use crate::{Result, TenantId};

/// A connection that died without a word would otherwise hold up the worker for good.
const PATIENCE: Duration = Duration::from_secs(30);

/// The right to hand some attempts over.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    token: Uuid,
    /// Taken before the statement is sent, so the claim lasts at least as long as is counted here.
    pub since: Instant,
}

impl Claim {
    pub fn new() -> Self {
        Self { token: Uuid::new_v4(), since: Instant::now() }
    }
}

/// A place in the outbox, which is ordered by tenant and then by due time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub tenant: TenantId,
    pub due: Option<DateTime<Utc>>,
}

impl Place {
    pub const START: Self = Self { tenant: TenantId(i64::MIN), due: None };
}

pub(super) enum Wanted {
    Due { from: Place, count: usize },
    Only(TenantId, EmailAttemptId),
}

#[derive(Default)]
pub(super) struct Claimed {
    pub mail: Vec<Outgoing>,
    /// The first attempt that is due and was left.
    pub next: Option<Place>,
}

impl Mailer {
    pub(super) async fn any_due(&self) -> Result<bool> {
        let look = sql!("SELECT FROM lastro.due_emails(1, $1, NULL)", Place::START.tenant);
        Ok(!self.run(look).await?.0.is_empty())
    }

    pub(super) async fn take(&self, claim: Claim, wanted: Wanted) -> Result<Claimed> {
        let (from, count, only) = match wanted {
            Wanted::Due { from, count } => (from, count as i32, None),
            Wanted::Only(tenant, attempt) => (Place { tenant, due: None }, 1, Some(attempt)),
        };
        let statement =
            sql!(
            "SELECT tenant, attempt, delivery, recipient, subject, content_text, content_html, next_tenant, next_due
             FROM lastro.claim_emails($1, make_interval(secs => $2), $3, $4, $5, $6)",
            claim.token, self.claim.as_secs_f64(), count, from.tenant, from.due, only,
        );
        let mut claimed = Claimed::default();
        for row in self.run(statement).await?.values::<(_, _, _, _, _, _, _, Option<_>, _)>()? {
            let (tenant, attempt, delivery_key, recipient, subject, text, html, next_tenant, due) = row;
            claimed.mail.push(Outgoing { tenant, attempt, delivery_key, recipient, subject, text, html });
            claimed.next = next_tenant.map(|tenant| Place { tenant, due });
        }
        Ok(claimed)
    }

    /// Writes down outcomes. It is safe to repeat, when the answer to it was lost.
    pub(super) async fn record(&self, outcomes: &[Outcome]) -> Result<()> {
        let (mut attempts, mut reasons, mut message_ids) = (Vec::new(), Vec::new(), Vec::new());
        let (mut temporary, mut unsent, mut tokens) = (Vec::new(), Vec::new(), Vec::new());
        for outcome in outcomes {
            let attempt = outcome.attempt.0;
            let (reason, message_id) = match &outcome.result {
                Ok(receipt) => (String::new(), receipt.message_id.as_deref()),
                Err(Failure::Permanent(reason)) => (reason.to_string(), None),
                Err(Failure::Temporary(reason)) => {
                    temporary.push(attempt);
                    (reason.to_string(), None)
                }
                Err(Failure::Unknown) => (Reason::OUTCOME_UNKNOWN.to_string(), None),
                Err(Failure::Unreachable(_)) => {
                    unsent.push(attempt);
                    tokens.push(outcome.claim.token);
                    continue;
                }
            };
            attempts.push(attempt);
            reasons.push(reason);
            message_ids.push(storable(message_id.unwrap_or_default()));
        }

        if !attempts.is_empty() {
            let count = attempts.len() as i32;
            let [second, third] = self.retry_delays.map(|delay| delay.as_secs_f64());
            let statement = sql!(
                "SELECT lastro.finish_emails($1, array_replace($2, '', NULL), array_replace($3, '', NULL), $4, $5,
                     ARRAY[make_interval(secs => $6), make_interval(secs => $7)])",
                attempts,
                reasons,
                message_ids,
                storable(self.transport.provider()),
                temporary,
                second,
                third,
            );
            let late = count - self.run(statement).await?.value::<i32>("count")?;
            if late > 0 {
                tracing::warn!(late, "some attempts had already ended when their outcome was recorded");
            }
        }
        if !unsent.is_empty() {
            let release =
                format!("{RELEASE} attempt_id = ANY ($1) AND (attempt_id, claim) IN (SELECT unnest($1), unnest($2))");
            self.run(sql!(release, unsent, tokens)).await?;
        }
        Ok(())
    }

    /// Undoes a claim whose answer never arrived: it may have committed, but nothing was sent on it.
    pub(super) async fn give_back(&self, claim: Claim) -> Result<()> {
        self.run(sql!(format!("{RELEASE} claim = $1"), claim.token)).await.map(drop)
    }

    pub(super) async fn expire_claims(&self) -> Result<()> {
        let expired: i32 = self.run(sql!("SELECT lastro.expire_email_claims()")).await?.value("count")?;
        if expired > 0 {
            tracing::warn!(expired, "claims expired, and their attempts failed as outcome_unknown");
        }
        Ok(())
    }

    async fn run(&self, statement: Statement) -> Result<Rows> {
        let unanswered = |_| DbErr::Custom("the database did not answer in time".into());
        timeout(PATIENCE, db::write(&self.db, statement)).await.map_err(unanswered)?
    }
}

/// Always with the token, since a repeat could otherwise free what another worker now holds.
const RELEASE: &str = "UPDATE lastro.email_outbox SET claim = NULL, due_at = statement_timestamp() WHERE";

/// Nothing that a provider says may keep an outcome from being recorded.
fn storable(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).take(255).collect()
}
