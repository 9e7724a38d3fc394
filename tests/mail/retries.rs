use futures_util::future::join_all;
use lastro::entity::mail::email_delivery_attempts::{AT_MOST_THREE, OWN_AFFILIATION};
use lastro::mail::{self, About, AttemptStatus, Requested, Requester};
use lastro::{Page, TenantTransaction};

use crate::world::{World, about, fails_with, refused};

#[tokio::test]
async fn a_retry_keeps_message_and_context_belongs_to_whoever_asks_and_stops_at_three() {
    let w = World::new().await;
    let teacher = w.person("teacher", None).await;
    let request = about(About::NewAffiliation(w.context(teacher).await));
    let first = mail::request(&w.db, w.tenant, Requester::Person(w.admin), &request).await.unwrap().attempt;
    w.fail(first).await;

    let tx = TenantTransaction::begin(&w.db, w.tenant).await.unwrap();
    let second = mail::retry(&tx, w.tenant, Requester::Person(teacher), first).await.unwrap().attempt;
    tx.commit().await.unwrap();
    w.fail(second).await;
    w.deactivate(teacher).await;
    refused(mail::retry(&w.db, w.tenant, Requester::Person(teacher), first).await, OWN_AFFILIATION);
    w.fail(w.retry(first).await.unwrap().attempt).await;
    refused(w.retry(first).await, AT_MOST_THREE);

    let rows = mail::attempts(&w.db, w.tenant, request.key).await.unwrap();
    let who: Vec<_> = rows.iter().map(|row| (row.attempt_number, row.requested_by_affiliation_id)).collect();
    assert_eq!(who, [(1, Some(w.admin.affiliation)), (2, Some(teacher.affiliation)), (3, None)]);
    assert!(
        rows.iter()
            .all(|row| row.email_message_id == rows[0].email_message_id && row.scope_context == rows[0].scope_context)
    );
    assert_eq!(w.count("email_messages").await, 1);
    // These tables are mail's own history.
    assert_eq!(w.count("events").await, 0);
}

#[tokio::test]
async fn retrying_what_is_queued_or_sent_returns_that_attempt() {
    let w = World::new().await;
    let attempt = w.queue("ana@example.test").await;
    let unchanged = |status| Requested { attempt, status, is_new: false };
    assert_eq!(w.retry(attempt).await.unwrap(), unchanged(AttemptStatus::Queued));
    w.send(attempt).await;
    assert_eq!(w.retry(attempt).await.unwrap(), unchanged(AttemptStatus::Sent));
    fails_with(mail::retry(&w.db, w.other.tenant, Requester::Automatic, attempt).await, "no such attempt");
}

#[tokio::test]
async fn sixteen_retries_at_once_queue_one_attempt() {
    let w = World::new().await;
    for _ in 0..5 {
        let first = w.queue("ana@example.test").await;
        w.fail(first).await;
        let answers = join_all((0..16).map(|_| async { w.retry(first).await.unwrap() })).await;
        assert!(
            answers.iter().all(|answer| answer.attempt == answers[0].attempt && answer.status == AttemptStatus::Queued)
        );
        assert_eq!(answers.iter().filter(|answer| answer.is_new).count(), 1);
    }
}

#[tokio::test]
async fn the_operator_sees_a_delivery_only_while_its_latest_attempt_has_failed() {
    let w = World::new().await;
    let mut attempts = Vec::new();
    for _ in 0..3 {
        let attempt = w.queue("ana@example.test").await;
        w.fail(attempt).await;
        attempts.push(attempt);
    }
    w.retry(attempts[1]).await.unwrap();

    let first = mail::failed_deliveries(&w.db, None, Page::first(1)).await.unwrap();
    let rest = mail::failed_deliveries(&w.db, Some(w.tenant), first.next.unwrap()).await.unwrap();
    assert_eq!((first.items[0].attempt, rest.items[0].attempt, rest.next), (attempts[2], attempts[0], None));
    assert_eq!(mail::failed_deliveries(&w.db, Some(w.other.tenant), Page::default()).await.unwrap().items, []);
}
