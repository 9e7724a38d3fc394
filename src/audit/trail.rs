//! Reading the trail, oldest first.

use chrono::{DateTime, Utc};
use lastro_entity::audit::{events, task_executions};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, Condition, DbBackend, EntityTrait, QueryFilter, QueryOrder, QueryTrait};
use tracing::instrument;
use uuid::Uuid;

use super::{EventId, TaskExecutionId};
use crate::db::{self, Db};
use crate::{Page, Paged, Result, TenantId, limits};

/// A place in the trail: the key by which it is paged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment<Id> {
    /// When the event occurred, or the run started.
    pub at: DateTime<Utc>,
    /// Its id, which orders those of one instant.
    pub id: Id,
}

/// Which events to read. Every field that is set must match.
#[derive(Clone, Copy, Default)]
pub struct EventFilter<'a> {
    /// Those with this name.
    pub name: Option<&'a str>,
    /// Those of one request.
    pub correlation: Option<Uuid>,
    /// Those that a run caused.
    pub caused_by: Option<TaskExecutionId>,
    /// Those that occurred at this instant or later.
    pub since: Option<DateTime<Utc>>,
    /// Those that occurred before this instant.
    pub until: Option<DateTime<Utc>>,
}

/// Which runs to read. Every field that is set must match.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExecutionFilter {
    /// The attempts of one task.
    pub task: Option<Uuid>,
    /// Those that an event set off.
    pub event: Option<EventId>,
    /// Those of one request.
    pub correlation: Option<Uuid>,
    /// Those that started at this instant or later.
    pub since: Option<DateTime<Utc>>,
    /// Those that started before this instant.
    pub until: Option<DateTime<Utc>>,
}

/// Reads an event.
#[instrument(skip_all, fields(%tenant))]
pub async fn event(db: &dyn Db, tenant: TenantId, event: EventId) -> Result<events::Model> {
    db::rows::get::<events::Entity>(db, tenant, event, "event").await
}

/// Reads a run.
#[instrument(skip_all, fields(%tenant))]
pub async fn execution(db: &dyn Db, tenant: TenantId, run: TaskExecutionId) -> Result<task_executions::Model> {
    db::rows::get::<task_executions::Entity>(db, tenant, run, "execution").await
}

/// A tenant's events, in the order in which they occurred.
#[instrument(skip_all, fields(%tenant))]
pub async fn events(
    db: &dyn Db,
    tenant: TenantId,
    filter: EventFilter<'_>,
    page: Page<Moment<EventId>>,
) -> Result<Paged<events::Model, Moment<EventId>>> {
    use events::Column;
    let name = filter.name.map(|name| limits::text("name", name)).transpose()?;
    let matching = Condition::all()
        .add(Column::TenantId.eq(tenant))
        .add_option(name.map(|name| Column::Name.eq(name)))
        .add_option(filter.correlation.map(|id| Column::CorrelationId.eq(id)))
        .add_option(filter.caused_by.map(|id| Column::CausedByExecutionId.eq(id)));
    let rows = in_order::<events::Entity, _>(
        db,
        matching,
        (Column::OccurredAt, Column::Id),
        (filter.since, filter.until),
        page,
    );
    Ok(page.of(rows.await?, |row| Moment { at: row.occurred_at, id: row.id }))
}

/// A tenant's runs, in the order in which they started.
#[instrument(skip_all, fields(%tenant))]
pub async fn executions(
    db: &dyn Db,
    tenant: TenantId,
    filter: ExecutionFilter,
    page: Page<Moment<TaskExecutionId>>,
) -> Result<Paged<task_executions::Model, Moment<TaskExecutionId>>> {
    use task_executions::{Column, Entity};
    let matching = Condition::all()
        .add(Column::TenantId.eq(tenant))
        .add_option(filter.task.map(|key| Column::TaskKey.eq(key)))
        .add_option(filter.event.map(|id| Column::EventId.eq(id)))
        .add_option(filter.correlation.map(|id| Column::CorrelationId.eq(id)));
    let rows = in_order::<Entity, _>(db, matching, (Column::StartedAt, Column::Id), (filter.since, filter.until), page);
    Ok(page.of(rows.await?, |row| Moment { at: row.started_at, id: row.id }))
}

async fn in_order<E: EntityTrait, Id: Copy + Into<i64>>(
    db: &dyn Db,
    mut matching: Condition,
    (time, id): (E::Column, E::Column),
    (since, until): (Option<DateTime<Utc>>, Option<DateTime<Utc>>),
    page: Page<Moment<Id>>,
) -> Result<Vec<E::Model>> {
    if let Some(since) = since {
        matching = matching.add(time.gte(limits::instant("since", since)?));
    }
    if let Some(until) = until {
        matching = matching.add(time.lt(limits::instant("until", until)?));
    }
    if let Some(last) = page.key() {
        let last = [Expr::val(limits::instant("page", last.at)?), Expr::val(last.id.into())];
        matching = matching.add(Expr::tuple([Expr::col(time), Expr::col(id)]).gt(Expr::tuple(last)));
    }
    let query = E::find().filter(matching).order_by_asc(time).order_by_asc(id).build(DbBackend::Postgres);
    db::read(db, page.bound(query)).await?.all()
}
