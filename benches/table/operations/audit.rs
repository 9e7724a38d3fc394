//! The calls of `lastro::audit`.

use lastro::Page;
use lastro::audit::*;
use lastro::uuid::Uuid;

use super::page;
use super::probe::{Probe, call};
use crate::harness::Result;
use crate::world::Member;

pub async fn read(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let (own, key) = (it.tenant, Some(Uuid::from_u128(it.id as u128)));
    let (id, run) = (EventId(it.id), TaskExecutionId(it.id));
    let at = call!(probe, event(own, id)).occurred_at;
    let all = EventFilter::default();
    call!(probe, events(own, all, page()));
    call!(probe, events(own, all, Page::after(Moment { at, id }, 5)) as "events, a later page");
    for (name, filter) in [
        ("events, by name", EventFilter { name: Some("event.1"), ..all }),
        ("events, by correlation", EventFilter { correlation: key, ..all }),
        ("events, by cause", EventFilter { caused_by: Some(run), ..all }),
        ("events, by time", EventFilter { since: Some(at), until: Some(lastro::chrono::Utc::now()), ..all }),
    ] {
        assert!(!call!(probe, events(own, filter, page()) as name).items.is_empty());
    }

    call!(probe, execution(own, run));
    let all = ExecutionFilter::default();
    for (name, filter) in [
        ("executions", all),
        ("executions, by task", ExecutionFilter { task: key, ..all }),
        ("executions, by event", ExecutionFilter { event: Some(id), ..all }),
        ("executions, by correlation", ExecutionFilter { correlation: key, ..all }),
        ("executions, by time", ExecutionFilter { since: Some(at), ..all }),
    ] {
        assert!(!call!(probe, executions(own, filter, page()) as name).items.is_empty());
    }
    Ok(())
}

pub async fn write(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let new = NewEvent::new(Uuid::now_v7(), "order.placed");
    call!(probe, record_event(it.tenant, new.clone()));
    call!(probe, record_event(it.tenant, new) as "record_event, repeated");
    call!(probe, abandon_overdue());
    Ok(())
}

pub async fn on_pool(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let task = NewTask { event: Some(EventId(it.id)), ..NewTask::new(Uuid::now_v7(), "statement.fetch") };
    let run = run_task(probe.pool, it.tenant, task, |_| async { Ok::<_, lastro::Error>(1) });
    assert!(probe.call("run_task", async { Ok(run.await.is_ok()) }).await?);
    Ok(())
}
