//! Generated steps beside SQL that the author wrote.

use lastro_migration::catalog::Catalog;
use lastro_migration::generate::Request;
use lastro_migration::verify::verify;

use crate::entities::{first, guarded, lossy, released, schema_of};
use crate::project::{Project, application, assert_holds};

const GROW: &str = "CALL lastro.always_refuse('invoices', 'invoices_grow_check', '', 'AFTER UPDATE',
    'FOR EACH ROW WHEN (NEW.cents < OLD.cents)');";

#[tokio::test]
async fn a_rule_left_to_sql_is_owed_until_it_is_written_and_then_has_its_way_down() {
    let (schema, project) = (schema_of(guarded::Entity), Project::of(&schema_of(first::Entity)).await);
    let db = project.migrated().await;
    let before = application(&db).await;
    let findings = project.findings(&schema, Request::Next("grow")).await;
    assert_holds(
        &findings,
        &["`invoices_grow_check` is declared, but no step enforces it", "sql/0002_grow/triggers.sql"],
    );

    project.write("sql/0002_grow/triggers.sql", GROW);
    project.generates(&schema, Request::Refresh).await;
    assert_holds(&project.read("migration/steps/0002_grow/down.sql"), &["DROP TRIGGER invoices_grow_check"]);
    project.history().up(db.owner()).await.unwrap();
    assert!(verify(db.service(), &project.history()).await.unwrap().is_clean());
    project.reverts_to(&db, &before).await;
}

#[tokio::test]
async fn drafted_lines_are_added_below_hand_written_ones_which_a_rewrite_keeps() {
    let (schema, project) = (schema_of(guarded::Entity), Project::new());
    project.write("sql/0001_billing/triggers.sql", &GROW.replace('\n', "\r\n"));
    project.generates(&schema, Request::Refresh).await;
    let file = project.read("sql/0001_billing/triggers.sql");
    assert!(file.starts_with(GROW), "{file}");
    assert_holds(&file, &["CALL lastro.freeze_columns('public.invoices'"]);

    project.write("sql/0001_billing/triggers.sql", &format!("{}-- Mine too.\n", file.replace("{tenant_id}", "{id}")));
    project.generates(&schema, Request::RewriteAll).await;
    assert_holds(&project.read("sql/0001_billing/triggers.sql"), &[GROW, "-- Mine too.", "{tenant_id}"]);
}

#[tokio::test]
async fn a_guard_that_no_entity_declares_fails_the_check() {
    let (schema, project) = (schema_of(first::Entity), Project::of(&schema_of(first::Entity)).await);
    project.write("migration/steps/0002_mine/up.sql", "ALTER TABLE invoices ADD CONSTRAINT mine CHECK (cents > 0);");
    project.write("sql/0002_mine/triggers.sql", GROW);
    assert_holds(
        &project.findings(&schema, Request::Check).await,
        &[
            "check mine of public.invoices belongs to no declared rule",
            "trigger invoices_grow_check of public.invoices belongs to no declared rule",
        ],
    );
}

#[tokio::test]
async fn a_rule_that_is_no_longer_declared_is_dropped_by_the_next_step() {
    let project = Project::new();
    project.write("sql/0001_billing/triggers.sql", GROW);
    project.generates(&schema_of(guarded::Entity), Request::Refresh).await;
    project.generates(&schema_of(first::Entity), Request::Next("let_amounts_fall")).await;
    assert_holds(&project.read("migration/steps/0002_let_amounts_fall/up.sql"), &["DROP TRIGGER invoices_grow_check"]);
}

#[tokio::test]
async fn what_a_hand_written_step_made_is_in_the_snapshot_and_outlives_later_steps() {
    let project = Project::of(&schema_of(first::Entity)).await;
    project.write(
        "migration/steps/0002_mine/up.sql",
        "-- lastro: no transaction
        CREATE TABLE notes (body text);
        CREATE INDEX CONCURRENTLY by_cents ON invoices ((cents / 100));
        CREATE INDEX by_name ON lastro.users (name);",
    );
    project.generates(&released(), Request::Next("lines")).await;
    project.generates(&released(), Request::Check).await;
    assert_holds(
        project.history().snapshot(),
        &["public.notes\n", "index by_cents:", "lastro.users\n  index by_name:"],
    );
    let db = project.migrated().await;
    assert!(verify(db.service(), &project.history()).await.unwrap().is_clean());
}

#[tokio::test]
async fn a_hand_written_step_settles_what_was_refused() {
    let (schema, project) = (schema_of(lossy::Entity), Project::of(&schema_of(first::Entity)).await);
    let refusals = project.findings(&schema, Request::Next("shrink")).await;
    let suggested: Vec<_> = refusals.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    project.write("migration/steps/0002_shrink/up.sql", &suggested.join("\n"));
    assert_eq!(project.generates(&schema, Request::Refresh).await.files, ["migration/snapshot.txt"]);
}

#[tokio::test]
async fn a_steps_functions_run_last_and_are_kept_snapshotted_checksummed_and_reverted() {
    const TOTAL: &str = "CREATE FUNCTION total() RETURNS numeric RETURN (SELECT sum(cents) FROM invoices);";
    let (schema, project) = (schema_of(first::Entity), Project::of(&schema_of(first::Entity)).await);
    let checksum = || project.history().steps().unwrap()[0].checksum().to_owned();
    let without = checksum();
    project.write("migration/steps/0001_billing/functions.sql", TOTAL);
    assert_ne!(checksum(), without);
    let files = project.generates(&schema, Request::RewriteAll).await.files;
    assert_eq!(files, ["migration/snapshot.txt", "migration/steps/0001_billing/down.sql"]);

    let db = project.migrated().await;
    assert_holds(&application(&db).await.to_string(), &["public.total()"]);
    assert!(verify(db.service(), &project.history()).await.unwrap().is_clean());
    project.reverts_to(&db, &Catalog::default()).await;
}
