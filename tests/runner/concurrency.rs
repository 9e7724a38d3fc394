//! Several migrators at once, and one that dies.

use futures_util::future::{join, join_all};
use lastro::migration::{History, connect, roles};
use lastro::testing::TestDatabase;
use sea_orm::{DatabaseTransaction, TransactionTrait};

use crate::fixtures::*;

/// A step that asks for advisory lock 7 waits until this transaction ends.
async fn close_gate(db: &TestDatabase) -> DatabaseTransaction {
    let gate = db.superuser().begin().await.unwrap();
    run(&gate, "SELECT pg_advisory_xact_lock(7)").await;
    gate
}

async fn until_someone_is_at_the_gate(db: &TestDatabase) {
    until(async || count(db.superuser(), &format!("{ADVISORY_LOCKS} AND NOT granted")).await > 0).await;
}

#[tokio::test]
async fn eight_processes_at_once_all_succeed_and_apply_each_step_once() {
    let db = TestDatabase::empty().await;
    let reports = join_all((0..8).map(async |_| json(&mut lastro(&["up", "-u", db.owner_url()])).await)).await;
    let applied = reports.iter().flat_map(|report| report["applied"].as_array().unwrap());
    let mut steps: Vec<_> = applied.map(|change| change["step"].as_str().unwrap()).collect();
    steps.sort();
    assert_eq!(steps, backbone_steps());
    assert_eq!(roles::drift(db.owner()).await.unwrap(), []);
}

#[tokio::test]
async fn five_migrators_at_once_and_then_a_sixth_leave_no_lock_in_their_open_pools() {
    let (db, history) = (TestDatabase::empty().await, History::lastro());
    let strict = "SET default_transaction_isolation = 'serializable'";
    run(db.superuser(), &format!("ALTER DATABASE {} {strict}", db.name())).await;
    let pools = join_all((0..6).map(async |_| connect(db.owner_url()).await.unwrap())).await;
    for outcome in join_all(pools[..5].iter().map(|pool| history.up(pool))).await {
        outcome.unwrap();
    }
    assert_eq!(notes(&[]).up(&pools[5]).await.unwrap().applied.len(), 2);
    assert_eq!(count(db.superuser(), ADVISORY_LOCKS).await, 0);
}

#[tokio::test]
async fn a_process_killed_halfway_leaves_a_database_that_the_next_completes() {
    let db = TestDatabase::empty().await;
    let stall = "
        CREATE FUNCTION stall() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_advisory_xact_lock(7) WHERE to_regclass('lastro.bank_users') IS NOT NULL;
        END $$;
        CREATE EVENT TRIGGER stall ON ddl_command_end EXECUTE FUNCTION stall()";
    run(db.superuser(), stall).await;
    let gate = close_gate(&db).await;
    let mut doomed = lastro(&["up", "-u", db.owner_url()]).spawn().unwrap();
    until_someone_is_at_the_gate(&db).await;
    doomed.kill().await.unwrap();
    gate.rollback().await.unwrap();

    let changes = History::lastro().up(db.owner()).await.unwrap();
    assert_eq!(names(&changes.applied), backbone_steps()[2..]);
    assert_eq!(roles::drift(db.owner()).await.unwrap(), []);
}

#[tokio::test]
async fn a_concurrent_index_build_finishes_while_other_migrators_wait() {
    let db = with_notes().await;
    let history = notes(&[(
        "steps/0003_key/up.sql",
        "-- lastro: no transaction
         SELECT pg_advisory_xact_lock(7);
         CREATE UNIQUE INDEX CONCURRENTLY tags_name_key ON tags (name);",
    )]);
    let gate = close_gate(&db).await;
    let open_once_all_wait = async {
        until_someone_is_at_the_gate(&db).await;
        let waiters = "pg_stat_activity WHERE datname = current_database() AND query ~ '^SELECT.*pg_try_advisory_lock'";
        until(async || count(db.superuser(), &format!("{waiters} AND pid <> pg_backend_pid()")).await == 3).await;
        gate.rollback().await.unwrap();
    };
    let (outcomes, ()) = join(join_all((0..4).map(|_| history.up(db.owner()))), open_once_all_wait).await;
    assert_eq!(outcomes.into_iter().map(|it| it.unwrap().applied.len()).sum::<usize>(), 1);
    assert_eq!(count(db.owner(), "pg_index WHERE indexrelid = 'tags_name_key'::regclass AND indisvalid").await, 1);
}

#[tokio::test]
async fn a_table_that_someone_else_makes_during_a_step_is_not_the_steps() {
    let db = with_notes().await;
    let history = notes(&[("steps/0003_wait/up.sql", "SELECT pg_advisory_xact_lock(7);")]);
    let gate = close_gate(&db).await;
    let meanwhile = async {
        until_someone_is_at_the_gate(&db).await;
        run(db.owner(), "CREATE TABLE private (id serial); CREATE VIEW private_view AS TABLE private").await;
        run(db.owner(), "CREATE FUNCTION private() RETURNS int RETURN 1").await;
        gate.rollback().await.unwrap();
    };
    join(history.up(db.owner()), meanwhile).await.0.unwrap();
    let recorded = "SELECT objects::text FROM lastro.migrations WHERE step = '0003_wait'";
    assert_eq!(value::<String>(db.owner(), recorded).await, "[]");
    assert_denied(db.service(), "SELECT FROM private").await;
}
