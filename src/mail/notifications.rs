//! What members are told.

use std::fmt;

use lastro_entity::mail::notifications;
use serde_json::Value as Json;
use tracing::instrument;

use super::{AffiliationId, NotificationId};
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::tenancy::MembershipId;
use crate::{Page, Paged, Result, TenantId, limits};

/// A notification to create.
#[derive(Clone, Copy)]
pub struct NewNotification<'a> {
    /// The member who is told.
    pub member: MembershipId,
    /// The capacity in which they are told, which must be theirs.
    pub affiliation: Option<AffiliationId>,
    /// A code that says what it is about. It is trimmed and put in lower case.
    pub r#type: &'a str,
    /// What you need to show it.
    pub data: &'a Json,
}

/// A notification that was just created.
#[derive(Clone, PartialEq, Eq)]
pub struct Notified {
    /// Its id.
    pub id: NotificationId,
    /// The one address to which it can be mailed: the affiliation's or, if it names none, the
    /// account's. An account may have none.
    pub address: Option<String>,
}

impl fmt::Debug for Notified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Notified").field("id", &self.id).finish_non_exhaustive()
    }
}

/// Which of a member's notifications to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    /// Every one.
    All,
    /// Those not yet read.
    Unread,
}

/// Creates a notification. To mail it too, [`request`](super::request) that in the same transaction.
#[instrument(skip_all, fields(%tenant))]
pub async fn notify(db: &dyn Db, tenant: TenantId, new: NewNotification<'_>) -> Result<Notified> {
    let statement = sql!(
        "INSERT INTO lastro.notifications AS n (tenant_id, membership_id, user_id, affiliation_id, type, data)
         SELECT tenant_id, id, user_id, $3, $4, $5::jsonb FROM lastro.memberships
         WHERE tenant_id = $1 AND id = $2 AND removed_at IS NULL
         RETURNING n.id, coalesce((SELECT a.email FROM lastro.affiliations a WHERE a.id = n.affiliation_id),
                                  (SELECT u.email FROM lastro.users u WHERE u.id = n.user_id))",
        tenant,
        new.member,
        new.affiliation,
        limits::typed_code("type", new.r#type)?,
        limits::json("data", new.data)?,
    );
    let (id, address) = db::write(db, statement).await?.value("member")?;
    Ok(Notified { id, address })
}

/// Marks one of a member's own notifications as read. The first reading is the one that is kept.
#[instrument(skip_all, fields(%tenant))]
pub async fn mark_read(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    notification: NotificationId,
) -> Result<notifications::Model> {
    let update = format!(
        "UPDATE lastro.notifications r SET read_at = coalesce(read_at, {NOW})
         WHERE tenant_id = $1 AND membership_id = $2 AND id = $3 RETURNING r.*"
    );
    db::write(db, sql!(notifications::Entity => update, tenant, member, notification)).await?.one("notification")
}

/// A member's notifications, newest first.
#[instrument(skip_all, fields(%tenant))]
pub async fn notifications_of(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    show: Show,
    page: Page<NotificationId>,
) -> Result<Paged<notifications::Model, NotificationId>> {
    let unread = match show {
        Show::All => "",
        Show::Unread => "AND read_at IS NULL",
    };
    let list = format!(
        "SELECT r.* FROM lastro.notifications r
         WHERE tenant_id = $1 AND membership_id = $2 AND id < $3 {unread} ORDER BY id DESC"
    );
    let before = page.key().map_or(i64::MAX, i64::from);
    let rows = db::read(db, page.bound(sql!(notifications::Entity => list, tenant, member, before))).await?;
    Ok(page.of(rows.all::<notifications::Model>()?, |row| row.id))
}
