//! A filled database, and writes tried on it in plain SQL and then rolled back.

use futures_util::TryStreamExt;
use lastro::migration::{connect, roles};
use lastro::sea_orm::sqlx::postgres::PgDatabaseError;
use lastro::sea_orm::sqlx::{self, AssertSqlSafe, Either, PgConnection, Row};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection};
use lastro::testing::{Server, TestDatabase};

/// The rows that every case starts from.
pub const ROWS: &str = include_str!("world.sql");

/// Who writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    Service,
    Owner,
    /// The service, inside tenant 1.
    Tenant,
    /// A superuser in replica mode.
    Replica,
    /// A superuser, with the table's other rules out of the way.
    Alone,
}

/// A database that holds [`ROWS`].
pub struct World {
    pub service: DatabaseConnection,
    pub owner: DatabaseConnection,
    pub superuser: DatabaseConnection,
    /// Keeps the database, unless it is on a server of the test's own.
    pub test_database: Option<TestDatabase>,
}

impl World {
    pub async fn new() -> Self {
        let db = TestDatabase::new().await;
        db.owner().execute_unprepared(ROWS).await.unwrap();
        Self::of(db)
    }

    pub fn of(db: TestDatabase) -> Self {
        Self {
            service: db.service().clone(),
            owner: db.owner().clone(),
            superuser: db.superuser().clone(),
            test_database: Some(db),
        }
    }

    /// The database `name` of `server`, once it has its roles.
    pub async fn on(server: &Server, name: &str) -> Self {
        let superuser = connect(&server.superuser_url(name)).await.unwrap();
        let service = roles::review(&superuser).await.unwrap().roles.service;
        let login = format!("ALTER ROLE {service} LOGIN");
        superuser.execute_unprepared(&login).await.unwrap();
        let owner = server.create_database(name).await.unwrap();
        Self {
            service: connect(&server.url(&service, name)).await.unwrap(),
            owner: connect(&owner).await.unwrap(),
            superuser,
            test_database: None,
        }
    }

    /// Runs `sql` and the deferred checks, and gives the name of the rule that refused, if any.
    ///
    /// It is an error if `sql` fails otherwise, touches no row, or selects anything but true.
    pub async fn attempt(&self, by: By, rule: &str, sql: &str) -> Result<Option<String>, String> {
        let (pool, prelude) = match by {
            By::Service => (&self.service, ""),
            By::Owner => (&self.owner, ""),
            By::Tenant => (&self.service, "SELECT enter_tenant(1)"),
            By::Replica => (&self.superuser, "SET LOCAL session_replication_role = replica"),
            By::Alone => (&self.superuser, include_str!("alone.sql")),
        };
        let mut tx = pool.get_postgres_connection_pool().begin().await.unwrap();
        let prelude = format!(
            "SET LOCAL search_path = lastro; SET LOCAL TIME ZONE 'UTC'; SET LOCAL test.rule = '{rule}'; {prelude}"
        );
        sqlx::raw_sql(AssertSqlSafe(prelude)).execute(&mut *tx).await.unwrap();
        let outcome = run(&mut tx, sql).await;
        tx.rollback().await.unwrap();
        match outcome {
            Ok(true) => Ok(None),
            Ok(false) => Err("it touched no row, or selected something other than true".into()),
            Err(error) => refusing_rule(&error).map(Some).ok_or(error.to_string()),
        }
    }
}

async fn run(connection: &mut PgConnection, sql: &str) -> sqlx::Result<bool> {
    let script = format!("{sql}\n; SET CONSTRAINTS ALL IMMEDIATE");
    let mut answers = sqlx::raw_sql(AssertSqlSafe(script)).fetch_many(connection);
    let (mut touched, mut all_true) = (0, true);
    while let Some(answer) = answers.try_next().await? {
        match answer {
            Either::Left(done) => touched += done.rows_affected(),
            // A function that returns nothing is called for its effect.
            Either::Right(row) => all_true &= row.try_get(0).map_or(true, |it: Option<bool>| it == Some(true)),
        }
    }
    Ok(touched > 0 && all_true)
}

/// The rule behind `error`, if it refused as a constraint or a row policy does.
pub fn refusing_rule(error: &sqlx::Error) -> Option<String> {
    let answer: &PgDatabaseError = error.as_database_error()?.try_downcast_ref()?;
    if answer.code() == "42501" {
        // PostgreSQL names only the table, last in its message.
        let table = answer.message().rsplit(' ').next()?.trim_matches('"');
        return Some(format!("{table}_tenant_policy"));
    }
    let (rule, table) = (answer.constraint()?, answer.table()?);
    let placed = answer.schema() == Some("lastro") && rule.starts_with(table);
    (answer.code().starts_with("23") && placed).then(|| rule.to_owned())
}

/// The first column of each row of a query, which is text.
pub async fn texts(db: &DatabaseConnection, sql: &str) -> Vec<String> {
    let query = sqlx::query_scalar(AssertSqlSafe(sql));
    query.fetch_all(db.get_postgres_connection_pool()).await.unwrap()
}
