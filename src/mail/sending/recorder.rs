//! A worker's bookkeeping, which runs beside its sending.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, sleep, timeout_at};

use super::Mailer;
use super::outcome::Outcome;
use crate::mail::Failure;

/// How long an outcome waits for others to share its commit.
const LINGER: Duration = Duration::from_millis(20);

/// The attempts that a worker ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Those that the transport took.
    pub sent: u64,
    /// Those that failed.
    pub failed: u64,
    /// Those whose outcome the database did not take in time. They fail as `outcome_unknown`.
    pub unrecorded: u64,
}

impl Mailer {
    /// Records outcomes in batches until the channel closes, and frees their `room` for new claims.
    pub(super) async fn record_all(&self, mut outcomes: mpsc::UnboundedReceiver<Outcome>, room: &Semaphore) -> Tally {
        let mut tally = Tally::default();
        let mut batch = Vec::new();
        while outcomes.recv_many(&mut batch, self.batch()).await > 0 {
            let until = Instant::now() + LINGER;
            while let missing @ 1.. = self.batch() - batch.len() {
                if !matches!(timeout_at(until, outcomes.recv_many(&mut batch, missing)).await, Ok(1..)) {
                    break;
                }
            }
            let settled = self.settle(&batch).await;
            if let Err(error) = &settled {
                tracing::error!(%error, count = batch.len(), "outcomes were lost, and will be recorded as outcome_unknown");
            }
            room.add_permits(batch.len());
            for outcome in batch.drain(..) {
                match (&settled, outcome.result) {
                    (Err(_), _) => tally.unrecorded += 1,
                    (_, Ok(_)) => tally.sent += 1,
                    (_, Err(Failure::Unreachable(_))) => {}
                    (_, Err(_)) => tally.failed += 1,
                }
            }
        }
        tally
    }

    /// Ends the claims of senders that died. It needs no transport, so it goes on in an outage.
    pub(super) async fn watch_claims(&self) -> Infallible {
        loop {
            if let Err(error) = self.expire_claims().await {
                tracing::warn!(%error, "expired claims could not be looked for");
            }
            sleep((self.claim / 4).min(Duration::from_secs(10))).await;
        }
    }
}
