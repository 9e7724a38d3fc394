//! A transport that is slow, fails at times, and writes down all that it is handed.

use std::sync::Arc;
use std::time::Duration;

use lastro::mail::{Connection, Failure, Outgoing, Reason, Receipt, Transport, Unreachable, async_trait};

use crate::ledger::{Entry, Ledger};

#[derive(Clone)]
pub struct Mailbox(pub Arc<Ledger>);

#[async_trait]
impl Transport for Mailbox {
    fn provider(&self) -> &str {
        "ledger"
    }

    fn capacity(&self) -> usize {
        20
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Unreachable> {
        Ok(Box::new(self.clone()))
    }
}

#[async_trait]
impl Connection for Mailbox {
    async fn send(&mut self, mail: &Outgoing) -> Result<Receipt, Failure> {
        let (taken, result) = match fastrand::u8(..20) {
            0 | 1 => (false, Err(Failure::Temporary(Reason::new("busy")))),
            2 | 3 => (false, Err(Failure::Permanent(Reason::new("refused")))),
            4 => (true, Err(Failure::Unknown)),
            _ => (true, Ok(Receipt::default())),
        };
        self.0.write(&Entry::Handed(mail.attempt.0, mail.delivery_key, taken));
        tokio::time::sleep(Duration::from_millis(fastrand::u64(..20))).await;
        result
    }
}
