//! Permissions, their ceilings, and the profiles that grant them.

pub mod access_profile_permissions;
pub mod access_profiles;
pub mod permission_allowances;
pub mod permissions;
pub mod platform_grants;
pub mod platform_profile_permissions;
pub mod platform_profiles;
mod reach;

pub use access_profile_permissions::AccessProfilePermissionId;
pub use access_profiles::AccessProfileId;
pub use permission_allowances::PermissionAllowanceId;
pub use permissions::PermissionId;
pub use platform_grants::PlatformGrantId;
pub use platform_profile_permissions::PlatformProfilePermissionId;
pub use platform_profiles::PlatformProfileId;
pub use reach::{Reach, Scope};

use crate::declare::Domain;

pub(crate) fn domain() -> Domain {
    Domain::new("access", "Permissions, their ceilings, and the profiles that grant them.")
        .table(permissions::Entity)
        .table(permission_allowances::Entity)
        .table(access_profiles::Entity)
        .table(access_profile_permissions::Entity)
        .table(platform_profiles::Entity)
        .table(platform_profile_permissions::Entity)
        .table(platform_grants::Entity)
}
