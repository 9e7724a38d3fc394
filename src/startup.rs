//! The check that a service makes before it takes requests.

use crate::db::{self, Db, sql};
use crate::{Error, Result};

/// The last step that this library's queries rely on. A test holds it to the history, which a
/// service does not link.
const NEEDED_STEP: &str = "0005_mail";

/// No row if there is no history table. Asked of the catalogue, since a failed statement would
/// spoil the caller's transaction.
const MAY_READ: &str = "
    SELECT has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = 'lastro' AND c.relname = 'migrations'";

const IS_READY: &str = "
    SELECT EXISTS (SELECT FROM lastro.migrations WHERE history = 'lastro' AND step = $1),
           EXISTS (SELECT FROM lastro.roles
                   JOIN pg_roles tenant ON tenant.rolname = roles.tenant
                   WHERE pg_has_role(tenant.oid, 'MEMBER'))";

/// Checks that the database has every step that this version of Lastro needs, and that this login
/// can use it. Later steps are fine, so a deploy can be rolled back.
///
/// It takes two statements and no lock, and works on a replica. It does not know an application's
/// own steps; for those, see `History::status` under the feature `migrate`.
///
/// ```no_run
/// # async fn start(url: &str) -> lastro::Result<()> {
/// let db = lastro::connect(url).await?;
/// lastro::check_migrated(&db).await?;
/// # Ok(()) }
/// ```
pub async fn check_migrated(db: &dyn Db) -> Result<()> {
    let (has_step, has_roles) = match db::read(db, sql!(MAY_READ)).await?.values()?[..] {
        [true] => db::read(db, sql!(IS_READY, NEEDED_STEP)).await?.value("answer")?,
        [false] => return Err(Error::NoRole),
        _ => (false, false),
    };
    match (has_step, has_roles) {
        (false, _) => Err(Error::NotMigrated { step: NEEDED_STEP }),
        (true, false) => Err(Error::NoRole),
        (true, true) => Ok(()),
    }
}
