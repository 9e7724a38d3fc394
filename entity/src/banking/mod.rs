//! Logins at banks' portals, who holds them, and their secrets.

pub mod bank_assignments;
pub mod bank_users;
pub mod banks;
pub mod credential_versions;
pub mod credentials;

pub use bank_assignments::BankAssignmentId;
pub use bank_users::BankUserId;
pub use banks::BankId;
pub use credential_versions::CredentialVersionId;
pub use credential_versions::Sealed;
pub use credentials::CredentialId;

use crate::declare::Domain;

pub(crate) fn domain() -> Domain {
    Domain::new("banking", "Logins at banks' portals, who holds them, and their secrets.")
        .table(banks::Entity)
        .table(bank_users::Entity)
        .table(bank_assignments::Entity)
        .table(credentials::Entity)
        .table(credential_versions::Entity)
}
