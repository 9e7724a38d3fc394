//! What members type to say who they are. Checking a password is the application's job.

use std::sync::LazyLock;

use lastro_entity::tenancy::{login_format, user_logins};
use sea_orm::sea_query::{Expr, PostgresQueryBuilder, QueryBuilder};
use tracing::instrument;

use super::{LoginKind, MembershipId, TenantId, UserLoginId};
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::{Page, Paged, Result, limits};

/// Gives a live member a login.
#[instrument(skip_all, fields(%tenant))]
pub async fn add_login(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    kind: LoginKind,
    value: &str,
) -> Result<user_logins::Model> {
    // The member is locked before the login is taken, in the order in which a removal does it.
    let statement = sql!(user_logins::Entity =>
        "INSERT INTO lastro.user_logins AS r (tenant_id, membership_id, user_id, kind, value)
         SELECT tenant_id, id, user_id, $3, $4 FROM lastro.memberships
         WHERE tenant_id = $1 AND id = $2 FOR KEY SHARE
         RETURNING r.*",
        tenant, member, kind, limits::text("value", value)?,
    );
    db::write(db, statement).await?.one("member")
}

/// Retires a live login, which frees its value for another member.
#[instrument(skip_all, fields(%tenant))]
pub async fn retire_login(db: &dyn Db, tenant: TenantId, login: UserLoginId) -> Result<user_logins::Model> {
    let retire = format!(
        "UPDATE lastro.user_logins r SET retired_at = {NOW}
         WHERE tenant_id = $1 AND id = $2 AND retired_at IS NULL RETURNING r.*"
    );
    db::write(db, sql!(user_logins::Entity => retire, tenant, login)).await?.one("login")
}

/// Finds the live login that `value` spells, however it was typed. A suspended tenant has none.
#[instrument(skip_all, fields(%tenant))]
pub async fn find_login(
    db: &dyn Db,
    tenant: TenantId,
    kind: LoginKind,
    value: &str,
) -> Result<Option<user_logins::Model>> {
    static FIND: LazyLock<String> = LazyLock::new(|| {
        let mut normalized = String::new();
        PostgresQueryBuilder
            .prepare_expr(&login_format::normalized(Expr::cust("$2"), Expr::cust("$3")), &mut normalized);
        format!(
            "SELECT r.* FROM lastro.user_logins r
             WHERE tenant_id = $1 AND kind = $2 AND normalized_value = {normalized} AND retired_at IS NULL
               AND EXISTS (SELECT FROM lastro.tenants t WHERE t.id = $1 AND t.status = 'active')"
        )
    });
    db::read(db, sql!(user_logins::Entity => FIND, tenant, kind, limits::text("value", value)?)).await?.optional()
}

/// The live logins of a member.
#[instrument(skip_all, fields(%tenant))]
pub async fn logins_of(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    page: Page<UserLoginId>,
) -> Result<Paged<user_logins::Model, UserLoginId>> {
    let live = "tenant_id = $1 AND membership_id = $2 AND retired_at IS NULL";
    db::rows::list::<user_logins::Entity, _>(db, live, vec![tenant.into(), member.into()], page, |row| row.id).await
}
