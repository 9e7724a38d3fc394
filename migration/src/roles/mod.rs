//! The service role and the tenant role of a database, and what they may do.
//!
//! Steps never name a role. What the roles are due follows from the catalogue, for the tables that
//! any history made: [`drift`] lists how a database differs from that, and [`repair`] and `up` run
//! the SQL that it gives.

mod cluster;
mod facts;
mod grants;
mod names;

use sea_orm::{ConnectionTrait, DatabaseTransaction, IntoDatabaseExecutor};
use serde::Serialize;

use self::facts::Facts;
pub use self::names::Roles;
use crate::connection::literal;
use crate::runner::{Ledger, Turn};
use crate::{Error, Fault, Result};

/// One way in which the roles, their grants or the service's policies are not what they should be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// What differs, such as `grants to shop_tenant on table lastro.users`.
    pub object: String,
    /// The table concerned, with its schema, if there is one.
    pub table: Option<String>,
    /// What should be there.
    pub expected: String,
    /// What is there.
    pub found: String,
    /// The SQL that repairs it, once the repairs listed before it have run.
    pub repair: String,
}

impl Drift {
    fn new(object: String, expected: String, found: &str, repair: String) -> Self {
        Self { object, table: None, expected, found: found.into(), repair }
    }
}

/// A database's roles, and how it differs from what they are due.
#[derive(Debug, Clone, Serialize)]
pub struct Review {
    /// The roles that it has, or will have once repaired.
    pub roles: Roles,
    /// The differences, in the order in which to repair them.
    pub drift: Vec<Drift>,
}

impl Review {
    /// Every repair, one to a line.
    pub fn sql(&self) -> String {
        self.drift.iter().map(|drift| format!("{}\n", drift.repair)).collect()
    }

    async fn of(db: &impl ConnectionTrait, ledger: &Ledger) -> Result<Self> {
        let facts = Facts::read(db, ledger).await?;
        Ok(Self::against(Roles::choose(ledger, &facts), ledger, &facts))
    }

    fn against(roles: Roles, ledger: &Ledger, facts: &Facts) -> Self {
        let recorded = ledger.roles.iter().flat_map(Roles::both);
        let former: Vec<&str> = recorded.filter(|name| !roles.both().contains(name)).collect();
        let mut drift = cluster::drift(&ledger.survey.database, &roles, facts);
        drift.extend(grants::drift(&roles, &former, facts));
        if ledger.survey.is_installed() && ledger.roles.as_ref() != Some(&roles) {
            let found = match &ledger.roles {
                Some(other) => format!("{}, which are another database's", other.both().join(" and ")),
                None => "no row".into(),
            };
            let repair = format!(
                "DELETE FROM lastro.roles; INSERT INTO lastro.roles (service, tenant) VALUES ({});",
                roles.both().map(literal).join(", ")
            );
            drift.push(Drift::new("the row of lastro.roles".into(), roles.both().join(" and "), &found, repair));
        }
        Self { roles, drift }
    }
}

/// Names the roles and lists what differs. It only reads, so a replica or the service role will do.
pub async fn review(db: &impl ConnectionTrait) -> Result<Review> {
    Review::of(db, &Ledger::read(db).await?).await
}

/// The differences that [`review`] finds.
pub async fn drift(db: &impl ConnectionTrait) -> Result<Vec<Drift>> {
    Ok(review(db).await?.drift)
}

/// The SQL that sets up the roles and grants in full and repairs what differs, for an administrator.
/// It can be run any number of times.
pub async fn script(db: &impl ConnectionTrait) -> Result<String> {
    let ledger = Ledger::read(db).await?;
    let facts = Facts::read(db, &ledger).await?;
    let mut review = Review::against(Roles::choose(&ledger, &facts), &ledger, &facts);
    let mut whole = Review::against(review.roles.clone(), &ledger, &facts.stripped());
    review.drift.retain(|drift| whole.drift.iter().all(|it| it.repair != drift.repair));
    // A membership held the wrong way round must go before the right one can be granted.
    let (first, last): (Vec<_>, Vec<_>) = review.drift.into_iter().partition(|it| it.object.starts_with("role "));
    whole.drift.splice(..0, first);
    whole.drift.extend(last);
    Ok(format!("BEGIN;\n{}COMMIT;\n", whole.sql()))
}

/// Creates or repairs the roles and their grants, and returns what was wrong.
///
/// In a database that is not migrated it makes the roles alone, as a restore needs.
pub async fn repair<'c>(db: impl IntoDatabaseExecutor<'c>) -> Result<Review> {
    let turn = Turn::wait(&db.into_database_executor()).await?;
    let outcome = async { settle(&turn.db, &Ledger::read(&turn.db).await?).await }.await;
    turn.end(outcome).await
}

pub(crate) async fn are_in_order(db: &impl ConnectionTrait, ledger: &Ledger) -> Result<bool> {
    Ok(Review::of(db, ledger).await?.drift.is_empty())
}

/// Repairs, in a transaction that holds the migrator's lock.
pub(crate) async fn settle(db: &DatabaseTransaction, ledger: &Ledger) -> Result<Review> {
    let review = Review::of(db, ledger).await?;
    if review.drift.is_empty() {
        return Ok(review);
    }
    if let Err(error) = db.execute_unprepared(&review.sql()).await {
        let fault = Fault::from(&error);
        return Err(match fault.is_lack_of_privilege() {
            true => Error::NeedsAdministrator { reason: fault.message, sql: review.sql() },
            false => Error::Database(fault),
        });
    }
    // A GRANT or REVOKE beyond the login's rights does nothing, with only a warning.
    if let Some(left) = drift(db).await?.first() {
        let reason = format!("{}: expected {}, found {}", left.object, left.expected, left.found);
        return Err(Error::NeedsAdministrator { reason, sql: review.sql() });
    }
    Ok(review)
}
