use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use lastro::audit::{self, EventFilter, ExecutionFilter, ExecutionStatus::*, NewEvent, NewTask, TaskError};
use lastro::entity::audit::task_executions::{self, ONE_RUNNING_KEY};
use lastro::{Error, Page, TenantTransaction, limits, tenancy};
use serde_json::json;
use uuid::Uuid;

use crate::world::{World, count, until};

type Work<T> = Result<T, &'static str>;

fn task() -> NewTask<'static> {
    NewTask::new(Uuid::new_v4(), "statement.fetch")
}

async fn runs(w: &World, filter: ExecutionFilter) -> Vec<task_executions::Model> {
    audit::executions(w.db(), w.tenant, filter, Page::default()).await.unwrap().items
}

async fn attempts(w: &World, task: &NewTask<'_>) -> Vec<task_executions::Model> {
    runs(w, ExecutionFilter { task: Some(task.key), ..Default::default() }).await
}

#[tokio::test]
async fn an_error_a_panic_and_a_value_each_reach_the_trail() {
    let (w, task) = (World::new().await, task());
    let failed = audit::run_task(w.db(), w.tenant, task.clone(), |_| async { Work::<()>::Err("bank.down") }).await;
    assert!(matches!(failed, Err(TaskError::Failed("bank.down"))));
    let wordy = audit::run_task(w.db(), w.tenant, task.clone(), |_| async { Work::<()>::Err("Password: hunter2") });
    assert!(wordy.await.is_err());
    let panics = audit::run_task::<(), &str, _>(w.db(), w.tenant, task.clone(), |_| async { panic!("on purpose") });
    assert!(AssertUnwindSafe(panics).catch_unwind().await.is_err());
    assert_eq!(audit::run_task(w.db(), w.tenant, task.clone(), |_| async { Work::Ok(42) }).await.unwrap(), 42);

    let trail = attempts(&w, &task).await;
    let seen: Vec<_> =
        trail.iter().map(|run| (run.attempt_number, run.status, run.failure_reason.as_deref())).collect();
    assert_eq!(
        seen,
        [
            (1, Failed, Some("bank.down")),
            (2, Failed, Some("error")),
            (3, Failed, Some("panicked")),
            (4, Succeeded, None)
        ]
    );
    assert_eq!(trail[3].result, Some(json!(42)));
}

#[tokio::test]
async fn a_dropped_task_is_recorded_as_cancelled_even_before_its_work_began() {
    let w = World::new().await;
    let (began, has_begun) = tokio::sync::oneshot::channel();
    let midway = audit::run_task(w.db(), w.tenant, task(), |_| async {
        began.send(()).unwrap();
        std::future::pending::<Work<()>>().await
    });
    tokio::select! { _ = midway => unreachable!(), _ = has_begun => {} }
    assert!(audit::run_task(w.db(), w.tenant, task(), |_| async { Work::Ok(()) }).now_or_never().is_none());
    until(w.db(), "SELECT FROM lastro.task_executions WHERE failure_reason = 'cancelled' HAVING count(*) = 2").await;
}

#[tokio::test]
async fn the_trail_keeps_a_run_whose_work_rolled_back() {
    let (w, task) = (World::new().await, task());
    let failed = audit::run_task(w.db(), w.tenant, task.clone(), |_| async {
        let tx = TenantTransaction::begin(w.db(), w.tenant).await?;
        tenancy::create_team(&tx, w.tenant, "Sales").await?;
        tenancy::create_team(&tx, w.tenant, "Sales").await?;
        tx.commit().await
    });
    assert!(failed.await.is_err());
    assert_eq!(count(w.db(), "lastro.teams").await, 0);
    assert_eq!(attempts(&w, &task).await[0].failure_reason.as_deref(), Some("teams_name_key"));
}

#[tokio::test]
async fn no_result_keeps_a_run_from_ending() {
    let (w, task) = (World::new().await, task());
    for result in [json!({ "a\0": "b\0" }), json!("x".repeat(limits::JSON_BYTES))] {
        let returned = audit::run_task(w.db(), w.tenant, task.clone(), |_| async { Work::Ok(result.clone()) }).await;
        assert_eq!(returned.unwrap(), result);
    }
    let trail = attempts(&w, &task).await;
    assert_eq!(trail[0].result, Some(json!({ "a\u{fffd}": "b\u{fffd}" })));
    assert!(trail[1].status == Succeeded && trail[1].result.as_ref().unwrap()["omitted"].is_string());
}

#[tokio::test]
async fn a_running_attempt_blocks_the_next_until_it_is_overdue() {
    let (w, task) = (World::new().await, task());
    let another = || audit::run_task(w.db(), w.tenant, task.clone(), |_| async { Work::Ok(()) });
    let blocks = audit::run_task(w.db(), w.tenant, task.clone(), |_| async {
        assert!(matches!(another().await, Err(TaskError::NotStarted(error)) if error.rule() == Some(ONE_RUNNING_KEY)));
        assert_eq!(audit::abandon_overdue(w.db()).await.unwrap(), 0);
        Work::Ok(())
    });
    blocks.await.unwrap();

    let overdue = NewTask { deadline: Duration::ZERO, ..task.clone() };
    let displaced =
        audit::run_task(w.db(), w.tenant, overdue.clone(), |_| async { Work::Ok(another().await.is_ok()) }).await;
    assert!(matches!(displaced, Err(TaskError::NotRecorded { outcome: Ok(true), error: Error::NotFound(_) })));
    let swept = audit::run_task(w.db(), w.tenant, overdue, |_| audit::abandon_overdue(w.db())).await;
    assert!(matches!(swept, Err(TaskError::NotRecorded { outcome: Ok(1), .. })));
    let statuses: Vec<_> = attempts(&w, &task).await.iter().map(|run| run.status).collect();
    assert_eq!(statuses, [Succeeded, Abandoned, Succeeded, Abandoned]);
}

#[tokio::test]
async fn the_trail_leads_from_an_event_to_its_run_and_on_to_what_that_caused() {
    let w = World::new().await;
    audit::run_task(w.db(), w.tenant, task(), |_| async { Work::Ok(()) }).await.unwrap();
    let cause = audit::record_event(w.db(), w.tenant, NewEvent::new(Uuid::new_v4(), "asked")).await.unwrap().id;
    let task = NewTask { event: Some(cause), correlation: Some(Uuid::new_v4()), ..task() };
    let work = audit::run_task(w.db(), w.tenant, task.clone(), |run| {
        let effect = NewEvent { caused_by: Some(run), ..NewEvent::new(Uuid::new_v4(), "fetched") };
        audit::record_event(w.db(), w.tenant, effect).map(move |recorded| recorded.map(|_| run))
    });
    let run = audit::execution(w.db(), w.tenant, work.await.unwrap()).await.unwrap();

    let all = ExecutionFilter::default();
    for filter in [
        ExecutionFilter { event: Some(cause), ..all },
        ExecutionFilter { correlation: task.correlation, ..all },
        ExecutionFilter { since: Some(run.started_at), ..all },
    ] {
        assert_eq!(runs(&w, filter).await, std::slice::from_ref(&run));
    }
    let filter = EventFilter { caused_by: Some(run.id), ..Default::default() };
    let effects = audit::events(w.db(), w.tenant, filter, Page::default()).await.unwrap().items;
    assert_eq!(effects.iter().map(|event| event.name.as_str()).collect::<Vec<_>>(), ["fetched"]);
}
