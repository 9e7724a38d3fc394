//! Who asks for a mail.

use lastro_entity::mail::email_delivery_attempts::OWN_AFFILIATION;

use super::AffiliationId;
use crate::Error;
use crate::tenancy::MembershipId;

/// A signed-in member, and the affiliation that they have selected.
///
/// Take the member from the session. The affiliation may come from the request, since every call
/// checks that it is that member's and still active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActingAs {
    /// The member.
    pub member: MembershipId,
    /// The affiliation.
    pub affiliation: AffiliationId,
}

/// Who asks for an attempt. It is no `Option`, so that a person with no affiliation cannot pass for
/// the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    /// The application itself.
    Automatic,
    /// A person, through their own active affiliation in an active tenant.
    Person(ActingAs),
}

impl Requester {
    /// The arguments of `lastro.check_requester`.
    pub(super) fn ids(self) -> (Option<MembershipId>, Option<AffiliationId>) {
        match self {
            Self::Automatic => (None, None),
            Self::Person(person) => (Some(person.member), Some(person.affiliation)),
        }
    }
}

/// `lastro.check_requester` can only raise a violation, but what it says is that the person may not.
pub(super) fn as_denial(error: Error) -> Error {
    match error.rule() {
        Some(OWN_AFFILIATION) => Error::Forbidden(OWN_AFFILIATION),
        _ => error,
    }
}
