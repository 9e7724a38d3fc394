//! Accounts. They are global, so a tenant transaction can read its members' and write none.

use lastro_entity::declare::text::folded;
use lastro_entity::tenancy::tenants::HAS_OWNER;
use lastro_entity::tenancy::users::{self, OWN_EMAIL};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{DbBackend, EntityTrait, QueryFilter, QueryTrait};
use tracing::instrument;

use super::UserId;
use crate::db::{self, Db, Unit, sql};
use crate::{Error, Result, limits};

/// Who changes or deletes an account. A tenant's administrator is neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Editor {
    /// A signed-in user, who may touch only their own account.
    User(UserId),
    /// The platform: a job, or staff whom [`platform_can`](crate::access::platform_can) allowed.
    Platform,
}

impl Editor {
    fn may_edit(self, user: UserId) -> Result<()> {
        match self {
            Self::User(editor) if editor != user => Err(Error::Forbidden(OWN_EMAIL)),
            _ => Ok(()),
        }
    }
}

/// What to change in an account. A field that is `None` stays as it is.
#[derive(Clone, Copy, Default)]
pub struct AccountChange<'a> {
    /// The new name.
    pub name: Option<&'a str>,
    /// The new address, or `Some(None)` to have none.
    pub email: Option<Option<&'a str>>,
}

fn address(email: Option<&str>) -> Result<Option<&str>> {
    email.map(|email| limits::text("email", email)).transpose()
}

/// Creates an account.
#[instrument(skip_all)]
pub async fn create_account(db: &dyn Db, name: &str, email: Option<&str>) -> Result<users::Model> {
    let statement = sql!(users::Entity =>
        "INSERT INTO lastro.users AS r (name, email) VALUES ($1, $2) RETURNING r.*",
        limits::text("name", name)?,
        address(email)?,
    );
    db::write(db, statement).await?.one("account")
}

/// Changes an account's name or address.
#[instrument(skip_all)]
pub async fn change_account(
    db: &dyn Db,
    editor: Editor,
    user: UserId,
    change: AccountChange<'_>,
) -> Result<users::Model> {
    editor.may_edit(user)?;
    let statement = sql!(users::Entity =>
        "UPDATE lastro.users r SET name = coalesce($2, name), email = CASE WHEN $3 THEN $4 ELSE email END
         WHERE id = $1 RETURNING r.*",
        user,
        change.name.map(|name| limits::text("name", name)).transpose()?,
        change.email.is_some(),
        address(change.email.flatten())?,
    );
    db::write(db, statement).await?.one("account")
}

/// Deletes an account with its memberships in every tenant, and all that hangs from them.
///
/// It is refused for the last owner of an active tenant, and when permanent history points at the
/// account: it requested mail, or was mailed a notification.
#[instrument(skip_all)]
pub async fn delete_account(db: &dyn Db, editor: Editor, user: UserId) -> Result<()> {
    editor.may_edit(user)?;
    let unit = Unit::begin(db).await?;
    let own = "membership_id = ANY (ARRAY(SELECT id FROM lastro.memberships WHERE user_id = $1))";
    let rows = [("users", "id = $1"), ("memberships", "user_id = $1"), ("affiliations", own), ("notifications", own)];
    unit.lock_all(user, &rows).await?;
    // The owner rule would take these turns in no order, and two deletions could deadlock.
    let turns = "SELECT FROM (
             SELECT tenant_id FROM lastro.memberships
             WHERE user_id = $1 AND is_owner AND removed_at IS NULL ORDER BY tenant_id) owned,
         LATERAL lastro.take_turn(tenant_id, $2, tenant_id)";
    unit.read(sql!(turns, user, HAS_OWNER.name())).await?;

    let dependents: String = ["notifications", "affiliations", "user_logins", "membership_brokers", "membership_teams"]
        .map(|table| {
            format!(
                "{table} AS (DELETE FROM lastro.{table} WHERE membership_id = ANY (ARRAY(SELECT id FROM members))),\n"
            )
        })
        .concat();
    let delete = format!(
        "WITH members AS (DELETE FROM lastro.memberships WHERE user_id = $1 RETURNING id),
         {dependents}
         platform AS (DELETE FROM lastro.platform_grants WHERE user_id = $1)
         DELETE FROM lastro.users WHERE id = $1 RETURNING id"
    );
    unit.write_checking(HAS_OWNER, sql!(delete, user)).await?.found("account")
}

/// Reads an account.
#[instrument(skip_all)]
pub async fn account(db: &dyn Db, user: UserId) -> Result<users::Model> {
    db::read(db, sql!(users::Entity => "SELECT r.* FROM lastro.users r WHERE id = $1", user)).await?.one("account")
}

/// Finds the account that has this address, once both are folded.
#[instrument(skip_all)]
pub async fn account_by_email(db: &dyn Db, email: &str) -> Result<Option<users::Model>> {
    let typed = Expr::val(limits::text("email", email)?);
    let query = users::Entity::find().filter(Expr::col(users::Column::FoldedEmail).eq(folded(typed)));
    db::read(db, query.build(DbBackend::Postgres)).await?.optional()
}
