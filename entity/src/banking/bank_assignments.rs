//! A period in which a broker holds a bank login.
//!
//! Bank reports name only the login, so who held it at an instant must never have two answers.

use super::{BankUserId, bank_users};
use crate::prelude::*;
use crate::tenancy::{BrokerId, brokers};

id!(BankAssignmentId);

/// A row of `bank_assignments`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "bank_assignments")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: BankAssignmentId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The login.
    pub bank_user_id: BankUserId,
    /// Who holds it.
    pub broker_id: BrokerId,
    /// The first instant of the period.
    pub starts_at: DateTimeUtc,
    /// The first instant after it, or none while it is open.
    pub ends_at: Option<DateTimeUtc>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The login.
    #[sea_orm(
        belongs_to = "bank_users::Entity",
        from = "(Column::BankUserId, Column::TenantId)",
        to = "(bank_users::Column::Id, bank_users::Column::TenantId)"
    )]
    BankUser,
    /// Who holds it.
    #[sea_orm(
        belongs_to = "brokers::Entity",
        from = "(Column::BrokerId, Column::TenantId)",
        to = "(brokers::Column::Id, brokers::Column::TenantId)"
    )]
    Broker,
}

rule!(ONE_OPEN_KEY = "bank_assignments_one_open_key", "one broker at a time holds a bank login");
rule!(
    NO_GAP = "bank_assignments_hand_over_rule",
    "a hand-over closes one period and opens the next at the same instant"
);
const BY_START: Rule = Rule::new("bank_assignments_start_idx", "finds who held a login at an instant");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.period(Column::StartsAt, Column::EndsAt);
        t.one_at_a_time(ONE_OPEN_KEY, [Column::TenantId, Column::BankUserId], (Column::StartsAt, Column::EndsAt));
        t.index(BY_START, [Column::BankUserId, Column::TenantId, Column::StartsAt]);
        t.in_application(NO_GAP);
    }
}

related!(tenant, BankUser => bank_users, Broker => brokers);
active_model_behavior!();
redacted_debug!();
