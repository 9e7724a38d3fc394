//! Permissions: the catalogue and its ceilings, profiles and their grants, and the question
//! *may this member do this to that record?*
//!
//! ```no_run
//! use lastro::access::{self, Permission, Reach, Record, Scope};
//! # use lastro::{Actor, tenancy::Founded};
//!
//! const READ_ORDERS: Permission = Permission {
//!     code: "orders.read",
//!     description: "See orders",
//!     ceilings: &[(Scope::Tenant, Reach::Tenant), (Scope::Broker, Reach::Broker)],
//! };
//!
//! # async fn demo(db: &dyn lastro::Db, Founded { tenant, profile, owner }: Founded) -> lastro::Result<()> {
//! access::sync_permissions(db, &[READ_ORDERS]).await?;
//! access::grant(db, tenant, Actor::Member(owner), profile, READ_ORDERS.code, Reach::Own).await?;
//!
//! let order = Record { owner: Some(owner), ..Record::default() };
//! assert!(access::can(db, tenant, owner, READ_ORDERS.code, order).await?);
//! # Ok(()) }
//! ```

mod authority;
mod catalogue;
mod grants;
mod platform;
mod profiles;
mod question;

pub use authority::Actor;
pub(crate) use authority::Authority;
pub use catalogue::{Permission, StandingGrant, lower_ceiling, permissions, sync_permissions};
pub use grants::{Grants, RecordColumns, grants_of};
pub use lastro_entity::access::{
    AccessProfileId, AccessProfilePermissionId, PermissionId, PlatformGrantId, PlatformProfileId, Reach, Scope,
};
pub use platform::{
    allow_on_platform, create_platform_profile, disallow_on_platform, grant_platform_profile, platform_can,
    revoke_platform_profile,
};
pub use profiles::{create_profile, delete_profile, grant, profile, profile_grants, profiles, rename_profile, revoke};
pub use question::{Record, can};
