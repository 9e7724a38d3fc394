//! A period in which a member is in a team.

use super::{MembershipId, TeamId, memberships, teams};
use crate::prelude::*;

id!(MembershipTeamId);

/// A row of `membership_teams`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "membership_teams")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: MembershipTeamId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The member.
    pub membership_id: MembershipId,
    /// The team.
    pub team_id: TeamId,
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
    /// The member.
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::MembershipId, Column::TenantId)",
        to = "(memberships::Column::Id, memberships::Column::TenantId)"
    )]
    Membership,
    /// The member, for as long as this row is open.
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::MembershipId, Column::TenantId, Column::Live)",
        to = "(memberships::Column::Id, memberships::Column::TenantId, memberships::Column::Live)"
    )]
    LiveMembership,
    /// The team.
    #[sea_orm(
        belongs_to = "teams::Entity",
        from = "(Column::TeamId, Column::TenantId)",
        to = "(teams::Column::Id, teams::Column::TenantId)"
    )]
    Team,
}

rule!(LIVE_KEY = "membership_teams_live_key", "a member is in a team once at a time");
rule!(NEEDS_LIVE_MEMBERSHIP = "membership_teams_live_member_fkey", "an open team link needs a live membership");
const BY_TEAM: Rule = Rule::new("membership_teams_team_idx", "lists the links of a team");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.period(Column::StartsAt, Column::EndsAt);
        t.one_at_a_time(
            LIVE_KEY,
            [Column::TenantId, Column::MembershipId, Column::TeamId],
            (Column::StartsAt, Column::EndsAt),
        );
        t.live_while(Column::Live, Column::EndsAt.is_null());
        t.foreign_key(NEEDS_LIVE_MEMBERSHIP, Relation::LiveMembership);
        t.index(BY_TEAM, [Column::TeamId, Column::TenantId, Column::Id]);
    }
}

related!(tenant, Membership => memberships, Team => teams);
active_model_behavior!();
redacted_debug!();
