//! A worker's connections to its transport: those being opened, and those that are sending.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::mpsc;
use tokio::task::{JoinError, JoinSet};
use tokio::time::{Instant, sleep};

use super::Mailer;
use super::backoff::Backoff;
use super::outbox::Claim;
use super::outcome::{Outcome, hand_over};
use crate::mail::{Connection, Failure, Outgoing, Unreachable};

/// How long to keep to the number of connections that a server was last seen to allow.
const RESTRAINT: Duration = Duration::from_secs(60);

type Opened = Result<Box<dyn Connection>, Unreachable>;

pub(super) struct Lines<'a> {
    mailer: &'a Mailer,
    outcomes: mpsc::UnboundedSender<Outcome>,
    ready: Vec<Box<dyn Connection>>,
    opening: JoinSet<Opened>,
    /// Each ends with whether it reached the server.
    sending: JoinSet<bool>,
    /// The server turned a connection away at this instant, when this many were in use.
    allowed: Option<(usize, Instant)>,
    outage: Backoff,
    must_pause: bool,
}

impl<'a> Lines<'a> {
    pub fn new(mailer: &'a Mailer, outcomes: mpsc::UnboundedSender<Outcome>) -> Self {
        Self {
            mailer,
            outcomes,
            ready: Vec::new(),
            opening: JoinSet::new(),
            sending: JoinSet::new(),
            allowed: None,
            outage: Backoff::outage(),
            must_pause: false,
        }
    }

    /// Waits until a connection is ready, and says how many are, up to `wanted`. It does not wait
    /// for the rest: a server may leave one too many hanging.
    pub async fn prepare(&mut self, wanted: usize) -> usize {
        loop {
            while let Some(ended) = self.sending.try_join_next() {
                self.on_sent(ended);
            }
            while let Some(opened) = self.opening.try_join_next() {
                self.on_opened(joined(opened));
            }
            if std::mem::take(&mut self.must_pause) {
                sleep(self.outage.pause()).await;
            }
            while !self.must_pause && self.ready.len() + self.opening.len() < wanted && self.in_use() < self.limit() {
                self.open();
            }
            if !self.ready.is_empty() {
                return self.ready.len().min(wanted);
            }
            if !self.must_pause {
                tokio::select! {
                    Some(opened) = self.opening.join_next() => self.on_opened(joined(opened)),
                    Some(ended) = self.sending.join_next() => self.on_sent(ended),
                    // The limit may have risen.
                    () = sleep(RESTRAINT) => {}
                }
            }
        }
    }

    /// Starts a send for each message, on the connections that were prepared.
    pub fn send(&mut self, mail: Vec<Outgoing>, claim: Claim) {
        for (connection, mail) in self.ready.drain(..mail.len()).zip(mail) {
            let (outcomes, length) = (self.outcomes.clone(), self.mailer.claim);
            self.sending.spawn(async move {
                let outcome = hand_over(connection, mail, claim, length).await;
                let reached = !matches!(outcome.result, Err(Failure::Unreachable(_)));
                // The recorder is gone only if the worker's future was dropped.
                outcomes.send(outcome).ok();
                reached
            });
        }
    }

    /// Gives unused connections back to the transport, which knows how long they keep.
    pub fn rest(&mut self) {
        self.ready.clear();
        self.opening = JoinSet::new();
    }

    /// Waits for every send that has started.
    pub async fn close(mut self) {
        self.rest();
        self.sending.join_all().await;
    }

    fn in_use(&self) -> usize {
        self.ready.len() + self.opening.len() + self.sending.len()
    }

    fn limit(&self) -> usize {
        let allowed = self.allowed.filter(|(_, since)| since.elapsed() < RESTRAINT);
        allowed.map_or_else(|| self.mailer.transport.capacity(), |(count, _)| count).max(1)
    }

    fn open(&mut self) {
        let transport = Arc::clone(&self.mailer.transport);
        let mut opening = Box::pin(async move { transport.connect().await });
        // A reused connection is there at once, in time to join this claim.
        match (&mut opening).now_or_never() {
            Some(opened) => self.on_opened(opened),
            None => drop(self.opening.spawn(opening)),
        }
    }

    fn on_opened(&mut self, opened: Opened) {
        match opened {
            Ok(connection) => self.ready.push(connection),
            Err(cause) => {
                self.allowed = Some((self.in_use(), Instant::now()));
                if self.in_use() == 0 {
                    tracing::warn!(%cause, "mail is waiting");
                    self.must_pause = true;
                }
            }
        }
    }

    fn on_sent(&mut self, reached: Result<bool, JoinError>) {
        if !joined(reached) {
            self.allowed = Some((self.in_use(), Instant::now()));
            self.must_pause = self.in_use() == 0;
        } else if self.outage.reset() {
            self.allowed = None;
        }
    }
}

/// A task is cancelled only with its runtime, and a send's panic is caught where it happens. What
/// is left is a panic while connecting, which is the transport's bug and the caller's to see.
fn joined<T>(task: Result<T, JoinError>) -> T {
    task.unwrap_or_else(|error| panic!("the mail transport failed: {error}"))
}
