//! Wraps an async task so that its start and its outcome reach the trail.

use std::panic::{AssertUnwindSafe, resume_unwind};
use std::time::Duration;

use futures_util::FutureExt;
use sea_orm::{DatabaseConnection, Statement};
use serde::Serialize;
use tokio::sync::oneshot;
use tracing::{Instrument, instrument};

use super::outcome::Outcome;
use super::{Failure, NewTask, TaskExecutionId, executions};
use crate::{Error, Result, TenantId};

/// Why [`run_task`] has no value to give.
#[derive(thiserror::Error)]
pub enum TaskError<T, E> {
    /// The start was refused or could not be recorded, so the work was not run.
    #[error("the task was not started: {0}")]
    NotStarted(Error),
    /// The work failed, and the trail says so.
    #[error(transparent)]
    Failed(E),
    /// The work ended, but the trail does not say how: the run had been abandoned, or the
    /// database stayed out of reach.
    #[error("the task ended, but its outcome was not recorded: {error}")]
    NotRecorded {
        /// What the work returned.
        outcome: Result<T, E>,
        /// Why that was not recorded.
        error: Error,
    },
}

impl<T, E: std::fmt::Debug> std::fmt::Debug for TaskError<T, E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotStarted(error) => f.debug_tuple("NotStarted").field(error).finish(),
            Self::Failed(error) => f.debug_tuple("Failed").field(error).finish(),
            Self::NotRecorded { error, .. } => {
                f.debug_struct("NotRecorded").field("error", error).finish_non_exhaustive()
            }
        }
    }
}

/// Runs `work` as the next attempt of a task, and records how it went.
///
/// The start and the end are committed on their own, so the trail keeps a run whose work rolled
/// back. A value is stored as the result, and an error as its [code](Failure). A panic is recorded
/// as `panicked` and then goes on; dropping this future is recorded as `cancelled`. While another
/// attempt is running, this one is refused with `task_executions::ONE_RUNNING_KEY`.
#[instrument(skip_all, fields(%tenant))]
pub async fn run_task<T, E, F>(
    pool: &DatabaseConnection,
    tenant: TenantId,
    task: NewTask<'_>,
    work: impl FnOnce(TaskExecutionId) -> F,
) -> Result<T, TaskError<T, E>>
where
    T: Serialize,
    E: Failure,
    F: Future<Output = Result<T, E>>,
{
    let start = task.start(tenant).map_err(TaskError::NotStarted)?;
    let (report_start, started) = oneshot::channel();
    let (report_end, ended) = oneshot::channel();
    let recorder = tokio::spawn(record(pool.clone(), tenant, start, report_start, ended).in_current_span());
    let run = started.await.unwrap_or_else(|_| Err(shut_down())).map_err(TaskError::NotStarted)?;

    let returned = AssertUnwindSafe(async { work(run).await }).catch_unwind().await;
    // A recorder that is gone reports that below.
    let _ = report_end.send(match &returned {
        Ok(Ok(value)) => Outcome::succeeded(value),
        Ok(Err(error)) => Outcome::failed(error.code()),
        Err(_) => Outcome::failed("panicked"),
    });
    let recorded = recorder.await.unwrap_or_else(|_| Err(shut_down()));
    let outcome = returned.unwrap_or_else(|panic| resume_unwind(panic));
    match recorded {
        Ok(()) => outcome.map_err(TaskError::Failed),
        Err(error) => Err(TaskError::NotRecorded { outcome, error }),
    }
}

fn shut_down() -> Error {
    sea_orm::DbErr::Custom("the runtime is shutting down".to_owned()).into()
}

/// Both writes belong to a task of their own, which the caller's cancellation does not reach.
async fn record(
    pool: DatabaseConnection,
    tenant: TenantId,
    start: Statement,
    report_start: oneshot::Sender<Result<TaskExecutionId>>,
    ended: oneshot::Receiver<Outcome>,
) -> Result<()> {
    let started = executions::start(&pool, start).await.map(|run| run.id);
    let run = started.as_ref().ok().copied();
    // A caller that is gone has dropped its other channel too, and that is the cancellation.
    let _ = report_start.send(started);
    let Some(run) = run else { return Ok(()) };

    let outcome = ended.await.unwrap_or_else(|_| Outcome::failed("cancelled"));
    let mut pauses = [10, 100, 500, 2_000, 5_000].map(Duration::from_millis).into_iter();
    loop {
        match (executions::finish(&pool, tenant, run, &outcome).await, pauses.next()) {
            (Err(Error::Driver(_) | Error::Retry), Some(pause)) => tokio::time::sleep(pause).await,
            (recorded, _) => {
                return recorded.inspect_err(|error| tracing::warn!(%run, %error, "a run's end was not recorded"));
            }
        }
    }
}
