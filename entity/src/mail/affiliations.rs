//! A capacity in which a member acts, with the address at which they are reached in it.

use super::{CampusId, campuses};
use crate::prelude::*;
use crate::tenancy::{MembershipId, UserId, memberships};

id!(AffiliationId);

/// The type that may open the administrative query. It has no campus.
pub const SYSTEM_ADMINISTRATOR: &str = "system_administrator";
/// The type that administers one campus.
pub const CAMPUS_ADMINISTRATOR: &str = "campus_administrator";

/// A row of `affiliations`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "affiliations")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: AffiliationId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The member.
    pub membership_id: MembershipId,
    /// The member's account.
    pub user_id: UserId,
    /// A code of the application's, or one of the two administrator types.
    pub r#type: String,
    /// Where it applies.
    pub campus_id: Option<CampusId>,
    /// Where its notifications are mailed.
    pub email: String,
    /// Since when it is inactive. It can be reactivated.
    pub deactivated_at: Option<DateTimeUtc>,
    /// Generated: true while active.
    pub live: Option<bool>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The member, which pins `user_id`.
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::MembershipId, Column::UserId, Column::TenantId)",
        to = "(memberships::Column::Id, memberships::Column::UserId, memberships::Column::TenantId)"
    )]
    Membership,
    /// The member, for as long as this row is active.
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::MembershipId, Column::TenantId, Column::Live)",
        to = "(memberships::Column::Id, memberships::Column::TenantId, memberships::Column::Live)"
    )]
    LiveMembership,
    /// The campus.
    #[sea_orm(
        belongs_to = "campuses::Entity",
        from = "(Column::CampusId, Column::TenantId)",
        to = "(campuses::Column::Id, campuses::Column::TenantId)"
    )]
    Campus,
}

rule!(ACTIVE_KEY = "affiliations_active_key", "a member has one active affiliation of a type at a campus");
rule!(NEEDS_LIVE_MEMBERSHIP = "affiliations_live_member_fkey", "an active affiliation needs a live membership");
rule!(
    CAMPUS = "affiliations_campus_check",
    "a `system_administrator` has no campus, and a `campus_administrator` has one"
);
rule!(
    ADMINISTRATORS_MAKE_ADMINISTRATORS = "affiliations_administrator_rule",
    "only an owner or a system administrator makes, changes or ends a `system_administrator`"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.code(Column::Type);
        t.address(Column::Email);
        t.check(
            CAMPUS,
            Expr::case(Column::Type.eq(SYSTEM_ADMINISTRATOR), Column::CampusId.is_null())
                .case(Column::Type.eq(CAMPUS_ADMINISTRATOR), Column::CampusId.is_not_null()),
        );
        t.unique(ACTIVE_KEY, [Column::MembershipId, Column::Type, Column::CampusId, Column::TenantId])
            .nulls_not_distinct()
            .only_where(Column::DeactivatedAt.is_null());
        t.frozen([Column::MembershipId, Column::Type, Column::CampusId]);
        t.live_while(Column::Live, Column::DeactivatedAt.is_null());
        t.foreign_key(NEEDS_LIVE_MEMBERSHIP, Relation::LiveMembership);
        t.supporting_key([Column::Id, Column::MembershipId, Column::TenantId]);
        t.in_application(ADMINISTRATORS_MAKE_ADMINISTRATORS);
    }
}

related!(tenant, Membership => memberships, Campus => campuses);
active_model_behavior!();
redacted_debug!();
