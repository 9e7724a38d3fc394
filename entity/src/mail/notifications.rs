//! Something that a member is told, in one of their affiliations or as themselves.

use super::{AffiliationId, affiliations};
use crate::prelude::*;
use crate::tenancy::{MembershipId, UserId, memberships};

id!(NotificationId);

/// A row of `notifications`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "notifications")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: NotificationId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The member who is told.
    pub membership_id: MembershipId,
    /// The member's account.
    pub user_id: UserId,
    /// The capacity in which they are told.
    pub affiliation_id: Option<AffiliationId>,
    /// A code that says what it is about.
    pub r#type: String,
    /// What the application needs to show it.
    #[sea_orm(default_value = "{}")]
    pub data: Json,
    /// When the member read it.
    pub read_at: Option<DateTimeUtc>,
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
    /// The affiliation, which is the member's.
    #[sea_orm(
        belongs_to = "affiliations::Entity",
        from = "(Column::AffiliationId, Column::MembershipId, Column::TenantId)",
        to = "(affiliations::Column::Id, affiliations::Column::MembershipId, affiliations::Column::TenantId)"
    )]
    Affiliation,
}

rule!(OWN_AFFILIATION = "notifications_affiliation_fkey", "a notification's affiliation belongs to its membership");
const BY_MEMBER: Rule = Rule::new("notifications_member_idx", "lists a member's notifications");
const UNREAD: Rule = Rule::new("notifications_unread_idx", "lists a member's unread notifications");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.code(Column::Type);
        t.foreign_key(OWN_AFFILIATION, Relation::Affiliation);
        t.frozen([Column::MembershipId, Column::AffiliationId]);
        let listed = [Column::MembershipId, Column::TenantId, Column::Id];
        t.index(BY_MEMBER, listed);
        t.index(UNREAD, listed).only_where(Column::ReadAt.is_null());
    }
}

related!(tenant, Membership => memberships, Affiliation => affiliations);
active_model_behavior!();
redacted_debug!();
