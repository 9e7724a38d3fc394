//! A grant: a profile holds a permission at a reach.

use super::{AccessProfileId, PermissionId, Reach, Scope, access_profiles, permission_allowances, permissions};
use crate::prelude::*;

id!(AccessProfilePermissionId);

/// A row of `access_profile_permissions`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "access_profile_permissions")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: AccessProfilePermissionId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The profile.
    pub access_profile_id: AccessProfileId,
    /// The profile's scope.
    pub profile_scope: Scope,
    /// The permission.
    pub permission_id: PermissionId,
    /// Whose records it covers.
    pub reach: Reach,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The profile, which pins `profile_scope`.
    #[sea_orm(
        belongs_to = "access_profiles::Entity",
        from = "(Column::AccessProfileId, Column::TenantId, Column::ProfileScope)",
        to = "(access_profiles::Column::Id, access_profiles::Column::TenantId, access_profiles::Column::Scope)"
    )]
    AccessProfile,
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
        from = "(Column::PermissionId, Column::ProfileScope, Column::Reach)",
        to = "(permission_allowances::Column::PermissionId, permission_allowances::Column::Scope, permission_allowances::Column::Reach)"
    )]
    Allowance,
}

rule!(ONCE_KEY = "access_profile_permissions_once_key", "a profile holds a permission once");
rule!(PROFILES_SCOPE = "access_profile_permissions_profile_fkey", "a grant has the tenant and scope of its profile");
rule!(
    UNDER_CEILING = "access_profile_permissions_ceiling_fkey",
    "a grant stands at a scope and reach that its permission allows"
);
rule!(
    NO_ESCALATION = "access_profile_permissions_escalation_rule",
    "a member who is no owner gives no more than they hold, and what they hold through a broker only within it"
);

const BY_ALLOWANCE: Rule =
    Rule::new("access_profile_permissions_allowance_idx", "finds the grants that stand on an allowance");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.text_enum(|m| &mut m.profile_scope);
        t.text_enum(|m| &mut m.reach);
        t.unique(ONCE_KEY, [Column::AccessProfileId, Column::PermissionId, Column::TenantId]);
        t.foreign_key(PROFILES_SCOPE, Relation::AccessProfile);
        t.foreign_key(UNDER_CEILING, Relation::Allowance);
        t.index(BY_ALLOWANCE, [Column::PermissionId, Column::ProfileScope, Column::Reach]);
        t.in_application(NO_ESCALATION);
    }
}

related!(tenant, AccessProfile => access_profiles, Permission => permissions, Allowance => permission_allowances);
active_model_behavior!();
redacted_debug!();
