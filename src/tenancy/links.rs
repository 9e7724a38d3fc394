//! Ends a member's link, to a team or to a broker alike.

use lastro_entity::tenancy::memberships;
use sea_orm::EntityTrait;

use super::{MembershipId, TenantId};
use crate::db::{self, Db, sql};
use crate::{Result, period};

/// Ends the member's link in `E` whose `column` is `other`.
pub(super) async fn end<E: EntityTrait>(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    (column, other): (&str, i64),
) -> Result<()> {
    let table = E::default().table_name();
    let unit = db::rows::lock::<memberships::Entity>(db, tenant, member, "member").await?;
    let among = format!("tenant_id = $1 AND membership_id = $2 AND {column} = $3");
    let end = format!("WITH {} {}", period::end(table, &among), period::ended(table));
    unit.write(sql!(end, tenant, member, other)).await?.found("link")
}
