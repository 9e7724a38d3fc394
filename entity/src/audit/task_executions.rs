//! One attempt at a task: that it started, and how it ended.

use super::{EventId, events};
use crate::banking::{CredentialVersionId, credential_versions};
use crate::prelude::*;
use crate::tenancy::UserId;

id!(TaskExecutionId);

/// Where a run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text")]
pub enum ExecutionStatus {
    /// It has started, and has not been heard of since.
    #[sea_orm(string_value = "running")]
    Running,
    /// It ended well.
    #[sea_orm(string_value = "succeeded")]
    Succeeded,
    /// It ended in an error, a panic or a cancellation.
    #[sea_orm(string_value = "failed")]
    Failed,
    /// It passed its deadline.
    #[sea_orm(string_value = "abandoned")]
    Abandoned,
}

fn in_an_hour() -> Expr {
    Expr::cust("now() + interval '1 hour'")
}

/// A row of `task_executions`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "task_executions")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: TaskExecutionId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The task, the same in all its attempts.
    pub task_key: Uuid,
    /// A code that says what the task does.
    pub name: String,
    /// Which attempt it is, from 1.
    #[sea_orm(default_value = 1)]
    pub attempt_number: i32,
    /// Where it stands.
    #[sea_orm(default_value = "running")]
    pub status: ExecutionStatus,
    /// The event that set it off.
    pub event_id: Option<EventId>,
    /// The secret that it used.
    pub credential_version_id: Option<CredentialVersionId>,
    /// Who caused it. It has no foreign key: the trail outlives the account.
    pub actor_user_id: Option<UserId>,
    /// What ties it to the rest of one request.
    pub correlation_id: Option<Uuid>,
    /// What it was given.
    #[sea_orm(default_value = "{}")]
    pub input: Json,
    /// What it produced, if it succeeded.
    pub result: Option<Json>,
    /// A code that says why it failed.
    pub failure_reason: Option<String>,
    /// When it started.
    #[sea_orm(default_expr = "now()")]
    pub started_at: DateTimeUtc,
    /// When it counts as abandoned.
    #[sea_orm(default_expr = "in_an_hour()")]
    pub deadline_at: DateTimeUtc,
    /// When it ended.
    pub finished_at: Option<DateTimeUtc>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The event that set it off.
    #[sea_orm(
        belongs_to = "events::Entity",
        from = "(Column::EventId, Column::TenantId)",
        to = "(events::Column::Id, events::Column::TenantId)"
    )]
    Event,
    /// The secret that it used.
    #[sea_orm(
        belongs_to = "credential_versions::Entity",
        from = "(Column::CredentialVersionId, Column::TenantId)",
        to = "(credential_versions::Column::Id, credential_versions::Column::TenantId)"
    )]
    CredentialVersion,
}

rule!(ATTEMPT_KEY = "task_executions_attempt_key", "a task uses an attempt number once");
rule!(ONE_RUNNING_KEY = "task_executions_one_running_key", "a task has one running attempt at a time");
rule!(FROM_ONE = "task_executions_attempt_check", "attempts are numbered from 1");
rule!(
    FINISHED = "task_executions_finished_check",
    "a run has `finished_at`, not before its start, exactly when it is no longer running"
);
rule!(REASON = "task_executions_reason_check", "a run has a failure reason exactly when it failed");
rule!(RESULT = "task_executions_result_check", "only a run that succeeded has a result");
rule!(STARTS_RUNNING = "task_executions_start_check", "a run starts as `running`");
rule!(ENDS_ONCE = "task_executions_end_check", "a run changes once, from `running` to a final status");
rule!(
    OWN_COMMIT = "task_executions_own_commit_rule",
    "a run's start and end are committed on their own, and an overdue run is marked `abandoned`"
);
const BY_TIME: Rule = Rule::new("task_executions_time_idx", "reads the trail in order of time");
const BY_CORRELATION: Rule = Rule::new("task_executions_correlation_idx", "reads the runs of one request");
const BY_DEADLINE: Rule = Rule::new("task_executions_deadline_idx", "finds overdue runs");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        let is = |status| Column::Status.eq(status);
        t.code(Column::Name);
        t.code(Column::FailureReason);
        t.text_enum(|m| &mut m.status);
        t.finite(Column::StartedAt);
        t.finite(Column::DeadlineAt);
        t.finite(Column::FinishedAt);
        t.unique(ATTEMPT_KEY, [Column::TenantId, Column::TaskKey, Column::AttemptNumber]);
        t.unique(ONE_RUNNING_KEY, [Column::TenantId, Column::TaskKey]).only_where(is(ExecutionStatus::Running));
        t.check(FROM_ONE, Column::AttemptNumber.gte(1));
        t.check(
            FINISHED,
            is(ExecutionStatus::Running)
                .eq(Column::FinishedAt.is_null())
                .and(Expr::col(Column::FinishedAt).gte(Expr::col(Column::StartedAt))),
        );
        t.check(REASON, is(ExecutionStatus::Failed).eq(Column::FailureReason.is_not_null()));
        t.check(RESULT, is(ExecutionStatus::Succeeded).or(Column::Result.is_null()));
        t.permanent_except([Column::Status, Column::Result, Column::FailureReason, Column::FinishedAt]);
        t.in_sql(STARTS_RUNNING).about([Column::Status]);
        t.in_sql(ENDS_ONCE).about([Column::Status]);
        t.index(BY_TIME, [Column::TenantId, Column::StartedAt, Column::Id]);
        t.index(BY_CORRELATION, [Column::CorrelationId, Column::TenantId])
            .only_where(Column::CorrelationId.is_not_null());
        t.index(BY_DEADLINE, [Column::DeadlineAt]).only_where(is(ExecutionStatus::Running));
        t.in_application(OWN_COMMIT);
    }
}

related!(tenant, Event => events, CredentialVersion => credential_versions);
active_model_behavior!();
redacted_debug!();
