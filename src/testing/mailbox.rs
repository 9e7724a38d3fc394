//! A mail transport that keeps what it is given.

use std::collections::VecDeque;

use async_trait::async_trait;
use tokio::sync::watch;

use crate::mail::{Connection, Failure, Outgoing, Receipt, Transport, Unreachable};

/// An in-memory [`Transport`]. Its clones share one mailbox.
#[derive(Clone, Debug, Default)]
pub struct MemoryTransport {
    state: watch::Sender<State>,
}

#[derive(Debug, Default)]
struct State {
    sent: Vec<Outgoing>,
    failures: VecDeque<Failure>,
}

impl MemoryTransport {
    /// An empty mailbox that takes every message.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes one send fail. Several calls fail as many sends, in order.
    pub fn fail_next(&self, failure: Failure) {
        self.state.send_modify(|state| state.failures.push_back(failure));
    }

    /// The messages taken so far, in order.
    pub fn sent(&self) -> Vec<Outgoing> {
        self.state.borrow().sent.clone()
    }

    /// Waits until at least `count` messages have been taken, and returns all of them.
    pub async fn wait_for(&self, count: usize) -> Vec<Outgoing> {
        // The channel cannot close while `self` holds its sender.
        let _ = self.state.subscribe().wait_for(|state| state.sent.len() >= count).await;
        self.sent()
    }
}

#[async_trait]
impl Transport for MemoryTransport {
    fn provider(&self) -> &str {
        "memory"
    }

    fn capacity(&self) -> usize {
        usize::MAX
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Unreachable> {
        Ok(Box::new(self.clone()))
    }
}

#[async_trait]
impl Connection for MemoryTransport {
    async fn send(&mut self, mail: &Outgoing) -> Result<Receipt, Failure> {
        let mut failure = None;
        self.state.send_modify(|state| {
            failure = state.failures.pop_front();
            if failure.is_none() {
                state.sent.push(mail.clone());
            }
        });
        match failure {
            Some(failure) => Err(failure),
            None => Ok(Receipt { message_id: Some(format!("memory-{}", mail.attempt)) }),
        }
    }
}
