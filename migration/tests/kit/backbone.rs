//! Lastro's own entities, steps, sidecar, snapshot and reference agree.

use std::path::Path;

use lastro_migration::catalog::{Catalog, Change, Key, Kind, Object, Scope};
use lastro_migration::census::census;
use lastro_migration::generate::{Request, generate};
use lastro_migration::testing::TestDatabase;
use lastro_migration::{History, docs};
use sea_orm::{DatabaseTransaction, TransactionTrait};

use crate::project::{assert_same, run, value};

#[tokio::test]
async fn the_entities_and_the_steps_agree() {
    let scratch = TestDatabase::empty().await;
    let report = generate(&History::lastro(), lastro_entity::schema(), Request::Check, scratch.owner()).await.unwrap();
    assert!(report.is_clean(), "{report}");
}

#[test]
fn the_reference_is_what_docs_writes() {
    let pages = docs::pages(lastro_entity::schema(), &Catalog::snapshot_of(&History::lastro()).unwrap());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference");
    let stale: Vec<_> = docs::stale(&folder, &pages).unwrap().into_keys().collect();
    assert!(stale.is_empty(), "run `generate` to refresh {stale:?}");
    for (_, declared) in lastro_entity::schema().rules().filter(|(_, it)| !it.rule.name().ends_with("_idx")) {
        assert!(pages.values().any(|page| page.contains(declared.rule.name())), "{}", declared.rule);
    }
}

/// A transaction in a database that has what the runner makes and no step.
async fn before_the_first_step(db: &TestDatabase) -> DatabaseTransaction {
    History::lastro().up_by(db.owner(), Some(0)).await.unwrap();
    db.owner().begin().await.unwrap()
}

async fn read(db: &DatabaseTransaction) -> Catalog {
    Catalog::read(db, &Scope::all()).await.unwrap()
}

/// Whether no entity can declare it. `older` is the catalogue before its step.
fn needs_sidecar(older: &Catalog, change: &Change<'_>) -> bool {
    match change.key.kind {
        Kind::Function | Kind::Exclusion | Kind::Trigger | Kind::Policy | Kind::RowSecurity => true,
        Kind::ForeignKey => {
            let composite = change.to.is_some_and(|key| key.definition.contains(", "));
            composite || older.contains(&Key::table(&change.key.parent))
        }
        _ => false,
    }
}

/// The functions that are new since `older`, and that no trigger, policy or kit procedure calls, even through others.
fn idle_functions<'a>(catalog: &'a Catalog, older: &Catalog) -> Vec<&'a str> {
    let is_procedure = |object: &Object| object.definition.starts_with("CREATE OR REPLACE PROCEDURE");
    let guards =
        catalog.iter().filter(|(key, object)| matches!(key.kind, Kind::Trigger | Kind::Policy) || is_procedure(object));
    let mut callers: Vec<_> = guards.map(|(_, object)| object).collect();
    let mut idle: Vec<_> = catalog.of_kind(Kind::Function).filter(|(key, _)| !older.contains(key)).collect();
    while let Some(caller) = callers.pop() {
        let is_called = |key: &Key| caller.definition.contains(key.parent.split_inclusive('(').next().unwrap());
        callers.extend(idle.extract_if(.., |(key, _)| is_called(key)).map(|(_, function)| function));
    }
    idle.iter().map(|(key, _)| key.parent.as_str()).collect()
}

#[tokio::test]
async fn the_sidecar_holds_only_what_no_entity_can_declare_and_the_steps_all_the_rest() {
    // What a catalogue does not show: rows, views, sequences, types, schemas and grants.
    const OTHER: &str = "(
        (SELECT sum(n_tup_ins) FROM pg_stat_xact_user_tables),
        (SELECT count(*) FROM pg_class WHERE relkind <> 'i'), (SELECT count(*) FROM pg_type),
        (SELECT count(*) FROM pg_namespace), (SELECT count(relacl) FROM pg_class))";
    let db = TestDatabase::empty().await;
    let db = before_the_first_step(&db).await;
    for step in History::lastro().steps().unwrap() {
        let older = read(&db).await;
        run(&db, step.up().sql()).await;
        let (mut so_far, other) = (read(&db).await, value(&db, OTHER).await);
        assert_eq!(older.diff(&so_far).iter().find(|change| needs_sidecar(&older, change)), None);
        for file in step.sidecar() {
            run(&db, file.sql()).await;
            let now = read(&db).await;
            for change in so_far.diff(&now) {
                let place = match change.key.kind {
                    Kind::ForeignKey => "foreign_keys.sql",
                    Kind::Exclusion => "exclusions.sql",
                    Kind::Trigger => "triggers.sql",
                    Kind::Policy | Kind::RowSecurity => "policies.sql",
                    _ => "",
                };
                let belongs = change.from.is_none() && needs_sidecar(&older, &change) && file.path().ends_with(place);
                assert!(belongs, "{} may not hold {}", file.path(), change.key);
            }
            assert_eq!(value(&db, OTHER).await, other, "{}", file.path());
            so_far = now;
        }
        assert_eq!(idle_functions(&so_far, &older), [""; 0], "these guard nothing: move them to functions.sql");
        if let Some(functions) = step.functions() {
            run(&db, functions.sql()).await;
            let now = read(&db).await;
            assert_eq!(so_far.diff(&now).iter().find(|change| change.key.kind != Kind::Function), None);
        }
    }
}

#[tokio::test]
async fn each_way_down_undoes_its_step_and_its_sidecar() {
    let db = TestDatabase::empty().await;
    let (db, history) = (before_the_first_step(&db).await, History::lastro());
    let mut taken = Vec::new();
    for step in history.steps().unwrap() {
        taken.push((step, read(&db).await));
        for script in [step.up()].into_iter().chain(step.sidecar()).chain(step.functions()) {
            run(&db, script.sql()).await;
        }
    }
    for (step, before) in taken.iter().rev() {
        run(&db, step.down().unwrap().sql()).await;
        assert_same(&read(&db).await, before);
    }
}

#[tokio::test]
async fn the_census_is_what_postgresql_counts_and_leaves_other_tables_out() {
    let db = TestDatabase::new().await;
    run(db.owner(), "CREATE TABLE public.other (id int UNIQUE CHECK (id > 0))").await;
    let found = census(db.service(), &History::lastro()).await.unwrap();
    let constraints = "pg_constraint WHERE connamespace = 'lastro'::regnamespace AND";
    let indexes = "pg_indexes WHERE schemaname = 'lastro' AND tablename <> 'roles' AND indexdef LIKE 'CREATE UNIQUE%'";
    for (count, rows) in [
        (found.tables + 2, "pg_tables WHERE schemaname = 'lastro'".into()),
        (found.foreign_keys, format!("{constraints} contype = 'f'")),
        (found.composite_foreign_keys, format!("{constraints} contype = 'f' AND cardinality(conkey) > 1")),
        (found.checks, format!("{constraints} contype = 'c'")),
        (found.uniques, format!("{constraints} contype = 'u'")),
        (found.exclusions, format!("{constraints} contype = 'x'")),
        (found.unique_indexes, format!("{indexes} AND indexname NOT IN (SELECT conname FROM pg_constraint)")),
        (found.partial_unique_indexes, format!("{indexes} AND indexdef LIKE '%WHERE%'")),
        (found.triggers, "pg_trigger WHERE NOT tgisinternal AND NOT tginitdeferred".into()),
        (found.deferred_triggers, "pg_trigger WHERE tginitdeferred".into()),
        (found.generated_columns, "pg_attribute WHERE attgenerated = 's'".into()),
        (found.policies, "pg_policy WHERE polname = 'lastro_tenant'".into()),
    ] {
        assert_eq!(count.to_string(), value(db.owner(), &format!("SELECT count(*) FROM {rows}")).await, "{rows}");
    }
}
