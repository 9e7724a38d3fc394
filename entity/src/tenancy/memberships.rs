//! A user's place in a tenant. Someone who is removed returns as a new row.

use super::{UserId, users};
use crate::access::{AccessProfileId, Scope, access_profiles};
use crate::prelude::*;

id!(MembershipId);

/// A row of `memberships`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "memberships")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: MembershipId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The account.
    pub user_id: UserId,
    /// What the member may do across the tenant.
    pub access_profile_id: AccessProfileId,
    /// Always `tenant`: it lets a foreign key refuse a broker's profile.
    #[sea_orm(default_value = "tenant")]
    pub access_profile_scope: Scope,
    /// Whether the member may give anything, and make other owners.
    #[sea_orm(default_value = false)]
    pub is_owner: bool,
    /// When the member left.
    pub removed_at: Option<DateTimeUtc>,
    /// Generated: true until removed.
    pub live: Option<bool>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The account.
    #[sea_orm(belongs_to = "users::Entity", from = "Column::UserId", to = "users::Column::Id")]
    User,
    /// The tenant-wide profile.
    #[sea_orm(
        belongs_to = "access_profiles::Entity",
        from = "(Column::AccessProfileId, Column::TenantId, Column::AccessProfileScope)",
        to = "(access_profiles::Column::Id, access_profiles::Column::TenantId, access_profiles::Column::Scope)"
    )]
    AccessProfile,
}

rule!(LIVE_KEY = "memberships_live_key", "a user has one live membership in a tenant");
rule!(TENANT_PROFILE = "memberships_profile_fkey", "a membership's profile is a tenant-wide one of the same tenant");
rule!(TENANT_SCOPE = "memberships_scope_check", "a membership's profile has scope `tenant`");
rule!(OWNERS_MAKE_OWNERS = "memberships_owner_rule", "only an owner makes, unmakes or removes an owner");
rule!(LIVE_ACTOR = "memberships_actor_rule", "whoever acts is a live member of an active tenant");
rule!(ENDS_WHOLE = "memberships_removal_rule", "removing a member ends its links, logins and affiliations");
const OWNERS: Rule = Rule::new("memberships_owners_idx", "finds the live owners of a tenant");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.unique(LIVE_KEY, [Column::TenantId, Column::UserId]).only_where(Column::RemovedAt.is_null());
        t.foreign_key(TENANT_PROFILE, Relation::AccessProfile);
        t.check(TENANT_SCOPE, Column::AccessProfileScope.eq(Scope::Tenant));
        t.frozen([Column::UserId]);
        t.set_once(Column::RemovedAt);
        t.live_while(Column::Live, Column::RemovedAt.is_null());
        t.supporting_key([Column::Id, Column::UserId, Column::TenantId]);
        t.supporting_key([Column::Id, Column::TenantId, Column::Live]);
        t.index(OWNERS, [Column::TenantId]).only_where(Expr::col(Column::IsOwner).and(Column::RemovedAt.is_null()));
        t.in_application(OWNERS_MAKE_OWNERS);
        t.in_application(LIVE_ACTOR);
        t.in_application(ENDS_WHOLE);
    }
}

related!(tenant, User => users, AccessProfile => access_profiles);
active_model_behavior!();
redacted_debug!();
