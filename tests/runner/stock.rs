//! The runner behind SeaORM's `MigratorTrait`.

use lastro::migration::{History, HistorySource, Migrator, MigratorOf, MigratorTrait};
use lastro::testing::TestDatabase;

use crate::fixtures::*;

struct Notes;

impl HistorySource for Notes {
    fn history() -> History {
        notes(&[])
    }
}

#[tokio::test]
async fn stock_code_migrates_and_lists_steps_without_a_second_history_table() {
    let db = TestDatabase::empty().await;
    let (db, all) = (db.owner(), backbone_steps().len());
    assert_eq!(Migrator::get_pending_migrations(db).await.unwrap().len(), all);
    Migrator::up(db, Some(1)).await.unwrap();
    let applied = Migrator::get_applied_migrations_read_only(db).await.unwrap();
    assert_eq!(applied.iter().map(|it| it.name()).collect::<Vec<_>>(), ["lastro/0001_tenancy"]);
    Migrator::refresh(db).await.unwrap();
    Migrator::down(db, Some(1)).await.unwrap();
    Migrator::status(db).await.unwrap();
    assert_eq!(Migrator::get_applied_migrations(db).await.unwrap().len(), all - 1);
    Migrator::reset(db).await.unwrap();
    assert_eq!(Migrator::get_pending_migrations(db).await.unwrap().len(), all);
    assert!(!exists(db, "seaql_migrations").await);
}

#[tokio::test]
async fn stock_fresh_spares_other_tables_and_refuses_rows() {
    let db = with_notes().await;
    run(db.owner(), "CREATE TABLE unrelated AS SELECT 1").await;
    MigratorOf::<Notes>::fresh(db.owner()).await.unwrap();
    assert_eq!(count(db.owner(), "unrelated").await, 1);
    run(db.service(), "INSERT INTO tags VALUES ('kept')").await;
    assert_says(MigratorOf::<Notes>::fresh(db.owner()).await.unwrap_err(), "LASTRO_DESTROY");
}

#[test]
fn the_file_that_sea_orm_cli_rewrites_holds_nothing_that_it_would_replace() {
    assert!(!include_str!("../../migration/src/lib.rs").contains("vec!["));
}
