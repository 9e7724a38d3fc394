//! Row 2: requesting one mail, with a requester and a notification.

use lastro::entity::mail::{
    affiliations, email_delivery_attempts as attempts, email_messages as messages, email_outbox as outbox,
    notifications,
};
use lastro::entity::tenancy::tenants;
use lastro::mail::{self, About, NotificationId, Purpose, Request, Requester};
use lastro::sea_orm::{
    ColumnTrait, DatabaseConnection, EntityTrait, JoinType, QueryFilter, QuerySelect, Set, TransactionTrait,
};
use lastro::tenancy::TenantStatus;

use super::{Tables, database, request_of};
use crate::harness::runs::{alternate, median, share, with_memory};
use crate::harness::table::{Figure::PerSecond, Target, Work, grouped};
use crate::harness::{Bench, Result};
use crate::world::Member;

const CLIENTS: usize = 4;
const REQUESTS: usize = 1_500;
const ROUNDS: usize = 5;

pub async fn measure(bench: &Bench) -> Result<()> {
    for rows in [10_000, 100_000].map(|rows| bench.size(rows)) {
        let mut sides = Vec::new();
        for tables in [Tables::Guarded, Tables::Plain, Tables::Unguarded] {
            let database = database(bench, rows, tables).await?;
            sides.push((tables, database.service().await?, database));
        }
        let notified = Member::sample(&sides[0].2, "true", REQUESTS).await?;
        let runs = alternate(ROUNDS, [&sides[0], &sides[1], &sides[2]], async |(tables, db, _)| {
            share(CLIENTS, REQUESTS, async |at| {
                let Member { id, tenant, .. } = notified[at];
                let about = About::Notification(Some(NotificationId(id)));
                let request = Request { about, ..request_of(id as usize) };
                let requester = Member::head_of(tenant);
                if matches!(tables, Tables::Plain) {
                    return with_look_ups(db, requester, NotificationId(id), request).await;
                }
                mail::request(db, tenant, Requester::Person(requester.acting()), &request).await?;
                Ok(())
            })
            .await
        });
        let (runs, memory) = with_memory(runs).await?;
        let [figure, look_ups, unguarded] = runs.map(|seconds| PerSecond(REQUESTS as f64 / median(seconds)));
        let name = format!("Request one mail, {} in the history", grouped(rows));
        let work = Work { row: 2, name, figure, memory };
        work.beside("look-ups on unguarded tables", Some(look_ups), None, Target::AtLeast(2.0));
        work.beside("itself on unguarded tables", Some(unguarded), None, Target::Unset);
        for (.., database) in sides {
            assert_eq!(database.count("lastro.email_outbox").await?, ROUNDS * REQUESTS);
            bench.discard(database).await?;
        }
    }
    Ok(())
}

/// The same rules in application code: three look-ups, and three inserts in a transaction.
async fn with_look_ups(
    db: &DatabaseConnection,
    requester: Member,
    notification: NotificationId,
    request: Request,
) -> Result<()> {
    let (tenant, acting) = (requester.tenant, requester.acting());
    let tx = db.begin().await?;

    let its_tenant =
        affiliations::Entity::belongs_to(tenants::Entity).from(affiliations::Column::TenantId).to(tenants::Column::Id);
    let active = affiliations::Entity::find_by_id(acting.affiliation)
        .join(JoinType::InnerJoin, its_tenant.into())
        .filter(affiliations::Column::TenantId.eq(tenant))
        .filter(affiliations::Column::MembershipId.eq(acting.member))
        .filter(affiliations::Column::DeactivatedAt.is_null())
        .filter(tenants::Column::Status.eq(TenantStatus::Active));
    assert!(!active.all(&tx).await?.is_empty(), "the requester is active");

    let earlier = attempts::Entity::find()
        .filter(attempts::Column::DeliveryKey.eq(request.key))
        .filter(attempts::Column::TenantId.eq(tenant));
    assert!(earlier.all(&tx).await?.is_empty(), "the key is new");

    let its_target = notifications::Entity::belongs_to(affiliations::Entity)
        .from(notifications::Column::AffiliationId)
        .to(affiliations::Column::Id);
    let address = notifications::Entity::find_by_id(notification)
        .join(JoinType::InnerJoin, its_target.into())
        .filter(notifications::Column::TenantId.eq(tenant))
        .select_only()
        .column(affiliations::Column::Email);
    assert!(address.into_tuple::<String>().all(&tx).await?[0].eq_ignore_ascii_case(&request.recipient));

    let message = messages::ActiveModel {
        tenant_id: Set(tenant),
        delivery_key: Set(request.key),
        purpose: Set(Purpose::Notification),
        notification_id: Set(Some(notification)),
        subject: Set(request.content.subject),
        content_text: Set(request.content.text),
        content_html: Set(request.content.html),
        ..Default::default()
    };
    let attempt = attempts::ActiveModel {
        tenant_id: Set(tenant),
        email_message_id: Set(Some(messages::Entity::insert(message).exec(&tx).await?.last_insert_id)),
        delivery_key: Set(request.key),
        purpose: Set(Purpose::Notification),
        recipient_email: Set(request.recipient),
        requested_by_affiliation_id: Set(Some(acting.affiliation)),
        ..Default::default()
    };
    let job = outbox::ActiveModel {
        attempt_id: Set(attempts::Entity::insert(attempt).exec(&tx).await?.last_insert_id),
        tenant_id: Set(tenant),
        ..Default::default()
    };
    outbox::Entity::insert(job).exec_without_returning(&tx).await?;
    Ok(tx.commit().await?)
}
