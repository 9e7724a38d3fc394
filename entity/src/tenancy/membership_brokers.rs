//! A period in which a member works for a broker, with one of that broker's profiles.

use super::{BrokerId, MembershipId, UserId, brokers, memberships};
use crate::access::{AccessProfileId, access_profiles};
use crate::prelude::*;

id!(MembershipBrokerId);

/// A row of `membership_brokers`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "membership_brokers")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: MembershipBrokerId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The member.
    pub membership_id: MembershipId,
    /// The member's account.
    pub user_id: UserId,
    /// The broker.
    pub broker_id: BrokerId,
    /// What the member may do to that broker's records.
    pub access_profile_id: AccessProfileId,
    /// The first instant of the period.
    pub starts_at: DateTimeUtc,
    /// The first instant after it, or none while it is open.
    pub ends_at: Option<DateTimeUtc>,
    /// Generated: true while the period is open.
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
    /// The member, for as long as this row is open.
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::MembershipId, Column::TenantId, Column::Live)",
        to = "(memberships::Column::Id, memberships::Column::TenantId, memberships::Column::Live)"
    )]
    LiveMembership,
    /// The broker.
    #[sea_orm(
        belongs_to = "brokers::Entity",
        from = "(Column::BrokerId, Column::TenantId)",
        to = "(brokers::Column::Id, brokers::Column::TenantId)"
    )]
    Broker,
    /// The profile, which is that broker's.
    #[sea_orm(
        belongs_to = "access_profiles::Entity",
        from = "(Column::AccessProfileId, Column::TenantId, Column::BrokerId)",
        to = "(access_profiles::Column::Id, access_profiles::Column::TenantId, access_profiles::Column::BrokerId)"
    )]
    AccessProfile,
}

rule!(LIVE_KEY = "membership_brokers_live_key", "a member has one link to a broker at a time");
rule!(NEEDS_LIVE_MEMBERSHIP = "membership_brokers_live_member_fkey", "an open broker link needs a live membership");
rule!(BROKERS_PROFILE = "membership_brokers_profile_fkey", "a broker link's profile belongs to that broker");
const BY_BROKER: Rule = Rule::new("membership_brokers_broker_idx", "lists the links of a broker");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.period(Column::StartsAt, Column::EndsAt);
        t.one_at_a_time(
            LIVE_KEY,
            [Column::TenantId, Column::MembershipId, Column::BrokerId],
            (Column::StartsAt, Column::EndsAt),
        );
        t.live_while(Column::Live, Column::EndsAt.is_null());
        t.foreign_key(NEEDS_LIVE_MEMBERSHIP, Relation::LiveMembership);
        t.foreign_key(BROKERS_PROFILE, Relation::AccessProfile);
        t.index(BY_BROKER, [Column::BrokerId, Column::TenantId, Column::Id]);
    }
}

related!(tenant, Membership => memberships, Broker => brokers, AccessProfile => access_profiles);
active_model_behavior!();
redacted_debug!();
