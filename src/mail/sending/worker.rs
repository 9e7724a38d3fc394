//! The worker: what it claims, and when.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::{Notify, Semaphore, mpsc};
use tokio::time::{Instant, sleep};

use super::backoff::Backoff;
use super::lines::Lines;
use super::outbox::{Claim, Place, Wanted};
use super::{Mailer, Tally, listener};
use crate::{Result, TenantId};

/// How long one tenant is served while others wait.
const TURN: Duration = Duration::from_millis(50);

/// A request does not notify while its tenant has fresh mail waiting. So a worker that has just
/// been busy looks again this soon, and then less and less often.
const FIRST_LOOK: Duration = Duration::from_millis(2);

impl Mailer {
    /// Sends mail as it falls due, until `stop` completes. Then it finishes what it has claimed.
    ///
    /// It rides out restarts of the database and of the mail server, and serves tenants in turn.
    /// Any number of workers may run at once. Dropping this future is like a crash: what it had
    /// claimed fails as `outcome_unknown`.
    pub async fn work(&self, stop: impl Future<Output = ()>) -> Tally {
        let (requested, room) = (Notify::new(), Semaphore::new(self.in_flight));
        let (outcomes, to_record) = mpsc::unbounded_channel();
        let worker = Worker {
            mailer: self,
            lines: Lines::new(self, outcomes),
            room: &room,
            requested: &requested,
            place: Place::START,
            turn_began: Instant::now(),
            appetite: 1,
            has_work: false,
            looks: Backoff::new(FIRST_LOOK, self.poll),
            outage: Backoff::outage(),
            in_doubt: None,
        };
        tokio::select! {
            ((), tally) = async { tokio::join!(worker.run(stop), self.record_all(to_record, &room)) } => tally,
            never = self.watch_claims() => match never {},
            never = listener::listen(&self.db, &requested), if self.listen => match never {},
        }
    }
}

struct Worker<'a> {
    mailer: &'a Mailer,
    lines: Lines<'a>,
    /// A permit for each attempt that may be claimed before any more are recorded.
    room: &'a Semaphore,
    requested: &'a Notify,
    /// Where the next claim starts. It goes through the tenants in order, and then starts over.
    place: Place,
    turn_began: Instant,
    /// How many connections to prepare. It grows with a backlog, so one message opens just one.
    appetite: usize,
    has_work: bool,
    looks: Backoff,
    outage: Backoff,
    /// A claim that may have committed, though its answer was lost.
    in_doubt: Option<Claim>,
}

impl Worker<'_> {
    async fn run(mut self, stop: impl Future<Output = ()>) {
        let mut stop = pin!(stop);
        loop {
            // Waiting may be cut short. A claim may not, or its mail would be lost.
            let count = tokio::select! {
                biased;
                () = &mut stop => break,
                count = self.get_ready() => count,
            };
            self.claim(count).await;
        }
        if let Err(error) = self.clear_doubt().await {
            tracing::warn!(%error, "a claim could not be given back");
        }
        self.lines.close().await;
    }

    /// Waits for mail, for room and for connections, and says how many attempts to claim.
    async fn get_ready(&mut self) -> usize {
        while !self.has_work {
            self.lines.rest();
            self.wait_for_work().await;
        }
        drop(self.room.acquire().await);
        self.lines.prepare(self.appetite.min(self.room.available_permits())).await
    }

    async fn wait_for_work(&mut self) {
        if std::mem::replace(&mut self.place, Place::START) == Place::START {
            tokio::select! {
                () = self.requested.notified(), if self.in_doubt.is_none() => return self.has_work = true,
                () = sleep(self.looks.pause()) => {}
            }
        }
        match self.look().await {
            Ok(due) => {
                self.outage.reset();
                self.has_work = due;
                if !due {
                    self.appetite = 1;
                }
            }
            Err(error) => {
                tracing::warn!(%error, "the outbox could not be read");
                self.looks.reset();
                sleep(self.outage.pause()).await;
            }
        }
    }

    async fn look(&mut self) -> Result<bool> {
        self.clear_doubt().await?;
        self.mailer.any_due().await
    }

    async fn clear_doubt(&mut self) -> Result<()> {
        if let Some(claim) = self.in_doubt {
            self.mailer.give_back(claim).await?;
            self.in_doubt = None;
        }
        Ok(())
    }

    async fn claim(&mut self, count: usize) {
        let claim = Claim::new();
        self.looks.reset();
        match self.mailer.take(claim, Wanted::Due { from: self.place, count }).await {
            Ok(claimed) => {
                self.room.forget_permits(claimed.mail.len());
                self.lines.send(claimed.mail, claim);
                self.has_work = claimed.next.is_some();
                if let Some(next) = claimed.next {
                    self.appetite = (self.appetite * 4).min(self.mailer.batch());
                    self.advance(next);
                }
            }
            Err(error) => {
                tracing::warn!(%error, "mail could not be claimed");
                self.in_doubt = Some(claim);
                self.has_work = false;
                // If only claims fail, each look succeeds, and nothing else would slow this down.
                sleep(Backoff::outage().pause()).await;
            }
        }
    }

    fn advance(&mut self, next: Place) {
        if next.tenant != self.place.tenant {
            self.place = next;
            self.turn_began = Instant::now();
        } else if self.turn_began.elapsed() < TURN {
            self.place = next;
        } else {
            self.place = Place { tenant: TenantId(next.tenant.0.saturating_add(1)), due: None };
            self.turn_began = Instant::now();
        }
    }
}
