//! Tenants, accounts, and how the one belongs to the other.

pub mod brokers;
pub mod guards;
pub mod login_format;
pub mod membership_brokers;
pub mod membership_teams;
pub mod memberships;
pub mod teams;
pub mod tenants;
pub mod user_logins;
pub mod users;

pub use brokers::BrokerId;
pub use membership_brokers::MembershipBrokerId;
pub use membership_teams::MembershipTeamId;
pub use memberships::MembershipId;
pub use teams::TeamId;
pub use tenants::TenantId;
pub use tenants::TenantStatus;
pub use user_logins::LoginKind;
pub use user_logins::UserLoginId;
pub use users::UserId;

use crate::declare::Domain;

pub(crate) fn domain() -> Domain {
    Domain::new("tenancy", "Tenants, accounts, and how the one belongs to the other.")
        .table(users::Entity)
        .table(tenants::Entity)
        .table(guards::Entity)
        .table(memberships::Entity)
        .table(teams::Entity)
        .table(membership_teams::Entity)
        .table(brokers::Entity)
        .table(membership_brokers::Entity)
        .table(user_logins::Entity)
}
