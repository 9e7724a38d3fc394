//! Events and task runs.

use std::time::Duration;

use lastro::Db;
use lastro::audit::{
    self, EventFilter, EventId, ExecutionFilter, ExecutionStatus, NewEvent, NewTask, TaskError, TaskExecutionId,
};
use serde_json::{Value as Json, json};
use uuid::Uuid;

use super::run::Run;

#[derive(Clone)]
pub struct Event {
    key: Uuid,
    name: String,
    payload: Json,
    caused_by: Option<TaskExecutionId>,
}

#[derive(Clone)]
pub struct Execution {
    key: Uuid,
    attempt: i32,
    status: ExecutionStatus,
    event: Option<EventId>,
}

pub async fn event(run: &mut Run, db: &dyn Db) {
    let (name, payload) = (run.code(), json!({ "flag": run.odds(2) }));
    let key = Uuid::from_u128(run.rng.u128(..40));
    let caused_by = Some(run.id(|t| &t.executions)).filter(|_| run.odds(2));
    let new = NewEvent { payload: payload.clone(), caused_by, ..NewEvent::new(key, &name.text) };
    let result = audit::record_event(db, run.tenant, new).await;
    let t = run.here().clone();
    let first = t.events.iter().find(|(_, event)| event.key == key);
    let grounds = [
        (name.bad, "events_name_check"),
        (first.is_some_and(|(_, first)| first.name != name.clean), "another name"),
        (first.is_some_and(|(_, first)| first.payload != payload), "another payload"),
        (
            first.is_none() && caused_by.is_some_and(|id| !t.executions.contains_key(&id)),
            "events_caused_by_execution_fkey",
        ),
    ];
    if let Some(row) = run.judge("record_event", result, &grounds) {
        assert!(first.is_none_or(|(id, _)| *id == row.id), "a key is recorded once");
        run.reach_case("record_event", "a repeat", first.is_some());
        run.here().events.entry(row.id).or_insert(Event { key, name: name.clean, payload, caused_by });
    }
}

fn note(run: &mut Run, id: TaskExecutionId, key: Uuid, status: ExecutionStatus, event: Option<EventId>) {
    let executions = &mut run.here().executions;
    let attempt = executions.values().filter(|other| other.key == key).count() as i32 + 1;
    executions.insert(id, Execution { key, attempt, status, event });
}

/// A run commits on its own, so it is taken only outside a transaction.
pub async fn task(run: &mut Run, _: &dyn Db) {
    if run.joined {
        return;
    }
    let (pool, tenant, name, fails) = (run.pool.clone(), run.tenant, run.code(), run.odds(3));
    let (key, event) = (Uuid::from_u128(run.rng.u128(..4)), Some(run.id(|t| &t.events)).filter(|_| run.odds(2)));
    let new = NewTask { event, ..NewTask::new(key, &name.text) };
    let mut started = None;
    let result = audit::run_task(&pool, tenant, new.clone(), async |id| {
        let second = audit::run_task(&pool, tenant, new, async |_| Ok::<_, &str>(())).await;
        started = Some((id, second));
        if fails { Err("declined") } else { Ok(()) }
    });
    let refusal = |result| match result {
        Err(TaskError::NotStarted(error) | TaskError::NotRecorded { error, .. }) => Err(error),
        Ok(()) | Err(TaskError::Failed(_)) => Ok(()),
    };
    let grounds = [
        (name.bad, "task_executions_name_check"),
        (event.is_some_and(|id| !run.here().events.contains_key(&id)), "task_executions_event_fkey"),
    ];
    run.judge("run_task", refusal(result.await), &grounds);
    if let Some((id, second)) = started {
        run.judge("run_task", refusal(second), &[(true, "task_executions_one_running_key")]);
        note(run, id, key, if fails { ExecutionStatus::Failed } else { ExecutionStatus::Succeeded }, event);
    }
}

pub async fn overdue(run: &mut Run, db: &dyn Db) {
    if run.joined {
        return run.agree("abandon_overdue", audit::abandon_overdue(db).await, 0);
    }
    let (pool, key) = (run.pool.clone(), Uuid::from_u128(run.rng.u128(..4)));
    let new = NewTask { deadline: Duration::ZERO, ..NewTask::new(key, "late") };
    let result =
        audit::run_task(&pool, run.tenant, new, async |id| audit::abandon_overdue(db).await.map(|count| (id, count)));
    let Err(TaskError::NotRecorded { outcome: Ok((id, 1)), .. }) = result.await else {
        panic!("the overdue run was not the one abandoned")
    };
    note(run, id, key, ExecutionStatus::Abandoned, None);
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (tenant, event, execution, t) =
        (run.tenant, run.id(|t| &t.events), run.id(|t| &t.executions), run.here().clone());
    let found = audit::event(db, tenant, event).await.map(|row| row.payload);
    run.agree_on_row("event", found, t.events.get(&event).map(|event| event.payload.clone()), "no event");
    let found = audit::execution(db, tenant, execution).await.map(|row| row.status);
    run.agree_on_row("execution", found, t.executions.get(&execution).map(|run| run.status), "no execution");

    let name = run.code();
    let filter = EventFilter {
        name: run.odds(2).then_some(&name.text),
        caused_by: run.odds(3).then_some(execution),
        ..EventFilter::default()
    };
    let expected = t.events.iter().filter(|(_, event)| {
        (filter.name.is_none() || event.name == name.clean)
            && filter.caused_by.is_none_or(|id| event.caused_by == Some(id))
    });
    let list = async |page| audit::events(db, tenant, filter, page).await;
    run.agree_on_list("events", list, |row| row.id, expected.map(|(id, _)| *id)).await;

    let filter = ExecutionFilter {
        task: run.odds(2).then_some(Uuid::from_u128(1)),
        event: run.odds(3).then_some(event),
        ..ExecutionFilter::default()
    };
    let expected = t.executions.values().filter(|run| {
        filter.task.is_none_or(|key| run.key == key) && filter.event.is_none_or(|id| run.event == Some(id))
    });
    let list = async |page| audit::executions(db, tenant, filter, page).await;
    let expected = expected.map(|run| (run.key, run.attempt, run.status));
    run.agree_on_list("executions", list, |row| (row.task_key, row.attempt_number, row.status), expected).await;
}
