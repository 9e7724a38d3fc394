//! Runs two transactions against each other, to prove a rule that spans rows.

mod report;
mod schedule;
mod track;

use sea_orm::sqlx::{self, AssertSqlSafe, Column, PgConnection, Row};
use sea_orm::{DatabaseConnection, IsolationLevel};

pub use self::report::{Ending, RaceError, RaceReport, Run};
pub use self::schedule::{Side, Step};
use self::track::Track;

const LEVELS: [IsolationLevel; 3] =
    [IsolationLevel::ReadCommitted, IsolationLevel::RepeatableRead, IsolationLevel::Serializable];

/// Whether this transaction wrote to a table that has a deferrable constraint.
const MAY_DEFER: &str = "
SELECT EXISTS (SELECT FROM pg_locks l JOIN pg_trigger t ON t.tgrelid = l.relation
               WHERE l.pid = pg_backend_pid() AND l.mode = 'RowExclusiveLock' AND t.tgdeferrable)";

/// Two transactions that are each right alone, and that would break a rule together.
///
/// [`Race::run`] plays them in every order of their steps, at all nine pairs of isolation levels.
/// A transaction's steps are taking its snapshot, each statement, checking its deferred
/// constraints and committing. A step that the server reports as blocked waits while the other
/// transaction goes on, so nothing depends on timing.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), lastro::testing::RaceError> {
/// use lastro::testing::{Race, TestDatabase};
///
/// let db = TestDatabase::new().await;
/// let report = Race::new()
///     .setup("SELECT gen_random_uuid() AS code")
///     .first("INSERT INTO lastro.banks (code, name) VALUES ({code}, 'One')")
///     .second("INSERT INTO lastro.banks (code, name) VALUES ({code}, 'Other')")
///     .invariant("SELECT count(*) <= 1 FROM lastro.banks WHERE code = {code}")
///     .run(db.service())
///     .await?;
/// assert_eq!(report.leaks().count(), 0, "{report}");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Race {
    setup: Vec<String>,
    statements: [Vec<String>; 2],
    invariant: Option<String>,
}

impl Race {
    /// A race with no statements yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a statement to the transaction that is committed before each run.
    ///
    /// Nothing is undone between runs, so it makes fresh rows. Each column that it returns stands
    /// in later statements as `{column}`, which becomes a quoted literal.
    pub fn setup(mut self, sql: impl Into<String>) -> Self {
        self.setup.push(sql.into());
        self
    }

    /// Adds a statement to the first transaction.
    pub fn first(mut self, sql: impl Into<String>) -> Self {
        self.statements[0].push(sql.into());
        self
    }

    /// Adds a statement to the second transaction.
    pub fn second(mut self, sql: impl Into<String>) -> Self {
        self.statements[1].push(sql.into());
        self
    }

    /// Sets a query that must give true after each run. Without one, the invariant is that the
    /// two transactions never both commit.
    pub fn invariant(mut self, sql: impl Into<String>) -> Self {
        self.invariant = Some(sql.into());
        self
    }

    /// Plays every schedule, on three connections that it takes out of `db` for good.
    ///
    /// With one statement on each side that is 72 runs, or 198 if both have deferred checks. Two
    /// on each side make 198 and 648.
    ///
    /// # Errors
    ///
    /// If a transaction fails even alone, the invariant is false from the start, or a statement
    /// fails for a reason other than a rule or a conflict. A leak is no error: see
    /// [`RaceReport::leaks`].
    pub async fn run(&self, db: &DatabaseConnection) -> Result<RaceReport, RaceError> {
        let mut track = Track::open(db.get_postgres_connection_pool()).await?;
        let orders = schedule::orders(&self.rehearse(&mut track.observer).await?);
        let mut runs = Vec::new();
        for isolation in LEVELS.into_iter().flat_map(|first| LEVELS.map(|second| [first, second])) {
            for order in &orders {
                let values = self.set_up(&mut track.observer).await?;
                let statement = |side: Side, at: usize| values.fill(&self.statements[side as usize][at]);
                let mut run = track.play(isolation, order, statement).await?;
                run.leaked = !self.holds(&mut track.observer, &values).await?.unwrap_or(run.commits.len() < 2);
                runs.push(run);
            }
        }
        Ok(RaceReport { runs })
    }

    /// Tries each transaction alone, since one that always fails would prove nothing, and gives
    /// the steps that follow its snapshot.
    async fn rehearse(&self, connection: &mut PgConnection) -> Result<[Vec<Step>; 2], RaceError> {
        let values = self.set_up(connection).await?;
        if self.holds(connection, &values).await? == Some(false) {
            return Err(RaceError::FalseFromStart);
        }
        let mut steps = [Vec::new(), Vec::new()];
        for side in Side::BOTH {
            let (statements, steps) = (&self.statements[side as usize], &mut steps[side as usize]);
            if statements.is_empty() {
                return Err(RaceError::Empty(side));
            }
            let alone = |source| RaceError::FailsAlone(side, source);
            execute(connection, "BEGIN").await?;
            for (at, sql) in statements.iter().enumerate() {
                execute(connection, &values.fill(sql)).await.map_err(alone)?;
                steps.push(Step::Statement(at));
            }
            // Left to COMMIT, the two sides' deferred checks would never overlap.
            if sqlx::query_scalar(MAY_DEFER).fetch_one(&mut *connection).await? {
                steps.push(Step::DeferredChecks);
            }
            steps.push(Step::Commit);
            execute(connection, "SET CONSTRAINTS ALL IMMEDIATE; ROLLBACK").await.map_err(alone)?;
        }
        Ok(steps)
    }

    async fn set_up(&self, connection: &mut PgConnection) -> Result<Values, RaceError> {
        let mut values = Values(Vec::new());
        let rest = self.setup.iter().map(String::as_str);
        for sql in ["BEGIN"].into_iter().chain(rest).chain(["COMMIT"]) {
            let query = sqlx::raw_sql(AssertSqlSafe(values.fill(sql)));
            for row in query.fetch_all(&mut *connection).await.map_err(RaceError::Setup)? {
                for column in row.columns() {
                    let text: Option<&str> = row.try_get_unchecked(column.ordinal())?;
                    let literal = text.map_or("NULL".into(), |text| format!("'{}'", text.replace('\'', "''")));
                    values.0.push((format!("{{{}}}", column.name()), literal));
                }
            }
        }
        Ok(values)
    }

    async fn holds(&self, connection: &mut PgConnection, values: &Values) -> Result<Option<bool>, RaceError> {
        let Some(sql) = &self.invariant else {
            return Ok(None);
        };
        let row = sqlx::raw_sql(AssertSqlSafe(values.fill(sql))).fetch_one(connection).await;
        row.and_then(|row| row.try_get(0)).map(Some).map_err(RaceError::Invariant)
    }
}

/// What the setup returned: each placeholder, with its literal.
struct Values(Vec<(String, String)>);

impl Values {
    /// The latest value of a name wins.
    fn fill(&self, sql: &str) -> String {
        let latest_first = self.0.iter().rev();
        latest_first.fold(sql.to_owned(), |sql, (name, literal)| sql.replace(name, literal))
    }
}

async fn execute(connection: &mut PgConnection, sql: &str) -> sqlx::Result<()> {
    sqlx::Executor::execute(connection, sqlx::raw_sql(AssertSqlSafe(sql))).await.map(drop)
}
