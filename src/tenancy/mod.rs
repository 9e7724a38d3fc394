//! Tenants, accounts, members, teams, brokers and logins.
//!
//! ```no_run
//! use lastro::tenancy::{self, NewMember, NewTenant};
//! use lastro::Actor;
//!
//! # async fn demo(db: &dyn lastro::Db) -> lastro::Result<()> {
//! let ana = tenancy::create_account(db, "Ana", Some("ana@example.test")).await?;
//! let new = NewTenant { slug: "acme", name: "Acme", profile_name: "Staff", owner: ana.id };
//! let acme = tenancy::create_tenant(db, new).await?;
//!
//! let bia = tenancy::create_account(db, "Bia", None).await?;
//! let new = NewMember { user: bia.id, profile: acme.profile, is_owner: false };
//! tenancy::add_member(db, acme.tenant, Actor::Member(acme.owner), new).await?;
//! # Ok(()) }
//! ```

mod accounts;
mod brokers;
mod links;
mod logins;
mod members;
mod teams;
mod tenants;

pub use accounts::{AccountChange, Editor, account, account_by_email, change_account, create_account, delete_account};
pub use brokers::{
    broker, broker_members, brokers, brokers_of, create_broker, link_broker, rename_broker, unlink_broker,
};
pub use lastro_entity::tenancy::{
    BrokerId, LoginKind, MembershipBrokerId, MembershipId, MembershipTeamId, TeamId, TenantId, TenantStatus, UserId,
    UserLoginId,
};
pub use logins::{add_login, find_login, logins_of, retire_login};
pub use members::{
    NewMember, add_member, assign_profile, member, members, membership_of, remove_member, set_owner, transfer_ownership,
};
pub use teams::{create_team, join_team, leave_team, rename_team, team, team_members, teams, teams_of};
pub use tenants::{
    Founded, NewTenant, create_tenant, resume_tenant, suspend_tenant, tenant, tenant_by_slug, tenants_of,
};
