//! Sending: connect, claim, commit the claim, hand over, record.
//!
//! The claim is committed before the transport hears of the message, and is never taken over. That
//! is why a message is handed over at most once, whatever crashes.

mod backoff;
mod by_id;
mod lines;
mod listener;
mod outbox;
mod outcome;
mod recorder;
mod worker;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::DatabaseConnection;

pub use by_id::{NextAttempt, Sending};
pub use recorder::Tally;

use super::Transport;

/// Sends queued mail through a transport: one attempt by its id, or all of it as a worker.
///
/// It commits on its own, so it takes a pool, of which a worker uses up to three connections.
#[derive(Clone)]
pub struct Mailer {
    db: DatabaseConnection,
    transport: Arc<dyn Transport>,
    claim: Duration,
    retry_delays: [Duration; 2],
    in_flight: usize,
    poll: Duration,
    listen: bool,
}

const SHORTEST: Duration = Duration::from_millis(10);
const LONGEST: Duration = Duration::from_secs(7 * 24 * 3600);

impl Mailer {
    /// A mailer with the defaults that each setting states.
    pub fn new(db: DatabaseConnection, transport: impl Transport + 'static) -> Self {
        Self {
            db,
            transport: Arc::new(transport),
            claim: Duration::from_secs(5 * 60),
            retry_delays: [Duration::from_secs(5 * 60), Duration::from_secs(30 * 60)],
            in_flight: 256,
            poll: Duration::from_secs(1),
            listen: true,
        }
    }

    /// How long a claim lasts before its attempt fails as `outcome_unknown`: five minutes unless
    /// set, and from 10 ms to a week. A send is cut off halfway through.
    #[must_use]
    pub fn claim_for(self, claim: Duration) -> Self {
        Self { claim: claim.clamp(SHORTEST, LONGEST), ..self }
    }

    /// How long the second and the third attempt wait after a temporary failure: five and thirty
    /// minutes unless set, and at most a week.
    #[must_use]
    pub fn retry_after(self, second: Duration, third: Duration) -> Self {
        Self { retry_delays: [second.min(LONGEST), third.min(LONGEST)], ..self }
    }

    /// The most attempts that a worker has claimed and not yet recorded, which is the most that its
    /// death leaves unknown: 256 unless set, and from 1 to 4,096.
    #[must_use]
    pub fn in_flight(self, most: usize) -> Self {
        Self { in_flight: most.clamp(1, 4096), ..self }
    }

    /// How often an idle worker looks for mail that it was not told of: every second unless set,
    /// and from 10 ms to a week.
    #[must_use]
    pub fn poll_every(self, poll: Duration) -> Self {
        Self { poll: poll.clamp(SHORTEST, LONGEST), ..self }
    }

    /// Whether a worker opens one more connection, to be told of requests at once. It does unless
    /// set. Turn it off behind a pooler in transaction mode, through which LISTEN does not work.
    #[must_use]
    pub fn listen(self, listen: bool) -> Self {
        Self { listen, ..self }
    }

    /// Half of what may be in flight, so that one batch is claimed while another is recorded.
    fn batch(&self) -> usize {
        self.in_flight.div_ceil(2)
    }
}

impl fmt::Debug for Mailer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mailer").field("provider", &self.transport.provider()).finish_non_exhaustive()
    }
}
