//! Something that happened, kept for good.

use super::{TaskExecutionId, task_executions};
use crate::prelude::*;
use crate::tenancy::UserId;

id!(EventId);

/// A row of `events`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "events")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: EventId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The caller's key, which makes recording it twice harmless.
    pub event_key: Uuid,
    /// A code that says what happened.
    pub name: String,
    /// The details.
    #[sea_orm(default_value = "{}")]
    pub payload: Json,
    /// Who caused it. It has no foreign key: the trail outlives the account.
    pub actor_user_id: Option<UserId>,
    /// What ties it to the rest of one request.
    pub correlation_id: Option<Uuid>,
    /// The run that caused it.
    pub caused_by_execution_id: Option<TaskExecutionId>,
    /// When it happened.
    #[sea_orm(default_expr = "now()")]
    pub occurred_at: DateTimeUtc,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The run that caused it.
    #[sea_orm(
        belongs_to = "task_executions::Entity",
        from = "(Column::CausedByExecutionId, Column::TenantId)",
        to = "(task_executions::Column::Id, task_executions::Column::TenantId)"
    )]
    Cause,
}

rule!(EVENT_KEY = "events_event_key", "a tenant records an event once");
rule!(SAME_EVENT = "events_repeat_rule", "an event that repeats a key has the same name and payload");
const BY_TIME: Rule = Rule::new("events_time_idx", "reads the trail in order of time");
const BY_NAME: Rule = Rule::new("events_name_idx", "reads the events of one name");
const BY_CORRELATION: Rule = Rule::new("events_correlation_idx", "reads the events of one request");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.code(Column::Name);
        t.finite(Column::OccurredAt);
        t.unique(EVENT_KEY, [Column::TenantId, Column::EventKey]);
        t.permanent();
        t.index(BY_TIME, [Column::TenantId, Column::OccurredAt, Column::Id]);
        t.index(BY_NAME, [Column::TenantId, Column::Name, Column::OccurredAt, Column::Id]);
        t.index(BY_CORRELATION, [Column::CorrelationId, Column::TenantId])
            .only_where(Column::CorrelationId.is_not_null());
        t.in_application(SAME_EVENT);
    }
}

related!(tenant);
active_model_behavior!();
redacted_debug!();
