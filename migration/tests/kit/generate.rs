//! Steps written from changed entities.

use lastro_entity::declare::Schema;
use lastro_migration::catalog::Catalog;
use lastro_migration::generate::Request;
use lastro_migration::lint::{Options, lint};
use lastro_migration::verify::verify;

use crate::entities::{first, lines, lossy, released, reserved, schema_of};
use crate::project::{Project, TENANT, application, assert_holds, run, value};

#[tokio::test]
async fn a_new_tenant_table_takes_one_command_and_no_hand_written_sql() {
    let project = Project::of(&schema_of(first::Entity)).await;
    assert_eq!(project.steps(), ["0001_billing"]);
    let snapshot = Catalog::snapshot_of(&project.history()).unwrap();
    assert!(snapshot.iter().all(|(key, _)| key.parent == "public.invoices"));

    let db = project.migrated().await;
    assert!(verify(db.service(), &project.history()).await.unwrap().is_clean());
    assert!(lint(db.service(), &Options::default()).await.unwrap().is_clean());
    run(db.service(), &format!("{TENANT}; INSERT INTO invoices (tenant_id, state) VALUES (1, 'open')")).await;
    for (tenant, rows) in [(1, "1"), (2, "0")] {
        let transaction = sea_orm::TransactionTrait::begin(db.service()).await.unwrap();
        run(&transaction, &format!("SELECT lastro.enter_tenant({tenant})")).await;
        assert_eq!(value(&transaction, "SELECT count(*) FROM invoices").await, rows);
    }
}

#[tokio::test]
async fn a_later_step_keeps_the_rows_and_says_what_it_locks_and_can_be_reverted() {
    let project = Project::of(&schema_of(first::Entity)).await;
    let db = project.migrated().await;
    let before = application(&db).await;
    run(db.service(), &format!("{TENANT}; INSERT INTO invoices (tenant_id, state, cents) VALUES (1, 'open', 5)")).await;

    let report = project.generates(&released(), Request::Next(" Add due-lines ")).await;
    assert_eq!(project.steps(), ["0001_billing", "0002_add_due_lines"]);
    assert_eq!(report.cautions.len(), 3, "{report}");
    assert_holds(
        &report.to_string(),
        &[
            "cents on public.invoices scans the table",
            "invoices_state_check on public.invoices scans the table",
            "invoices_number_key on public.invoices builds an index",
        ],
    );
    assert_holds(&project.read("sql/0002_add_due_lines/foreign_keys.sql"), &["lines_invoice_fkey"]);

    project.history().up(db.owner()).await.unwrap();
    run(db.service(), "INSERT INTO invoices (tenant_id, state) VALUES (1, 'paid')").await;
    assert_eq!(value(db.service(), "SELECT array_agg(cents ORDER BY id) FROM invoices").await, "{5,1}");
    let fresh = Project::of(&released()).await;
    assert_eq!(project.history().snapshot(), fresh.history().snapshot());

    run(db.service(), "DELETE FROM invoices WHERE state = 'paid'").await;
    project.reverts_to(&db, &before).await;
}

#[tokio::test]
async fn check_names_what_is_owed_and_writes_nothing() {
    let project = Project::of(&schema_of(first::Entity)).await;
    project.generates(&schema_of(first::Entity), Request::Check).await;
    let findings = project.findings(&released(), Request::Check).await;
    assert_holds(&findings, &["a step is owed", "ADD COLUMN number text", r#"CREATE TABLE "public"."lines""#]);
    assert_eq!(project.steps(), ["0001_billing"]);
}

#[tokio::test]
async fn with_nothing_changed_no_step_is_written_and_a_rewrite_changes_no_file() {
    let project = Project::of(&released()).await;
    for request in [Request::Next("nothing"), Request::RewriteAll, Request::RewriteLast("billing")] {
        assert_eq!(project.generates(&released(), request).await.files, [""; 0]);
    }
}

#[tokio::test]
async fn a_stale_snapshot_or_reference_fails_the_check_and_one_command_refreshes_both() {
    let (schema, project) = (released(), Project::of(&released()).await);
    project.write("migration/snapshot.txt", "");
    project.write("docs/reference/notes.md", "Mine.");
    let findings = project.findings(&schema, Request::Check).await;
    assert_holds(&findings, &["migration/snapshot.txt is out of date", "docs/reference/billing.md is out of date"]);
    project.generates(&schema, Request::Refresh).await;
    project.generates(&schema, Request::Check).await;
    assert_holds(&project.read("docs/reference/billing.md"), &[r#""invoices" ||--o{ "lines" : "invoice_id""#]);
    assert_eq!(project.read("docs/reference/notes.md"), "Mine.");
}

#[tokio::test]
async fn what_could_lose_data_is_refused_with_the_sql_for_a_step_of_ones_own() {
    let project = Project::of(&released()).await;
    let findings = project.findings(&schema_of(lossy::Entity), Request::Next("shrink")).await;
    assert_holds(
        &findings,
        &[
            "table public.lines has no entity any more",
            "column state of public.invoices is not in its entity",
            "ALTER TABLE public.invoices DROP COLUMN state;",
            "column cents of public.invoices would change from bigint to integer",
        ],
    );
    assert_eq!(project.steps(), ["0001_billing"]);
}

#[tokio::test]
async fn only_steps_that_would_not_be_lost_are_rewritten() {
    let project = Project::of(&schema_of(first::Entity)).await;
    project.generates(&released(), Request::Next("lines")).await;
    for (request, refusal) in [
        (Request::RewriteAll, "step 0002_lines is not the generated first step"),
        (Request::RewriteLast("billing"), "only the last step"),
        (Request::Next("../escape"), "name the step with"),
    ] {
        assert_holds(&project.generate(&released(), request).await.unwrap_err().to_string(), &[refusal]);
    }
}

#[tokio::test]
async fn a_declaration_that_postgresql_refuses_writes_nothing() {
    let project = Project::new();
    let error = project.generate(&schema_of(lines::Entity), Request::Refresh).await.unwrap_err();
    assert_holds(&error.to_string(), &["lines_invoice_fkey", "public.invoices"]);
    assert_eq!(project.steps(), [""; 0]);
}

#[tokio::test]
async fn tables_and_columns_may_be_named_with_reserved_words() {
    let schema = schema_of(reserved::Entity);
    let project = Project::of(&schema).await;
    project.generates(&schema, Request::Check).await;
    assert_holds(project.history().snapshot(), &["public.\"order\"\n", "column \"user\": text NOT NULL"]);
}

#[tokio::test]
async fn keys_that_seaorm_would_ignore_are_refused_by_name() {
    let project = Project::new();
    project.write(
        "entity/src/billing/invoices.rs",
        r#"
        #[derive(Clone, sea_orm::DeriveEntityModel)]
        #[sea_orm(table_name = "invoices", schema = "billing")]
        pub struct Model {
            #[sea_orm(primary_key, auto_increment = false)]
            pub id: i64,
            #[sea_orm(default_value = 1, check = "cents > 0")]
            pub cents: i64,
        }
        #[derive(DeriveRelation)]
        pub enum Relation {
            #[sea_orm(belongs_to = "users::Entity", deferrable)]
            User,
        }"#,
    );
    let findings = project.findings(&Schema::new([]).unwrap(), Request::Refresh).await;
    assert_eq!(findings.lines().count(), 3, "{findings}");
    assert_holds(
        &findings,
        &["invoices.rs: SeaORM ignores `check` on `cents`", "`schema` on `Model`", "`deferrable` on `User`"],
    );
}
