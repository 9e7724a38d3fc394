//! `down`, `reset`, `refresh` and `fresh`.

use lastro::migration::{Consent, Error, History, roles};
use lastro::testing::TestDatabase;

use crate::fixtures::*;

#[tokio::test]
async fn down_reverts_the_last_step_and_reset_the_rest_with_their_functions() {
    let (db, history) = (with_notes().await, notes(&[]));
    let changes = history.down(db.owner(), 1, &Consent::none()).await.unwrap();
    assert_eq!(names(&changes.reverted), ["0002_tags"]);
    let changes = history.reset(db.owner(), &Consent::none()).await.unwrap();
    assert_eq!(names(&changes.reverted), ["0001_notes"]);
    assert_eq!(count(db.owner(), "pg_proc WHERE proname = 'noted'").await, 0);
    assert!(exists(db.owner(), "lastro.tenants").await);
}

#[tokio::test]
async fn the_backbone_goes_down_step_by_step_to_nothing_and_up_again() {
    let (db, history) = (TestDatabase::new().await, History::lastro());
    for step in backbone_steps().iter().rev() {
        let changes = history.down(db.owner(), 1, &Consent::none()).await.unwrap();
        assert_eq!(names(&changes.reverted), [step]);
        history.up_by(db.owner(), Some(1)).await.unwrap();
        history.down(db.owner(), 1, &Consent::none()).await.unwrap();
    }
    assert_eq!(count(db.owner(), "pg_tables WHERE schemaname = 'lastro'").await, 2);
    assert_eq!(count(db.owner(), "pg_proc WHERE pronamespace = 'lastro'::regnamespace").await, 0);
    assert_eq!(names(&history.up(db.owner()).await.unwrap().applied), backbone_steps());
    assert_eq!(roles::drift(db.service()).await.unwrap(), []);
}

#[tokio::test]
async fn rows_are_dropped_only_in_the_database_that_was_named() {
    let (db, history) = (with_notes().await, notes(&[]));
    run(db.service(), "INSERT INTO notes DEFAULT VALUES").await;
    for consent in [Consent::none(), Consent::to_destroy("another")] {
        for outcome in [
            history.down(db.owner(), 2, &consent).await,
            history.reset(db.owner(), &consent).await,
            history.refresh(db.owner(), &consent).await,
            history.fresh(db.owner(), &consent).await,
        ] {
            let error = outcome.unwrap_err();
            assert!(matches!(&error, Error::HoldsRows { tables, .. } if tables == &["public.notes"]), "{error}");
            assert_says(error, &format!("LASTRO_DESTROY={}", db.name()));
        }
    }
    assert!(exists(db.owner(), "tags").await, "the empty table of the later step must stay too");
    let changes = history.refresh(db.owner(), &Consent::to_destroy(db.name())).await.unwrap();
    assert_eq!((changes.reverted.len(), changes.applied.len()), (2, 2));
    assert_eq!(count(db.service(), "notes").await, 0);
}

#[tokio::test]
async fn a_rename_is_reverted_with_its_rows_but_a_careless_way_down_is_refused() {
    let db = with_notes().await;
    let up = ("steps/0003_labels/up.sql", "ALTER TABLE tags RENAME TO labels;");
    let careless = notes(&[up, ("steps/0003_labels/down.sql", "")]);
    careless.up(db.owner()).await.unwrap();
    run(db.service(), "INSERT INTO labels VALUES ('kept')").await;
    assert_says(careless.down(db.owner(), 1, &Consent::none()).await.unwrap_err(), "public.labels");

    let careful = notes(&[up, ("steps/0003_labels/down.sql", "ALTER TABLE labels RENAME TO tags;")]);
    careful.down(db.owner(), 1, &Consent::none()).await.unwrap();
    assert_eq!(count(db.service(), "tags").await, 1);
}

#[tokio::test]
async fn fresh_rebuilds_a_history_whose_steps_were_edited_and_removed() {
    let db = with_notes().await;
    let tangle = "
        CREATE SCHEMA extra;
        CREATE TYPE extra.mood AS ENUM ('fine');
        CREATE TYPE extra.pair AS (a extra.mood);
        CREATE DOMAIN extra.small AS int;
        CREATE FUNCTION extra.one() RETURNS int RETURN 1;
        CREATE TABLE extra.\"Odd; name\" (mood extra.mood, n int DEFAULT extra.one()) PARTITION BY LIST (n);
        CREATE TABLE extra.part PARTITION OF extra.\"Odd; name\" DEFAULT;
        CREATE VIEW extra.moods AS TABLE extra.\"Odd; name\";
        CREATE TRIGGER noted AFTER INSERT ON lastro.users EXECUTE FUNCTION noted();";
    notes(&[("steps/0003_extra/up.sql", tangle)]).up(db.owner()).await.unwrap();
    run(db.service(), "SELECT FROM extra.moods, extra.\"Odd; name\"").await;
    run(db.service(), "INSERT INTO lastro.users (name) VALUES ('Ana')").await;

    let edited = notes(&[("steps/0002_tags/up.sql", "CREATE TABLE tags (label text);")]);
    let changes = edited.fresh(db.owner(), &Consent::none()).await.unwrap();
    assert_eq!(names(&changes.reverted), ["0003_extra", "0002_tags", "0001_notes"]);
    run(db.service(), "SELECT label FROM tags").await;
    assert_eq!(count(db.owner(), "pg_namespace WHERE nspname = 'extra'").await, 0);
    assert_eq!(count(db.service(), "lastro.users").await, 1);
}

#[tokio::test]
async fn what_someone_else_built_on_a_table_stops_fresh_and_is_named() {
    let db = with_notes().await;
    run(db.owner(), "CREATE VIEW report AS TABLE tags").await;
    assert_says(notes(&[]).fresh(db.owner(), &Consent::none()).await.unwrap_err(), "view report depends on");
    assert!(exists(db.owner(), "report").await);
    assert_eq!(count(db.owner(), "pg_trigger WHERE tgname = 'noted'").await, 1);
}

#[tokio::test]
async fn lastros_steps_stay_while_an_applications_stand_on_them() {
    let (db, history, consent) = (with_notes().await, History::lastro(), Consent::none());
    for outcome in [history.down(db.owner(), 1, &consent).await, history.fresh(db.owner(), &consent).await] {
        assert_says(outcome.unwrap_err(), "step 0001_notes of notes stands on");
    }
}

#[tokio::test]
async fn a_step_that_is_unknown_or_has_no_way_down_is_not_reverted() {
    let db = with_notes().await;
    for (files, expected) in [(4, "where this program has none"), (5, "write steps/0002_tags/down.sql")] {
        let history = History::new("notes", NOTES[..files].iter().copied());
        assert_says(history.reset(db.owner(), &Consent::none()).await.unwrap_err(), expected);
    }
}

#[tokio::test]
async fn a_way_down_may_run_outside_a_transaction() {
    let db = with_notes().await;
    let history = notes(&[
        ("steps/0003_key/up.sql", "CREATE INDEX tags_idx ON tags (name);"),
        ("steps/0003_key/down.sql", "--Lastro: no transaction\nDROP INDEX CONCURRENTLY tags_idx;"),
    ]);
    history.up(db.owner()).await.unwrap();
    run(db.service(), "INSERT INTO notes DEFAULT VALUES").await;
    assert_says(history.reset(db.owner(), &Consent::none()).await.unwrap_err(), "public.notes");
    assert!(exists(db.owner(), "tags_idx").await);
    let changes = history.down(db.owner(), 2, &Consent::none()).await.unwrap();
    assert_eq!(names(&changes.reverted), ["0003_key", "0002_tags"]);
}

#[tokio::test]
async fn reverting_an_empty_database_makes_nothing() {
    let db = TestDatabase::empty().await;
    assert!(History::lastro().reset(db.owner(), &Consent::none()).await.unwrap().reverted.is_empty());
    assert_eq!(count(db.owner(), "pg_namespace WHERE nspname = 'lastro'").await, 0);
}
