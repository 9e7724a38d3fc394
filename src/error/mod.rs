//! What can go wrong, told apart by what the caller should do about it.

mod decode;
mod registry;
mod violation;

use sea_orm::DbErr;

pub use registry::register;
pub use violation::Violation;

use crate::Rule;
use crate::access::StandingGrant;

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation or a query did not succeed.
///
/// Any `DbErr` or `TransactionError` converts into one, whether it comes from Lastro or from your
/// own queries, at a statement or at commit. Neither `Display` nor `Debug` shows a row's values.
///
/// ```
/// use lastro::entity::tenancy::{memberships, teams};
///
/// fn http_status(error: &lastro::Error) -> u16 {
///     match error.rule() {
///         Some(teams::NAME_KEY | memberships::LIVE_KEY) => 409,
///         _ if error.is_refusal() => 422,
///         _ => 500,
///     }
/// }
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The write would break a rule, and nothing of it was kept.
    #[error(transparent)]
    Violation(Box<Violation>),

    /// A ceiling cannot be lowered while these grants stand above it. At most 100 are named.
    #[error("the ceiling cannot be lowered until these grants are lowered or revoked: {0:?}")]
    CeilingInUse(Vec<StandingGrant>),

    /// An input cannot be stored, or is past its [limit](crate::limits).
    #[error("`{field}` {problem}")]
    Invalid {
        /// Which input.
        field: &'static str,
        /// What is wrong with it.
        problem: String,
    },

    /// An idempotency key was repeated with other data.
    #[error("this key was already used with another `{field}`: repeat the same data, or use a new key")]
    Mismatch {
        /// The first field that differs.
        field: &'static str,
    },

    /// The tenant has no such row, or it has ended.
    #[error("no such {0}")]
    NotFound(&'static str),

    /// Whoever asks may not do this.
    #[error("forbidden: {0}")]
    Forbidden(Rule),

    /// A serialization failure or a deadlock. [`retry`](crate::retry) handles it.
    #[error("the transaction conflicted with another: run all of it again, as `lastro::retry` does")]
    Retry,

    /// The database lacks a step that this version of Lastro needs.
    #[error("the database lacks Lastro's step {step}: run `lastro up` as its owner")]
    NotMigrated {
        /// The last step needed.
        step: &'static str,
    },

    /// The login is not in the database's service role, or that role has lost its grants.
    #[error(
        "this login may not use Lastro's tables: run `lastro roles` as the owner, and make the \
         login a member of the service role that it names"
    )]
    NoRole,

    /// A stored value is not what its entity says.
    #[error("a stored value does not fit its Rust type: run `lastro verify --data`")]
    Corrupt(Fault),

    /// The connection, the server or the statement failed.
    #[error(transparent)]
    Driver(Fault),
}

/// What [`Error::Forbidden`] holds when PostgreSQL itself denies a statement.
pub const ROLE_LIMITS: Rule = Rule::new(
    "roles_limits_rule",
    "a role does only what it was granted: a tenant transaction keeps to its one tenant and writes no \
     global table, and `lastro roles` repairs missing grants",
);

impl Error {
    /// The violation, if a rule refused the write.
    pub fn violation(&self) -> Option<&Violation> {
        match self {
            Self::Violation(violation) => Some(violation),
            _ => None,
        }
    }

    /// The rule behind a violation or a denial, to match against an entity's constants.
    pub fn rule(&self) -> Option<Rule> {
        match self {
            Self::Violation(violation) => violation.rule(),
            Self::Forbidden(rule) => Some(*rule),
            _ => None,
        }
    }

    /// Whether the data was turned down, so that sending it again would change nothing.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Violation(_) | Self::CeilingInUse(_) | Self::Invalid { .. } | Self::Mismatch { .. })
    }

    pub(crate) fn invalid(field: &'static str, problem: impl Into<String>) -> Self {
        Self::Invalid { field, problem: problem.into() }
    }

    /// A refusal tells the caller that their transaction is usable, which is false where no
    /// savepoint caught it. sqlx hands the error of a dropped statement to the next one, so that is
    /// where most of these come from.
    pub(crate) fn outside_a_savepoint(self) -> Self {
        if !self.is_refusal() && !matches!(self, Self::Forbidden(_)) {
            return self;
        }
        let problem = format!(
            "this statement, or an earlier one whose future was dropped, aborted the transaction: roll it back ({self})"
        );
        DbErr::Custom(problem).into()
    }

    /// The violation of a declared rule that a statement met without raising it.
    pub(crate) fn violating(rule: Rule) -> Self {
        Self::Violation(Box::new(Violation::of(rule)))
    }
}

/// A failure of the driver, described without the values that its own text may quote.
#[derive(thiserror::Error)]
#[error("{description}")]
pub struct Fault {
    description: String,
    sqlstate: Option<String>,
    cause: Box<DbErr>,
}

impl Fault {
    /// PostgreSQL's error code, if the server answered.
    pub fn sqlstate(&self) -> Option<&str> {
        self.sqlstate.as_deref()
    }

    /// The error as SeaORM gave it. Printing that may show a row's values.
    pub fn unredacted(&self) -> &DbErr {
        &self.cause
    }
}

impl std::fmt::Debug for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Fault").field(&self.description).finish()
    }
}
