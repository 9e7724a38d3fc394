//! One durable server, and the way in which every row is measured on it.

pub mod letters;
pub mod memory;
pub mod programs;
pub mod runs;
pub mod table;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use lastro::migration::local::{Server, ServerOptions};
use lastro::migration::{History, connect, roles};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, Statement, TryGetableMany};

use crate::world::Worlds;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SETTINGS: [(&str, &str); 8] = [
    ("shared_buffers", "2GB"),
    ("max_wal_size", "4GB"),
    ("checkpoint_timeout", "1h"),
    ("default_toast_compression", "lz4"),
    // One transaction makes 820 tables.
    ("max_locks_per_transaction", "512"),
    // Only the rows that count statements switch it on.
    ("shared_preload_libraries", "pg_stat_statements"),
    ("pg_stat_statements.track", "none"),
    ("stats_fetch_consistency", "none"),
];

pub struct Bench {
    pub server: Server,
    pub worlds: Worlds,
    admin: DatabaseConnection,
    names_given: AtomicU32,
    quick: bool,
    pub tenfold: bool,
}

/// A database of the benchmark's server.
#[derive(Clone)]
pub struct Database {
    pub name: String,
    pub owner_url: String,
    pub superuser_url: String,
    service_url: Option<String>,
}

impl Bench {
    pub async fn start(quick: bool, tenfold: bool) -> Result<Self> {
        let set = |options: ServerOptions, (name, value)| options.setting(name, value);
        let server = SETTINGS.into_iter().fold(ServerOptions::default().durable(), set).start().await?;
        let admin = connect(&server.superuser_url("postgres")).await?;
        Ok(Self { server, worlds: Worlds::default(), admin, names_given: 0.into(), quick, tenfold })
    }

    /// A stated size, or a tenth of it in a quick run.
    pub fn size(&self, stated: usize) -> usize {
        if self.quick { stated / 10 } else { stated }
    }

    /// The size and the number of rounds of a row that takes minutes at ten times its size.
    pub fn slow_row(&self, usual: usize) -> (usize, usize) {
        if self.tenfold { (self.size(usual * 10), 1) } else { (self.size(usual), 3) }
    }

    pub async fn empty(&self) -> Result<Database> {
        let name = self.next_name();
        let owner_url = self.server.create_database(&name).await?;
        Ok(Database { owner_url, superuser_url: self.server.superuser_url(&name), name, service_url: None })
    }

    pub async fn migrated(&self, history: &History) -> Result<Database> {
        let database = self.empty().await?;
        let owner = connect(&database.owner_url).await?;
        history.up(&owner).await?;
        let service = roles::review(&owner).await?.roles.service;
        owner.close().await?;
        self.admin.execute_unprepared(&format!("ALTER ROLE {service} LOGIN")).await?;
        Ok(Database { service_url: Some(self.server.url(&service, &database.name)), ..database })
    }

    /// A copy of a database that nobody is using. It shares the original's roles.
    pub async fn copy(&self, original: &Database) -> Result<Database> {
        let name = self.next_name();
        let create = format!("CREATE DATABASE {name} OWNER lastro_owner TEMPLATE {} STRATEGY file_copy", original.name);
        self.admin.execute_unprepared(&create).await?;
        let moved = |url: &str| format!("{}{name}", url.trim_end_matches(&original.name));
        Ok(Database {
            owner_url: moved(&original.owner_url),
            superuser_url: moved(&original.superuser_url),
            service_url: original.service_url.as_deref().map(moved),
            name,
        })
    }

    pub async fn discard(&self, database: Database) -> Result<()> {
        self.admin.execute_unprepared(&format!("DROP DATABASE {} WITH (FORCE)", database.name)).await?;
        Ok(())
    }

    fn next_name(&self) -> String {
        format!("bench_{}", self.names_given.fetch_add(1, Relaxed))
    }
}

impl Database {
    pub fn service_url(&self) -> &str {
        self.service_url.as_deref().expect("the database was made by `migrated`")
    }

    /// The pool that a service would open.
    pub async fn service(&self) -> Result<DatabaseConnection> {
        Ok(lastro::connect(self.service_url()).await?)
    }

    /// Runs a script as the superuser.
    pub async fn run(&self, sql: &str) -> Result<()> {
        let db = connect(&self.superuser_url).await?;
        db.execute_unprepared(sql).await?;
        Ok(db.close().await?)
    }

    /// Runs a query as the superuser.
    pub async fn ask<T: TryGetableMany>(&self, sql: &str) -> Result<Vec<T>> {
        let db = connect(&self.superuser_url).await?;
        let rows = rows(&db, sql).await;
        db.close().await?;
        rows
    }

    pub async fn count(&self, from: &str) -> Result<usize> {
        Ok(self.ask::<i64>(&format!("SELECT count(*) FROM {from}")).await?[0].try_into()?)
    }

    /// Has the sessions that start from now on counted in `pg_stat_statements`.
    pub async fn track_statements(&self, level: &str) -> Result<()> {
        let set = format!("ALTER DATABASE {} SET pg_stat_statements", self.name);
        self.run(&format!(
            "CREATE EXTENSION IF NOT EXISTS pg_stat_statements; {set}.track = '{level}'; {set}.track_planning = on"
        ))
        .await
    }
}

/// Each row of a query, as a value or a tuple.
pub async fn rows<T: TryGetableMany>(db: &impl ConnectionTrait, sql: &str) -> Result<Vec<T>> {
    let rows = db.query_all_raw(Statement::from_string(DbBackend::Postgres, sql)).await?;
    rows.iter().map(|row| Ok(row.try_get_many_by_index()?)).collect()
}
