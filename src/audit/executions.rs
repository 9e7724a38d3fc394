//! The three writes in a run's life: its start, its end, and its abandonment.

use std::time::Duration;

use lastro_entity::audit::task_executions::{self, ONE_RUNNING_KEY};
use sea_orm::{DatabaseConnection, Statement};
use serde_json::{Value as Json, json};
use tracing::instrument;
use uuid::Uuid;

use super::outcome::Outcome;
use super::{EventId, TaskExecutionId};
use crate::banking::CredentialVersionId;
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::tenancy::UserId;
use crate::{Error, Result, TenantId, limits};

/// A run that is about to start.
#[derive(Clone)]
pub struct NewTask<'a> {
    /// The task, the same in all its attempts. A job queue's id for the job suits.
    pub key: Uuid,
    /// A code that says what it does.
    pub name: &'a str,
    /// What it is given.
    pub input: Json,
    /// The event that set it off.
    pub event: Option<EventId>,
    /// The secret that it uses.
    pub credential_version: Option<CredentialVersionId>,
    /// Who caused it.
    pub actor: Option<UserId>,
    /// What ties it to the rest of one request.
    pub correlation: Option<Uuid>,
    /// How long until it counts as abandoned: at most a year. The work is not stopped then.
    pub deadline: Duration,
}

impl<'a> NewTask<'a> {
    /// A run with an empty input and an hour to end.
    pub fn new(key: Uuid, name: &'a str) -> Self {
        let deadline = Duration::from_secs(60 * 60);
        Self {
            key,
            name,
            input: json!({}),
            event: None,
            credential_version: None,
            actor: None,
            correlation: None,
            deadline,
        }
    }

    /// The statement that starts the task's next attempt, after abandoning an overdue one.
    pub(super) fn start(&self, tenant: TenantId) -> Result<Statement> {
        if self.deadline > Duration::from_secs(366 * 24 * 60 * 60) {
            return Err(Error::invalid("deadline", "is more than a year"));
        }
        // Counting `overdue` makes that update happen before the insert.
        let start = format!(
            "WITH overdue AS ({} AND tenant_id = $1 AND task_key = $2 RETURNING id)
             INSERT INTO lastro.task_executions AS r (
                 tenant_id, task_key, name, input, event_id, credential_version_id, actor_user_id, correlation_id,
                 started_at, deadline_at, attempt_number)
             SELECT $1, $2, $3, $4::jsonb, $5, $6, $7, $8, {NOW}, {NOW} + make_interval(secs => $9), (
                 SELECT coalesce(max(attempt_number), 0) + 1 FROM lastro.task_executions
                 WHERE tenant_id = $1 AND task_key = $2)
             FROM (SELECT count(*) FROM overdue) AS abandoned
             ON CONFLICT DO NOTHING RETURNING r.*",
            abandon()
        );
        Ok(sql!(task_executions::Entity => start,
            tenant, self.key, limits::text("name", self.name)?, limits::json("input", &self.input)?,
            self.event, self.credential_version, self.actor, self.correlation, self.deadline.as_secs_f64(),
        ))
    }
}

pub(super) async fn start(pool: &DatabaseConnection, statement: Statement) -> Result<task_executions::Model> {
    // Whichever of the two keys the insert met, another attempt got there first.
    let started = crate::retry(|| db::write(pool, statement.clone())).await?;
    started.optional()?.ok_or_else(|| Error::violating(ONE_RUNNING_KEY))
}

/// Ends a run. Repeating that is harmless, so it can follow a reply that was lost.
pub(super) async fn finish(
    pool: &DatabaseConnection,
    tenant: TenantId,
    run: TaskExecutionId,
    outcome: &Outcome,
) -> Result<()> {
    let (status, result, reason) = outcome.columns();
    let finish = format!(
        "WITH ended AS (
             UPDATE lastro.task_executions
             SET status = $3, result = $4::jsonb, failure_reason = $5, finished_at = greatest({NOW}, started_at)
             WHERE tenant_id = $1 AND id = $2 AND status = 'running' RETURNING id)
         SELECT id FROM ended
         UNION ALL
         SELECT id FROM lastro.task_executions WHERE tenant_id = $1 AND id = $2 AND status = $3"
    );
    db::write(pool, sql!(finish, tenant, run, status, result, reason)).await?.found("running execution")
}

/// Marks every run that is past its deadline `abandoned`, and says how many there were.
///
/// It covers all tenants, or one inside a tenant transaction. Starting a task does the same for
/// that task, so this only keeps the trail current.
#[instrument(skip_all)]
pub async fn abandon_overdue(db: &dyn Db) -> Result<u64> {
    let sweep = format!(
        "WITH overdue AS ({} AND id = ANY (ARRAY(
                 SELECT id FROM lastro.task_executions WHERE status = 'running' AND deadline_at <= {NOW}
                 FOR NO KEY UPDATE SKIP LOCKED))
             RETURNING id)
         SELECT count(*) FROM overdue",
        abandon()
    );
    db::write(db, sql!(sweep)).await?.value("count").map(i64::unsigned_abs)
}

fn abandon() -> String {
    format!(
        "UPDATE lastro.task_executions SET status = 'abandoned', finished_at = greatest({NOW}, started_at)
         WHERE status = 'running' AND deadline_at <= {NOW}"
    )
}
