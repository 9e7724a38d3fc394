//! A permission that a platform profile holds.

use super::{PermissionId, PlatformProfileId, Reach, Scope, permission_allowances, permissions, platform_profiles};
use crate::prelude::*;

id!(PlatformProfilePermissionId);

/// A row of `platform_profile_permissions`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "platform_profile_permissions")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: PlatformProfilePermissionId,
    /// The profile.
    pub platform_profile_id: PlatformProfileId,
    /// The permission.
    pub permission_id: PermissionId,
    /// Generated: always `platform`, for the key to the allowance.
    pub scope: Scope,
    /// Generated: always `platform`, likewise.
    pub reach: Reach,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The profile.
    #[sea_orm(
        belongs_to = "platform_profiles::Entity",
        from = "Column::PlatformProfileId",
        to = "platform_profiles::Column::Id"
    )]
    PlatformProfile,
    /// The permission. The key to the allowance implies this one.
    #[sea_orm(
        belongs_to = "permissions::Entity",
        from = "Column::PermissionId",
        to = "permissions::Column::Id",
        skip_fk
    )]
    Permission,
    /// The allowance under which it stands.
    #[sea_orm(
        belongs_to = "permission_allowances::Entity",
        from = "(Column::PermissionId, Column::Scope, Column::Reach)",
        to = "(permission_allowances::Column::PermissionId, permission_allowances::Column::Scope, permission_allowances::Column::Reach)"
    )]
    Allowance,
}

rule!(ONCE_KEY = "platform_profile_permissions_once_key", "a platform profile holds a permission once");
rule!(
    PROFILE_EXISTS = "platform_profile_permissions_profile_fkey",
    "a platform permission belongs to a platform profile"
);
rule!(
    UNDER_CEILING = "platform_profile_permissions_ceiling_fkey",
    "a platform profile holds only permissions that are allowed on the platform"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.generated(Column::Scope, Scope::Platform);
        t.generated(Column::Reach, Reach::Platform);
        t.unique(ONCE_KEY, [Column::PlatformProfileId, Column::PermissionId]);
        t.foreign_key(PROFILE_EXISTS, Relation::PlatformProfile);
        t.foreign_key(UNDER_CEILING, Relation::Allowance);
    }
}

related!(PlatformProfile => platform_profiles, Permission => permissions, Allowance => permission_allowances);
active_model_behavior!();
redacted_debug!();
