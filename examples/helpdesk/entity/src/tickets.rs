//! Something that a member needs help with.

use lastro::entity::prelude::*;
use lastro::entity::tenancy::{MembershipId, TeamId, memberships, teams};

id!(TicketId);

/// How soon a ticket needs an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Deserialize)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    Low,
    Normal,
    Urgent,
}

/// A row of `tickets`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "tickets")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: TicketId,
    pub tenant_id: TenantId,
    /// Who asks. The reach `own` covers their tickets.
    pub author_id: MembershipId,
    /// Who should answer. The reach `team` covers its tickets.
    pub team_id: TeamId,
    pub subject: String,
    #[sea_orm(default_value = "normal")]
    pub priority: Priority,
    pub closed_at: Option<DateTimeUtc>,
    pub created_at: DateTimeUtc,
}

/// What it points at. Each key carries the tenant, so none can point into another.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::AuthorId, Column::TenantId)",
        to = "(memberships::Column::Id, memberships::Column::TenantId)"
    )]
    Author,
    #[sea_orm(
        belongs_to = "teams::Entity",
        from = "(Column::TeamId, Column::TenantId)",
        to = "(teams::Column::Id, teams::Column::TenantId)"
    )]
    Team,
}

rule!(OPEN_KEY = "tickets_open_key", "a member has one open ticket with a subject");
rule!(OWN_TEAM = "tickets_team_fkey", "a ticket goes to a team of its own tenant");
rule!(ONE_LINE = "tickets_subject_line_check", "a subject is one line, as that of a mail must be");
rule!(CLOSED_ONCE = "tickets_once_closed_check", "a ticket is closed once, and stays closed");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.name(Column::Subject);
        t.check(ONE_LINE, text::is_one_line(Expr::col(Column::Subject)));
        t.text_enum(|m| &mut m.priority);
        t.unique(OPEN_KEY, [Column::TenantId, Column::AuthorId, Column::Subject])
            .only_where(Column::ClosedAt.is_null());
        t.foreign_key(OWN_TEAM, Relation::Team);
        t.frozen([Column::AuthorId]);
        t.set_once(Column::ClosedAt).named(CLOSED_ONCE);
    }
}

related!(tenant, Author => memberships, Team => teams);
active_model_behavior!();
redacted_debug!();
