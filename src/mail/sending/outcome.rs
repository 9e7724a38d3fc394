//! Handing one claimed attempt to a connection, and recording what came of it.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::{Instant, sleep, timeout_at};

use super::Mailer;
use super::backoff::Backoff;
use super::outbox::Claim;
use crate::Result;
use crate::mail::{Connection, EmailAttemptId, Failure, Outgoing, Receipt, Unreachable};

pub(super) struct Outcome {
    pub attempt: EmailAttemptId,
    pub claim: Claim,
    pub result: Result<Receipt, Failure>,
}

/// Uses at most half of the claim's `length`, which leaves the rest for recording the outcome.
pub(super) async fn hand_over(
    mut connection: Box<dyn Connection>,
    mail: Outgoing,
    claim: Claim,
    length: Duration,
) -> Outcome {
    let deadline = claim.since + length / 2;
    let result = if Instant::now() >= deadline {
        Err(Failure::Unreachable(Unreachable::because("half of the claim had passed before the send could start")))
    } else {
        let send = AssertUnwindSafe(async { connection.send(&mail).await }).catch_unwind();
        match timeout_at(deadline, send).await {
            Ok(Ok(result)) => result,
            Ok(Err(_)) | Err(_) => Err(Failure::Unknown),
        }
    };
    if let Err(failure) = &result {
        tracing::warn!(tenant = %mail.tenant, attempt = %mail.attempt, ?failure, "a message was not sent");
    }
    Outcome { attempt: mail.attempt, claim, result }
}

impl Mailer {
    /// Records outcomes, riding out an outage of the database for as long as any claim lasts.
    pub(super) async fn settle(&self, outcomes: &[Outcome]) -> Result<()> {
        let mut backoff = Backoff::outage();
        loop {
            match self.record(outcomes).await {
                Err(error) if outcomes.iter().any(|outcome| outcome.claim.since.elapsed() < self.claim) => {
                    tracing::warn!(%error, "outcomes could not be recorded yet");
                    sleep(backoff.pause()).await;
                }
                recorded => return recorded,
            }
        }
    }
}
