//! An application's project in a temporary folder.

use std::fs;

use lastro_entity::declare::Schema;
use lastro_migration::catalog::{Catalog, Scope};
use lastro_migration::generate::{Generated, Request, generate};
use lastro_migration::testing::TestDatabase;
use lastro_migration::{Consent, History};
use sea_orm::{ConnectionTrait, DbBackend, Statement};
use tempfile::TempDir;

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("migration")).unwrap();
        Self(folder)
    }

    /// One whose first steps are generated from these entities.
    pub async fn of(schema: &Schema) -> Self {
        let project = Self::new();
        project.generates(schema, Request::Refresh).await;
        project
    }

    /// One with a single hand-written step, and no entities.
    pub async fn by_hand(up: &str) -> Self {
        let project = Self::new();
        project.write("migration/steps/0001_by_hand/up.sql", up);
        project.generates(&Schema::new([]).unwrap(), Request::Refresh).await;
        project
    }

    pub fn history(&self) -> History {
        let empty = History::new("shop", [("snapshot.txt", "")]);
        empty.with_folder(self.0.path().join("migration")).reread().unwrap()
    }

    pub async fn generate(&self, schema: &Schema, request: Request<'_>) -> lastro_migration::Result<Generated> {
        let scratch = TestDatabase::new().await;
        generate(&self.history(), schema, request, scratch.owner()).await
    }

    /// Generates, and expects no finding.
    pub async fn generates(&self, schema: &Schema, request: Request<'_>) -> Generated {
        let report = self.generate(schema, request).await.unwrap();
        assert!(report.is_clean(), "{report}");
        report
    }

    /// Generates, and expects findings.
    pub async fn findings(&self, schema: &Schema, request: Request<'_>) -> String {
        let report = self.generate(schema, request).await.unwrap();
        assert!(!report.is_clean(), "{report}");
        report.findings.join("\n")
    }

    pub async fn migrated(&self) -> TestDatabase {
        let db = TestDatabase::new().await;
        self.history().up(db.owner()).await.unwrap();
        db
    }

    /// Reverts the last step, which must leave `db` with this catalogue.
    pub async fn reverts_to(&self, db: &TestDatabase, earlier: &Catalog) {
        let consent = Consent::to_destroy(db.name());
        self.history().down(db.owner(), 1, &consent).await.unwrap();
        assert_same(&application(db).await, earlier);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn steps(&self) -> Vec<String> {
        self.history().steps().unwrap().iter().map(|step| step.name().into()).collect()
    }
}

/// Tenant 1, which needs no owner while it is suspended.
pub const TENANT: &str = "INSERT INTO lastro.tenants (slug, name, status) VALUES ('acme', 'Acme', 'suspended')";

pub async fn run(db: &impl ConnectionTrait, sql: &str) {
    if let Err(error) = db.execute_unprepared(sql).await {
        panic!("{error}, in:\n{sql}");
    }
}

/// The one value that a query gives, as text.
pub async fn value(db: &impl ConnectionTrait, query: &str) -> String {
    let query = Statement::from_string(DbBackend::Postgres, format!("SELECT ({query})::text"));
    db.query_one_raw(query).await.unwrap().unwrap().try_get_by_index(0).unwrap()
}

/// What a database holds outside the schema `lastro`.
pub async fn application(db: &TestDatabase) -> Catalog {
    let all = Catalog::read(db.owner(), &Scope::all()).await.unwrap();
    all.filter(|key, _| key.schema() != "lastro")
}

#[track_caller]
pub fn assert_same(found: &Catalog, expected: &Catalog) {
    assert_eq!(found.diff(expected), []);
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
