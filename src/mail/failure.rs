//! Why a send failed, and what follows from that.

use std::{borrow::Cow, fmt};

use super::Unreachable;
use crate::limits;

/// How a send failed. The kind decides what happens to the delivery.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The message was not taken, and would not be later. The attempt fails.
    Permanent(Reason),
    /// The message was not taken, but may be later. The attempt fails and, unless
    /// it was the third, the next one is queued.
    Temporary(Reason),
    /// The message may have been taken. The attempt fails as `outcome_unknown`,
    /// and only a person's or an operator's retry sends it again.
    Unknown,
    /// Nothing was handed over, because the provider had gone away. The attempt
    /// stays queued.
    Unreachable(Unreachable),
}

/// A failure's code, as stored in `failure_reason`.
///
/// It is made from constants and numbers only, so that neither a server's reply
/// nor an error's text, which may quote a password, can reach the history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason(Cow<'static, str>);

impl Reason {
    /// Nobody knows whether the message was taken.
    pub const OUTCOME_UNKNOWN: Self = Self::new("outcome_unknown");

    /// Takes a code: 1 to 100 characters of `a-z 0-9 _ . -`.
    ///
    /// # Panics
    ///
    /// On anything else, which in a `const` is a compile error.
    pub const fn new(code: &'static str) -> Self {
        assert!(limits::is_code(code, 100), "a failure's code is 1 to 100 characters of a-z 0-9 _ . -");
        Self(Cow::Borrowed(code))
    }

    /// Appends a protocol's status, as in `smtp_550` or `http_429`.
    #[must_use]
    pub fn with_status(&self, status: u16) -> Self {
        Self(Cow::Owned(format!("{self}_{status}")))
    }

    /// The code.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
