//! Where stock SeaORM's writes meet generated columns, defaults and partial keys.

use lastro::entity::access::{AccessProfileId, Scope, access_profiles};
use lastro::entity::audit::{ExecutionStatus, task_executions};
use lastro::entity::declare::text;
use lastro::sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use lastro::sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, DbErr, EntityTrait, IntoActiveModel, TransactionTrait,
};
use lastro::{Error, RuleKind, TenantId, chrono, uuid::Uuid};

use crate::world::World;

fn sqlstate(error: DbErr) -> String {
    match Error::from(error) {
        Error::Driver(fault) => fault.sqlstate().unwrap().to_owned(),
        other => panic!("{other}"),
    }
}

async fn profile(world: &World) -> access_profiles::Model {
    let found = access_profiles::Entity::find_by_id(AccessProfileId(12)).one(&world.service);
    found.await.unwrap().unwrap()
}

fn new_run(task_key: Uuid) -> task_executions::ActiveModel {
    task_executions::ActiveModel {
        tenant_id: Set(TenantId(1)),
        task_key: Set(task_key),
        name: Set("report.fetch".into()),
        ..Default::default()
    }
}

#[tokio::test]
async fn a_profile_is_renamed_through_an_active_model_with_every_field_set() {
    let world = World::new().await;
    let mut row = profile(&world).await.into_active_model().reset_all();
    row.name = Set("Renamed".into());
    row.save(&world.service).await.unwrap();
    let saved = profile(&world).await;
    assert_eq!((saved.name.as_str(), saved.scope), ("Renamed", Scope::Broker));
}

#[tokio::test]
async fn the_entitys_own_insert_runs_no_hook_so_computed_columns_must_be_left_out() {
    let world = World::new().await;
    let mut row = profile(&world).await.into_active_model();
    row.name = Set("Copy".into());
    let insert = |row| access_profiles::Entity::insert_many([row]).exec(&world.service);
    assert_eq!(sqlstate(insert(row.clone()).await.unwrap_err()), "428C9");
    row.id.take();
    row.scope.take();
    insert(row).await.unwrap();
}

#[tokio::test]
async fn a_field_left_out_takes_its_default_unless_another_row_of_the_insert_sets_it() {
    let world = World::new().await;
    let run = new_run(Uuid::new_v4()).insert(&world.service).await.unwrap();
    assert_eq!((run.attempt_number, run.status), (1, ExecutionStatus::Running));
    assert_eq!(run.deadline_at - run.started_at, chrono::Duration::hours(1));

    let mut second = new_run(Uuid::new_v4());
    second.attempt_number = Set(2);
    let mixed = task_executions::Entity::insert_many([new_run(Uuid::new_v4()), second]);
    let Error::Violation(violation) = Error::from(mixed.exec(&world.service).await.unwrap_err()) else {
        panic!("the missing value is sent as NULL");
    };
    assert_eq!(violation.kind(), RuleKind::NotNull);
}

#[tokio::test]
async fn an_upsert_on_a_partial_key_keeps_working_only_with_a_literal_predicate() {
    use task_executions::Column;

    let world = World::new().await;
    let tx = world.service.begin().await.unwrap();
    let repeat = async |running: Expr| {
        for _ in 0..8 {
            let mut conflict = OnConflict::columns([Column::TenantId, Column::TaskKey]);
            conflict.target_and_where(running.clone()).update_column(Column::Name);
            let run = new_run(Uuid::new_v4());
            task_executions::Entity::insert(run).on_conflict(conflict).exec(&tx).await?;
        }
        Ok(())
    };
    repeat(Expr::col(Column::Status).eq(text::literal("running"))).await.unwrap();
    let bound = repeat(ColumnTrait::eq(&Column::Status, ExecutionStatus::Running)).await;
    assert_eq!(sqlstate(bound.unwrap_err()), "42P10");
}

#[tokio::test]
async fn a_commit_after_a_swallowed_error_saves_nothing_unless_a_savepoint_held_the_error() {
    let world = World::new().await;
    for with_savepoint in [false, true] {
        let (tx, key) = (world.service.begin().await.unwrap(), Uuid::new_v4());
        let run = new_run(key).insert(&tx).await.unwrap();
        if with_savepoint {
            let savepoint = tx.begin().await.unwrap();
            new_run(key).insert(&savepoint).await.unwrap_err();
            savepoint.rollback().await.unwrap();
        } else {
            new_run(key).insert(&tx).await.unwrap_err();
        }
        tx.commit().await.unwrap();
        let kept = task_executions::Entity::find_by_id(run.id).one(&world.service).await.unwrap();
        assert_eq!(kept.is_some(), with_savepoint);
    }
}
