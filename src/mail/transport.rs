//! What carries a message out of the database.

use std::{borrow::Cow, fmt};

use async_trait::async_trait;
use uuid::Uuid;

use super::{EmailAttemptId, Failure};
use crate::TenantId;

/// A way to send mail: an SMTP server, or a provider's API.
///
/// Nothing is claimed until [`connect`](Transport::connect) has succeeded, so a
/// provider that is down uses up no attempts.
///
/// ```
/// use lastro::mail::{Connection, Failure, Outgoing, Receipt, Transport, Unreachable, async_trait};
///
/// #[derive(Clone)]
/// struct Console;
///
/// #[async_trait]
/// impl Transport for Console {
///     fn provider(&self) -> &str {
///         "console"
///     }
///
///     fn capacity(&self) -> usize {
///         1
///     }
///
///     async fn connect(&self) -> Result<Box<dyn Connection>, Unreachable> {
///         Ok(Box::new(self.clone()))
///     }
/// }
///
/// #[async_trait]
/// impl Connection for Console {
///     async fn send(&mut self, mail: &Outgoing) -> Result<Receipt, Failure> {
///         println!("{}: {}", mail.recipient, mail.subject);
///         Ok(Receipt::default())
///     }
/// }
/// ```
#[async_trait]
pub trait Transport: Send + Sync {
    /// The name recorded with each outcome, such as `smtp`.
    fn provider(&self) -> &str;

    /// How many connections a worker may use at once.
    fn capacity(&self) -> usize;

    /// Gives a connection that is ready for one message.
    ///
    /// This is called for every message, so a transport keeps for reuse what is
    /// costly to open.
    async fn connect(&self) -> Result<Box<dyn Connection>, Unreachable>;
}

/// The means to send one message. It may be dropped unused.
#[async_trait]
pub trait Connection: Send {
    /// Hands the message over, and never tries again if it may have been taken.
    ///
    /// A call that panics, or that outlasts half of its claim, counts as
    /// [`Failure::Unknown`].
    async fn send(&mut self, mail: &Outgoing) -> Result<Receipt, Failure>;
}

/// A claimed attempt and its message, as a transport gets them.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outgoing {
    /// Whose mail it is.
    pub tenant: TenantId,
    /// The attempt being sent.
    pub attempt: EmailAttemptId,
    /// The same for all attempts of a delivery. With the tenant, it makes a
    /// provider's idempotency key.
    pub delivery_key: Uuid,
    /// The address to send to.
    pub recipient: String,
    /// One line.
    pub subject: String,
    /// The plain-text body. A message has this, the HTML body, or both.
    pub text: Option<String>,
    /// The HTML body.
    pub html: Option<String>,
}

impl fmt::Debug for Outgoing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outgoing").field("tenant", &self.tenant).field("attempt", &self.attempt).finish_non_exhaustive()
    }
}

/// The provider took the message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Receipt {
    /// What the provider calls the message. It is stored without control
    /// characters, and cut at 255 characters.
    pub message_id: Option<String>,
}

/// The provider takes no mail at present, from this sender at least.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the mail transport is unreachable: {0}")]
pub struct Unreachable(Cow<'static, str>);

impl Unreachable {
    /// The cause is logged, so it must hold no secret and no address.
    pub fn because(cause: impl Into<Cow<'static, str>>) -> Self {
        Self(cause.into())
    }
}
