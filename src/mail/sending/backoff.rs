//! Pauses that grow.

use std::time::Duration;

/// Doubles from a first pause up to a longest one.
pub(super) struct Backoff {
    first: Duration,
    longest: Duration,
    last: Option<Duration>,
}

impl Backoff {
    pub fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, last: None }
    }

    /// For waiting until a server is back.
    pub fn outage() -> Self {
        Self::new(Duration::from_millis(100), Duration::from_secs(10))
    }

    pub fn pause(&mut self) -> Duration {
        *self.last.insert(self.last.map_or(self.first, |last| last * 2).min(self.longest))
    }

    /// Starts over, and says whether there had been a pause.
    pub fn reset(&mut self) -> bool {
        self.last.take().is_some()
    }
}
