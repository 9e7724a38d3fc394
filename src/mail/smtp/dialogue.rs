//! One SMTP transaction, and what each way of ending it means (RFC 5321).
//!
//! The commands are sent one by one, because only the step at which a connection
//! broke tells a message that was not taken from one that may have been.

use std::time::Duration;

use lettre::transport::smtp::{
    self,
    client::AsyncSmtpConnection,
    commands::{Data, Mail, Rcpt},
    extension::{Extension, MailBodyParameter, MailParameter},
    response::Response,
};
use tokio::time::{Instant, timeout_at};

use super::mime::{Letter, UNSUPPORTED_ADDRESS};
use crate::mail::{Failure, Reason, Unreachable};

const REPLY: Reason = Reason::new("smtp");
const CONNECTION_LOST: Reason = Reason::new("connection_lost");
const TIMED_OUT: Reason = Reason::new("timed_out");

pub(super) enum Stop {
    /// The session was over before the server heard of this message.
    Closed,
    Failed(Failure),
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Sender,
    Recipient,
    Data,
    Body,
}

pub(super) async fn deliver(
    connection: &mut AsyncSmtpConnection,
    letter: &Letter,
    timeout: Duration,
) -> Result<(), Stop> {
    let sender = Mail::new(Some(letter.from.clone()), parameters(connection, letter)?);
    let recipient = Rcpt::new(letter.to.clone(), Vec::new());
    let deadline = Instant::now() + timeout;
    Step::Sender.run(deadline, connection.command(sender)).await?;
    Step::Recipient.run(deadline, connection.command(recipient)).await?;
    Step::Data.run(deadline, connection.command(Data)).await?;
    Step::Body.run(Instant::now() + timeout, connection.message(&letter.bytes)).await
}

/// Subjects and bodies are encoded as ASCII, so only an address can be anything else.
fn parameters(connection: &AsyncSmtpConnection, letter: &Letter) -> Result<Vec<MailParameter>, Stop> {
    if letter.from.user().is_ascii() && letter.to.user().is_ascii() {
        Ok(Vec::new())
    } else if connection.server_info().supports_feature(Extension::SmtpUtfEight) {
        Ok(vec![MailParameter::SmtpUtfEight, MailParameter::Body(MailBodyParameter::EightBitMime)])
    } else {
        Err(Stop::Failed(UNSUPPORTED_ADDRESS))
    }
}

impl Step {
    async fn run(
        self,
        deadline: Instant,
        exchange: impl Future<Output = Result<Response, smtp::Error>>,
    ) -> Result<(), Stop> {
        let code = match timeout_at(deadline, exchange).await {
            Ok(Ok(response)) => Some(response.code()),
            Ok(Err(error)) => error.status(),
            Err(_) => return Err(self.unanswered(TIMED_OUT)),
        };
        match code {
            Some(code) => self.answered(code.into()),
            None => Err(self.unanswered(CONNECTION_LOST)),
        }
    }

    fn answered(self, code: u16) -> Result<(), Stop> {
        let failure = match (self, code) {
            (Self::Data, 354) | (Self::Sender | Self::Recipient | Self::Body, 200..=299) => {
                return Ok(());
            }
            (Self::Sender, 421) => return Err(Stop::Closed),
            // It would say so of every message, and fail the whole queue for one setting.
            (Self::Sender | Self::Recipient, 530) => Failure::Unreachable(Unreachable::because(
                "the server wants a password or TLS (it answered 530); add them to the SMTP URL",
            )),
            // Section 4.5.3.1.10: older servers answer 552 where they mean 452.
            (_, 400..=499) | (Self::Recipient, 552) => Failure::Temporary(REPLY.with_status(code)),
            (_, 500..=599) => Failure::Permanent(REPLY.with_status(code)),
            // An answer to some other command: the two sides are out of step.
            _ => return Err(self.unanswered(CONNECTION_LOST)),
        };
        Err(Stop::Failed(failure))
    }

    fn unanswered(self, reason: Reason) -> Stop {
        match self {
            Self::Sender => Stop::Closed,
            Self::Recipient | Self::Data => Stop::Failed(Failure::Temporary(reason)),
            Self::Body => Stop::Failed(Failure::Unknown),
        }
    }
}
