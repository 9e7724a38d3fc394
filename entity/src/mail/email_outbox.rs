//! A helper table with one narrow row for each attempt still to send.
//!
//! Triggers on `email_delivery_attempts` fill and empty it. Workers keep their claims here, which
//! spares the history a rewrite for each claim.

use super::EmailAttemptId;
use crate::prelude::*;

/// A row of `email_outbox`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "email_outbox")]
pub struct Model {
    /// The attempt.
    #[sea_orm(primary_key, auto_increment = false)]
    pub attempt_id: EmailAttemptId,
    /// The tenant.
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    /// When a worker next acts on it: to send it or, once it is claimed, to give it up.
    #[sea_orm(default_expr = "now()")]
    pub due_at: DateTimeUtc,
    /// The token of whoever is sending it.
    pub claim: Option<Uuid>,
}

/// What it points at. Attempts are permanent, so a key would guard nothing and cost each request.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

rule!(KEEPS_QUEUED = "email_outbox_keep_check", "no DELETE or TRUNCATE takes a queued attempt out of the outbox");
rule!(
    ONLY_QUEUED = "email_outbox_queued_rule",
    "a worker is handed only attempts that are queued, and only those of active tenants"
);
const WAITING: Rule = Rule::new("email_outbox_waiting_idx", "finds each tenant's mail that is due");
const CLAIMED: Rule = Rule::new("email_outbox_claimed_idx", "finds claims that have expired");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_helper(Column::TenantId);
        t.frozen([Column::AttemptId]);
        t.in_sql(KEEPS_QUEUED);
        t.in_application(ONLY_QUEUED);
        t.index(WAITING, [Column::TenantId, Column::DueAt]).only_where(Column::Claim.is_null());
        t.index(CLAIMED, [Column::DueAt]).only_where(Column::Claim.is_not_null());
    }
}

active_model_behavior!();
redacted_debug!();
