//! One message in a ticket's conversation.

use lastro::entity::prelude::*;
use lastro::entity::tenancy::{MembershipId, memberships};

use crate::tickets::{self, TicketId};

id!(ReplyId);

/// A row of `replies`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "replies")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: ReplyId,
    pub tenant_id: TenantId,
    pub ticket_id: TicketId,
    pub author_id: MembershipId,
    pub body: String,
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "tickets::Entity",
        from = "(Column::TicketId, Column::TenantId)",
        to = "(tickets::Column::Id, tickets::Column::TenantId)"
    )]
    Ticket,
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::AuthorId, Column::TenantId)",
        to = "(memberships::Column::Id, memberships::Column::TenantId)"
    )]
    Author,
}

rule!(SAYS_SOMETHING = "replies_body_check", "a reply is not blank");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.check(SAYS_SOMETHING, text::is_not_blank(Expr::col(Column::Body)));
        t.max_length(Column::Body, 10_000);
        t.permanent();
    }
}

related!(tenant, Ticket => tickets, Author => memberships);
active_model_behavior!();
redacted_debug!();
