//! Damages the backbone, object by object, and holds `verify` to naming and mending each.

use std::collections::{BTreeSet, VecDeque};

use lastro_migration::catalog::{Catalog, Key, Kind, Object};
use lastro_migration::testing::TestDatabase;
use lastro_migration::verify::verify;
use lastro_migration::{Fault, History, roles};
use sea_orm::{ConnectionTrait, TransactionTrait};

use crate::project::run;

/// A statement that starts with this may be one that PostgreSQL allows only for some objects.
pub const IF_POSSIBLE: &str = "/* if possible */";

/// Applies each statement that `ways` gives for each object of these kinds. A finding must name the object, and the
/// printed repairs must leave nothing to find.
pub async fn each(kinds: &[Kind], ways: impl Fn(&Key, &Object, u32) -> Vec<String>) {
    let db = TestDatabase::new().await;
    let version = db.programs().await.unwrap().major();
    let backbone = Catalog::expected_by(&History::lastro()).unwrap();
    let objects = backbone.iter().filter(|(key, _)| kinds.contains(&key.kind));
    let damages = objects.flat_map(|(key, object)| ways(key, object, version).into_iter().map(move |sql| (key, sql)));
    all(&db, damages.map(|(key, sql)| Damage { table: key.parent.clone(), named: key.to_string(), sql }).collect())
        .await;
}

pub struct Damage {
    pub table: String,
    /// The object that a finding must have.
    pub named: String,
    pub sql: String,
}

/// To be quick, each round damages many tables, but each of them in one way only. It is then rolled back.
pub async fn all(db: &TestDatabase, mut waiting: VecDeque<Damage>) {
    let history = History::lastro();
    let mut done = 0;
    while !waiting.is_empty() {
        let transaction = db.superuser().begin().await.unwrap();
        let (mut round, mut touched) = (Vec::new(), BTreeSet::new());
        for damage in std::mem::take(&mut waiting) {
            if touched.contains(&damage.table) {
                waiting.push_back(damage);
                continue;
            }
            let attempt = transaction.begin().await.unwrap();
            match attempt.execute_unprepared(&damage.sql).await {
                Ok(_) => {
                    attempt.commit().await.unwrap();
                    touched.insert(damage.table.clone());
                    round.push(damage);
                    continue;
                }
                // Another damage of this round may be in its way.
                Err(_) if !round.is_empty() => waiting.push_back(damage),
                Err(_) if damage.sql.starts_with(IF_POSSIBLE) => {}
                Err(error) => panic!("{}: {}", damage.sql, Fault::from(&error)),
            }
            attempt.rollback().await.unwrap();
        }
        let report = verify(&transaction, &history).await.unwrap();
        for Damage { named, sql, .. } in &round {
            assert!(
                report.findings.iter().any(|finding| finding.object == *named),
                "{named} is not named after {sql}:\n{report}"
            );
        }
        let repair = report.repair();
        run(&transaction, &repair).await;
        if repair.contains("-- Run `roles`") {
            roles::repair(&transaction).await.unwrap();
        }
        let left = verify(&transaction, &history).await.unwrap();
        assert!(left.is_clean(), "after\n{repair}\nthere is still\n{left}");
        transaction.rollback().await.unwrap();
        done += round.len();
    }
    println!("{done} damages were named and mended");
    assert!(done > 0);
}
