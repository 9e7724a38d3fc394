//! Applying steps.

use lastro::migration::{Error, History, State, connect};
use lastro::testing::{ServerOptions, TestDatabase};
use sea_orm::TransactionTrait;

use crate::fixtures::*;

#[tokio::test]
async fn an_owner_who_is_no_superuser_applies_lastros_steps_and_then_the_applications() {
    let db = TestDatabase::empty().await;
    assert_eq!(value::<String>(db.owner(), "SHOW is_superuser").await, "off");
    let changes = notes(&[]).up(db.owner()).await.unwrap();
    let expected = [backbone_steps(), vec!["0001_notes".into(), "0002_tags".into()]].concat();
    assert_eq!(names(&changes.applied), expected);
    assert_eq!(count(db.owner(), "pg_trigger WHERE tgname = 'noted'").await, 1);
    assert!(notes(&[]).up(db.owner()).await.unwrap().applied.is_empty());
}

#[tokio::test]
async fn an_applications_own_users_table_is_left_alone() {
    let db = TestDatabase::empty().await;
    run(db.owner(), "CREATE TABLE public.users (login text); INSERT INTO users VALUES ('ana')").await;
    History::lastro().up(db.owner()).await.unwrap();
    db.allow_service_login().await.unwrap();
    assert_eq!(count(db.service(), "lastro.users").await, 0);
    assert_denied(db.service(), "SELECT FROM public.users").await;
    History::lastro().fresh(db.owner(), &lastro::migration::Consent::none()).await.unwrap();
    assert_eq!(value::<String>(db.owner(), "SELECT login FROM public.users").await, "ana");
}

#[tokio::test]
async fn a_limit_counts_only_the_historys_own_steps() {
    let db = TestDatabase::empty().await;
    let changes = notes(&[]).up_by(db.owner(), Some(1)).await.unwrap();
    assert_eq!(changes.applied.len(), backbone_steps().len() + 1);
    assert!(exists(db.owner(), "notes").await && !exists(db.owner(), "tags").await);
}

#[tokio::test]
async fn a_step_that_fails_leaves_nothing_and_names_its_file_and_line() {
    let db = with_notes().await;
    let broken = notes(&[
        ("steps/0003_more/up.sql", "CREATE TABLE more ();"),
        ("sql/0003_more/triggers.sql", "-- é\nSELECT 1;\nSELECT FROM nowhere;"),
    ]);
    let error = broken.up(db.owner()).await.unwrap_err();
    assert_says(error, "sql/0003_more/triggers.sql:3: relation \"nowhere\" does not exist");
    assert!(!exists(db.owner(), "more").await);
    assert_eq!(count(db.owner(), ADVISORY_LOCKS).await, 0);
}

#[tokio::test]
async fn a_step_that_meets_a_bad_row_does_not_quote_it() {
    let db = with_notes().await;
    run(db.service(), "INSERT INTO tags VALUES ('marker'), ('marker')").await;
    for (sql, expected) in [
        ("ALTER TABLE tags ADD UNIQUE (name);", "tags_name_key"),
        ("ALTER TABLE tags ALTER name TYPE int USING name::int;", "invalid input syntax for type integer"),
    ] {
        let history = notes(&[("steps/0003_change/up.sql", sql)]);
        let error = history.up(db.owner()).await.unwrap_err();
        assert_says(&error, expected);
        assert!(!format!("{error:?}").contains("marker"));
    }
}

#[tokio::test]
async fn an_edited_step_is_refused_by_name_before_anything_is_applied() {
    let db = with_notes().await;
    let edited = notes(&[("sql/0001_notes/policies.sql", ""), ("steps/0003_more/up.sql", "CREATE TABLE more ();")]);
    let error = edited.up(db.owner()).await.unwrap_err();
    assert!(matches!(&error, Error::Edited { step, .. } if step == "0001_notes"), "{error}");
    assert!(!exists(db.owner(), "more").await);
    assert!(edited.status(db.service()).await.unwrap().has_conflict());
}

#[tokio::test]
async fn an_older_program_accepts_a_newer_database_and_keeps_its_grants() {
    let db = with_notes().await;
    let older = History::new("notes", NOTES[..4].iter().copied());
    assert!(older.up(db.owner()).await.unwrap().applied.is_empty());
    let status = older.status(db.service()).await.unwrap();
    assert_eq!(status.steps.last().unwrap().state, State::Newer);
    assert!(!status.has_conflict());
    assert_eq!(count(db.service(), "tags").await, 0);
}

#[tokio::test]
async fn a_step_from_another_branch_is_refused() {
    let db = with_notes().await;
    let other = NOTES[..4].iter().copied().chain([("steps/0002_labels/up.sql", "")]);
    let error = History::new("notes", other).up(db.owner()).await.unwrap_err();
    assert_says(error, "has step 0002_tags of notes where this program has 0002_labels");
}

#[tokio::test]
async fn status_makes_nothing() {
    let db = TestDatabase::empty().await;
    let status = History::lastro().status(db.owner()).await.unwrap();
    assert_eq!(status.steps.len(), backbone_steps().len());
    assert!(status.steps.iter().all(|step| step.state == State::Pending));
    assert_eq!(count(db.owner(), "pg_namespace WHERE nspname = 'lastro'").await, 0);
}

#[tokio::test]
async fn with_nothing_pending_up_takes_three_statements_and_no_lock() {
    let server = ServerOptions::default().setting("log_statement", "all").start().await.unwrap();
    let db = connect(&server.create_database("shop").await.unwrap()).await.unwrap();
    notes(&[]).up(&db).await.unwrap();
    let (statements, log) = statements_during(&server, notes(&[]).up(&db)).await;
    assert_eq!(statements, 3, "{log}");
    assert!(!log.contains("advisory"));
}

#[tokio::test]
async fn steps_join_a_callers_transaction_and_leave_its_search_path() {
    let db = TestDatabase::new().await;
    let transaction = db.owner().begin().await.unwrap();
    run(&transaction, "SET LOCAL search_path = lastro").await;
    notes(&[]).up(&transaction).await.unwrap();
    assert!(exists(&transaction, "public.notes").await);
    assert_eq!(value::<String>(&transaction, "SHOW search_path").await, "lastro");
    transaction.rollback().await.unwrap();
    assert!(!exists(db.owner(), "public.notes").await);
}

const CONCURRENTLY: (&str, &str) = (
    "steps/0003_key/up.sql",
    "-- lastro: no transaction
     CREATE INDEX CONCURRENTLY IF NOT EXISTS notes_tenant_idx ON notes (tenant_id);
     CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS tags_name_key ON tags (name);",
);

#[tokio::test]
async fn an_index_that_a_failed_step_left_unfinished_is_not_taken_for_done() {
    let (db, history) = (with_notes().await, notes(&[CONCURRENTLY]));
    run(db.service(), "INSERT INTO tags VALUES ('twice'), ('twice')").await;
    assert_says(history.up(db.owner()).await.unwrap_err(), "steps/0003_key/up.sql:3: could not create");
    run(db.service(), "DELETE FROM tags").await;
    assert_says(history.up(db.owner()).await.unwrap_err(), "DROP INDEX public.tags_name_key");
    run(db.owner(), "DROP INDEX public.tags_name_key").await;
    assert_eq!(names(&history.up(db.owner()).await.unwrap().applied), ["0003_key"]);
    assert_eq!(count(db.owner(), ADVISORY_LOCKS).await, 0);
}

#[tokio::test]
async fn a_step_outside_a_transaction_is_refused_inside_the_callers() {
    let db = with_notes().await;
    let transaction = db.owner().begin().await.unwrap();
    assert_says(notes(&[CONCURRENTLY]).up(&transaction).await.unwrap_err(), "give the migrator a pool");
}

#[tokio::test]
async fn the_steps_before_one_that_fails_stay_applied_and_open_to_the_service() {
    let db = TestDatabase::new().await;
    notes(&[("steps/0002_tags/up.sql", "nonsense")]).up(db.owner()).await.unwrap_err();
    assert_eq!(count(db.service(), "notes").await, 0);
}
