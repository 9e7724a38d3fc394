//! Does a database still enforce everything in the snapshot?
//!
//! It only reads, and needs no more than the service role has, so it can run on a replica or in a health check.

mod data;
mod identities;
mod report;
mod schema;

use std::collections::BTreeSet;

use sea_orm::{DatabaseTransaction, TransactionTrait};

pub use self::report::{Finding, Problem, Report};
use crate::catalog::{Catalog, Kind, Scope, begin_reading, text};
use crate::connection::ask;
use crate::{History, Result, State, roles};

/// Compares a database with the snapshots of `history` and of the one that it stands on, and its roles and grants with
/// what `roles` would make. Tables of no history are neither read nor locked.
///
/// ```
/// # #[tokio::main] async fn main() -> lastro_migration::Result<()> {
/// use lastro_migration::{History, testing::TestDatabase, verify::verify};
/// use sea_orm::ConnectionTrait;
///
/// let db = TestDatabase::new().await;
/// db.owner().execute_unprepared("DROP INDEX lastro.memberships_live_key").await?;
/// let report = verify(db.service(), &History::lastro()).await?;
/// assert_eq!(report.findings[0].object, "index memberships_live_key of lastro.memberships");
/// db.owner().execute_unprepared(&report.repair()).await?;
/// assert!(verify(db.service(), &History::lastro()).await?.is_clean());
/// # Ok(()) }
/// ```
pub async fn verify(
    db: &impl TransactionTrait<Transaction = DatabaseTransaction>,
    history: &History,
) -> Result<Report> {
    examine(db, history, false).await
}

/// Like [`verify`], and also looks for rows that break a rule, as one written while a guard was off may. It reads every
/// table in full.
pub async fn verify_data(
    db: &impl TransactionTrait<Transaction = DatabaseTransaction>,
    history: &History,
) -> Result<Report> {
    examine(db, history, true).await
}

async fn examine(
    db: &impl TransactionTrait<Transaction = DatabaseTransaction>,
    history: &History,
    with_data: bool,
) -> Result<Report> {
    let expected = Catalog::expected_by(history)?;
    let reading = begin_reading(db).await?;
    let mut report = Report::default();
    // Part of the way through a history, the snapshot says nothing of what should be there.
    if steps(&reading, history, &mut report).await? {
        let actual = Catalog::read_in(&reading, &Scope::of(&expected)).await?;
        report.findings.extend(schema::findings(&expected, &actual));
        report.findings.extend(
            ask::<Vec<Finding>>(
                &reading,
                include_str!("bypasses.sql"),
                [Kind::Table, Kind::Function].map(|kind| expected.bare_names(kind).into()),
            )
            .await?,
        );
        report.findings.extend(grants(&reading, &expected, &actual).await?);
        if with_data {
            report.findings.extend(data::findings(&reading, history, &expected, &actual).await?);
        }
    }
    reading.rollback().await?;
    Ok(report)
}

/// Whether the database has had every step.
async fn steps(reading: &DatabaseTransaction, history: &History, report: &mut Report) -> Result<bool> {
    let mut complete = true;
    for step in history.status(reading).await?.steps {
        let object = format!("step {} of {}", step.step, step.history);
        let (problem, found, advice) = match step.state {
            State::Applied => continue,
            State::Newer => {
                report.notes.push(format!(
                    "{object} is newer than this program, and may have meant any difference: verify with the newer \
                     program before you repair"
                ));
                continue;
            }
            State::Pending => (Problem::Missing, "pending", "-- Run `up`."),
            State::Edited => {
                (Problem::Changed, "applied from other files", "-- Restore the step's files as they were applied.")
            }
            State::Diverged => (Problem::Unexpected, "in the place of another", "-- Use the program that applied it."),
        };
        complete &= step.state == State::Edited;
        report.findings.push(Finding::new(problem, object, "applied as this program has it", found, advice));
    }
    Ok(complete)
}

async fn grants(reading: &DatabaseTransaction, expected: &Catalog, actual: &Catalog) -> Result<Vec<Finding>> {
    // The tenant role's grants follow the policy that a table has, so they say nothing until that is right.
    let policies = expected.of_kind(Kind::Policy).filter(|(key, policy)| actual.get(key) != Some(policy));
    let unsettled: BTreeSet<_> = policies.map(|(key, _)| text::unquote(&key.parent)).collect();
    let drift = roles::drift(reading).await?.into_iter();
    Ok(drift
        .filter(|drift| drift.table.as_ref().is_none_or(|table| !unsettled.contains(&text::unquote(table))))
        .map(|drift| Finding::new(Problem::Changed, drift.object, drift.expected, drift.found, drift.repair))
        .collect())
}
