//! The calls of `lastro::mail`.

use lastro::Actor;
use lastro::mail::*;
use lastro::tenancy::{MembershipId, UserId};
use lastro::testing::MemoryTransport;
use lastro::uuid::Uuid;

use super::probe::{Probe, call};
use super::{fresh, page};
use crate::harness::Result;
use crate::world::Member;

const ADDRESS: &str = "newcomer@example.test";

pub async fn read(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let (own, id, viewer) = (it.tenant, it.membership(), Member::head_of(it.tenant).acting());
    call!(probe, campuses(own, page()));
    call!(probe, affiliation(own, AffiliationId(it.id)));
    call!(probe, affiliations_of(own, id, page()));
    call!(probe, context_of_affiliation(own, AffiliationId(it.id)));
    call!(probe, context_of_account(own, UserId(it.id)));
    call!(probe, notifications_of(own, id, Show::All, page()));
    call!(probe, notifications_of(own, id, Show::Unread, page()) as "notifications_of, unread");
    assert!(!call!(probe, attempts(own, Uuid::from_u128(it.id as u128))).is_empty());
    call!(probe, deliveries(own, viewer, Filter::default(), page()));
    call!(probe, delivery(own, viewer, EmailAttemptId(it.id)));
    call!(probe, failed_deliveries(Some(own), page()));
    call!(probe, failed_deliveries(None, page()) as "failed_deliveries, of every tenant");
    Ok(())
}

pub async fn write(probe: &mut Probe<'_>, it: Member, member: MembershipId) -> Result<()> {
    let (own, actor) = (it.tenant, Actor::Member(it.membership()));
    let campus = call!(probe, create_campus(own, &fresh())).id;
    call!(probe, rename_campus(own, campus, &fresh()));
    let new = NewAffiliation { member, r#type: "teacher", campus: Some(campus), email: ADDRESS };
    let id = call!(probe, create_affiliation(own, actor, new)).id;
    call!(probe, change_affiliation_email(own, actor, id, ADDRESS));
    call!(probe, deactivate_affiliation(own, actor, id));
    call!(probe, reactivate_affiliation(own, actor, id));
    let data = &serde_json::json!({});
    let told = call!(probe, notify(own, NewNotification { member, affiliation: Some(id), r#type: "welcome", data })).id;
    call!(probe, mark_read(own, member, told));
    call!(probe, delete_affiliation(own, actor, id));
    call!(probe, delete_campus(own, campus));

    let (person, first) = (Requester::Person(it.acting()), to(it));
    // A foreign key's check is planned again after a write under another search path, as when a
    // request follows a retry. So each is measured after one of its own kind.
    let earlier = request(probe.db, own, person, &to(it)).await?.attempt;
    let attempt = call!(probe, request(own, person, &first)).attempt;
    call!(probe, request(own, person, &first) as "request, repeated");
    call!(probe, request_many(own, person, &[to(it), to(it)]));
    assert!(call!(probe, abandon_queued(Some(own))) >= 3);
    retry(probe.db, own, person, earlier).await?;
    assert!(call!(probe, retry(own, person, attempt)).is_new);
    Ok(())
}

pub async fn on_pool(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let attempt = request(probe.pool, it.tenant, Requester::Automatic, &to(it)).await?.attempt;
    let mailer = Mailer::new(probe.pool.clone(), MemoryTransport::default());
    assert!(matches!(probe.call("Mailer::send", mailer.send(it.tenant, attempt)).await?, Sending::Sent));
    Ok(())
}

fn to(member: Member) -> Request {
    Request {
        key: Uuid::now_v7(),
        about: About::Notification(Some(NotificationId(member.id))),
        recipient: format!("user{}@example.test", member.id),
        content: Content::text("Hello", "A grade was posted."),
    }
}
