//! What the properties range over: every public operation, and a seed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use lastro::migration::{History, verify::verify_data};
use lastro::testing::TestDatabase;

/// The public operations, read from the source so that a new one cannot go untested.
pub fn operations() -> BTreeSet<String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut names = BTreeSet::new();
    for domain in ["tenancy", "access", "banking", "audit", "mail"] {
        collect(&source.join(domain), &mut names);
    }
    names
}

fn collect(path: &Path, names: &mut BTreeSet<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            collect(&entry.unwrap().path(), names);
        }
        return;
    }
    let text = fs::read_to_string(path).unwrap();
    let declared = text.lines().filter_map(|line| line.strip_prefix("pub async fn "));
    names.extend(declared.filter_map(|rest| rest.split(['(', '<']).next()).map(String::from));
}

/// Fails unless `reached` names every public operation.
#[track_caller]
pub fn assert_all_reached<'a>(reached: impl IntoIterator<Item = &'a str>) {
    let mut missed = operations();
    assert!(missed.contains("create_tenant"), "the source was not read");
    for name in reached {
        missed.remove(name);
    }
    assert!(missed.is_empty(), "these operations were never reached: {missed:?}");
}

/// `LASTRO_SEED`, or else 1.
pub fn seed() -> u64 {
    std::env::var("LASTRO_SEED").map_or(1, |seed| seed.trim().parse().expect("LASTRO_SEED is a number"))
}

/// Fails if `verify --data` finds anything.
pub async fn assert_verified(db: &TestDatabase) {
    let report = verify_data(db.service(), &History::lastro()).await.unwrap();
    assert!(report.findings.is_empty(), "{report}");
}
