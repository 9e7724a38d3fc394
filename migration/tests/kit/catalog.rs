//! Reading a catalogue, and its text.

use lastro_migration::History;
use lastro_migration::catalog::{Catalog, Scope};
use lastro_migration::testing::TestDatabase;
use sea_orm::TransactionTrait;

use crate::project::{application, assert_same, run, value};

const AWKWARD: &str = r#"
    CREATE SCHEMA "Odd. Schema";
    CREATE TABLE "Odd. Schema"."a: (b)" (
        "check x" text COLLATE "C" NOT NULL DEFAULT ' NOT NULL DEFAULT '' ',
        "q""(always)" bytea DEFAULT '\x00ff',
        span interval DEFAULT '1 day 2 hours',
        due timestamptz DEFAULT '2030-01-02 03:04-03',
        sign int GENERATED ALWAYS AS (CASE WHEN "check x" = '' THEN 1 END) STORED,
        CONSTRAINT "é: ü" UNIQUE ("check x"));
    CREATE TABLE parted (at date PRIMARY KEY) PARTITION BY RANGE (at);
    CREATE FUNCTION "f: g"(at timestamptz) RETURNS text LANGUAGE sql AS $$

# not a comment
    | SELECT
$$;"#;

async fn awkward() -> TestDatabase {
    let db = TestDatabase::new().await;
    run(db.owner(), &format!("SET LOCAL check_function_bodies = off; {AWKWARD}")).await;
    db
}

#[tokio::test]
async fn a_snapshot_parses_back_whatever_its_names_and_line_ends() {
    let catalog = Catalog::read(awkward().await.owner(), &Scope::all()).await.unwrap();
    let text = catalog.to_string();
    assert_same(&text.parse().unwrap(), &catalog);
    assert_same(&format!("\u{feff}{}", text.replace('\n', "\r\n")).parse().unwrap(), &catalog);
}

#[tokio::test]
async fn a_plan_takes_a_catalogue_apart_and_builds_it_again() {
    let db = awkward().await;
    let (built, nothing) = (application(&db).await, Catalog::default());
    for (from, to) in [(&built, &nothing), (&nothing, &built)] {
        let plan = from.plan(&from.diff(to)).join("\n");
        run(db.owner(), &format!("SET LOCAL check_function_bodies = off; {plan}")).await;
        assert_same(&application(&db).await, to);
    }
}

#[tokio::test]
async fn a_reading_neither_depends_on_the_callers_settings_nor_changes_them() {
    let db = awkward().await;
    let plain = Catalog::read(db.owner(), &Scope::all()).await.unwrap();
    let transaction = db.service().begin().await.unwrap();
    run(
        &transaction,
        "SET LOCAL search_path = lastro, public; SET LOCAL timezone = 'Asia/Tokyo';
        SET LOCAL datestyle = German; SET LOCAL intervalstyle = iso_8601; SET LOCAL bytea_output = escape;
        SET LOCAL quote_all_identifiers = on; SET LOCAL standard_conforming_strings = off",
    )
    .await;
    assert_same(&Catalog::read(&transaction, &Scope::all()).await.unwrap(), &plain);
    assert_eq!(value(&transaction, "current_setting('search_path')").await, "lastro, public");
    assert_eq!(value(&transaction, "current_setting('transaction_read_only')").await, "off");
}

#[test]
fn a_snapshot_left_in_a_merge_conflict_is_refused_with_its_line() {
    let history = History::new("shop", [("snapshot.txt", "public.notes\n  table: LOGGED\n<<<<<<< HEAD\n")]);
    let error = Catalog::expected_by(&history).unwrap_err().to_string();
    assert!(error.starts_with("history shop: line 3 of the snapshot cannot be read"), "{error}");
}

#[tokio::test]
async fn a_plan_drops_a_table_together_with_the_key_that_it_points_at() {
    let db = TestDatabase::new().await;
    run(db.owner(), "CREATE TABLE parents (code int)").await;
    let before = application(&db).await;
    run(
        db.owner(),
        "ALTER TABLE parents ADD UNIQUE (code); CREATE TABLE children (code int REFERENCES parents (code))",
    )
    .await;
    let after = application(&db).await;
    run(db.owner(), &after.plan(&after.diff(&before)).join("\n")).await;
    assert_same(&application(&db).await, &before);
}

#[tokio::test]
async fn names_that_only_newer_servers_quote_are_spelled_alike_on_all() {
    let db = TestDatabase::new().await;
    run(
        db.owner(),
        r#"
        CREATE TABLE "json_table" ("json" json, "system_user" text CONSTRAINT k CHECK ("system_user" <> "json"::text));
        CREATE FUNCTION "json_value"("json" json) RETURNS json LANGUAGE sql AS 'SELECT $1'"#,
    )
    .await;
    let expected: Catalog = r#"
public."json_table"
  table: LOGGED
  column "system_user": text
  column json: json
  check k: CHECK (("system_user" <> (json)::text))

public."json_value"(json)
  function: CREATE OR REPLACE FUNCTION public."json_value"("json" json)
    |  RETURNS json
    |  LANGUAGE sql
    | AS $function$SELECT $1$function$
"#
    .parse()
    .unwrap();
    let nothing = Catalog::default();
    let read = async || Catalog::read(db.owner(), &Scope::of(&expected)).await.unwrap();
    assert_same(&read().await, &expected);
    for (from, to) in [(&expected, &nothing), (&nothing, &expected)] {
        run(db.owner(), &from.plan(&from.diff(to)).join("\n")).await;
        assert_same(&read().await, to);
    }
}
