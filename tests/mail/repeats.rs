//! Requests that repeat a key.

use futures_util::future::join_all;
use lastro::mail::{self, About, AttemptStatus, Content, NotificationId, Request, Requested, Requester, ScopeContext};
use lastro::{Error, TenantTransaction};

use crate::world::{World, about, to, until};

#[tokio::test]
async fn a_repeated_key_returns_attempt_one_whatever_its_state_and_keeps_the_first_requester() {
    let w = World::new().await;
    let request = to("ana@example.test");
    let first = w.request(&request).await.unwrap().attempt;
    w.fail(first).await;
    w.send(w.retry(first).await.unwrap().attempt).await;

    let as_typed = Request {
        recipient: " Ana@Example.test\n".into(),
        content: Content::text("Welcome ", "Hello,\r\nthere"),
        ..request.clone()
    };
    let again = mail::request(&w.db, w.tenant, Requester::Person(w.admin), &as_typed).await.unwrap();
    assert_eq!(again, Requested { attempt: first, status: AttemptStatus::Failed, is_new: false });
    assert_eq!(w.attempt(first).await.requested_by_affiliation_id, None);
    assert_eq!(w.count("email_outbox").await, 0);

    let elsewhere = mail::request(&w.db, w.other.tenant, Requester::Automatic, &request).await;
    assert!(elsewhere.unwrap().is_new);
}

#[tokio::test]
async fn a_repeated_key_with_other_data_is_refused_naming_the_field() {
    let w = World::new().await;
    let (everyday, created) = (to("ana@example.test"), about(About::AccountCreated(w.context(w.admin).await)));
    w.request(&everyday).await.unwrap();
    w.request(&created).await.unwrap();
    let with = |content| Request { content, ..everyday.clone() };
    for (field, request) in [
        ("purpose", Request { about: created.about.clone(), ..everyday.clone() }),
        ("recipient_email", Request { recipient: "bia@example.test".into(), ..everyday.clone() }),
        ("subject", with(Content::text("Other", "Hello,\nthere"))),
        ("content_text", with(Content::text("Welcome", "Other"))),
        ("content_html", with(everyday.content.clone().and_html("<p>Hello</p>"))),
        ("notification_id", Request { about: About::Notification(Some(NotificationId(7))), ..everyday.clone() }),
        ("scope_context", Request { about: About::AccountCreated(ScopeContext::default()), ..created.clone() }),
    ] {
        let error = w.request(&request).await.unwrap_err();
        assert!(matches!(error, Error::Mismatch { field: named } if named == field), "{field}: {error}");
    }
    assert_eq!(w.count("email_delivery_attempts").await, 2);
}

#[tokio::test]
async fn sixteen_callers_with_one_key_make_one_delivery() {
    let w = World::new().await;
    for _ in 0..10 {
        let request = to("ana@example.test");
        let answers = join_all((0..16).map(|_| async { w.request(&request).await.unwrap() })).await;
        assert!(answers.iter().all(|answer| answer.attempt == answers[0].attempt));
        assert_eq!(answers.iter().filter(|answer| answer.is_new).count(), 1);
    }
    assert_eq!(w.count("email_outbox").await, 10);
}

#[tokio::test]
async fn of_two_recipients_for_one_key_at_once_the_loser_is_told_that_the_recipient_differs() {
    let w = World::new().await;
    let winner = to("ana@example.test");
    let loser = Request { recipient: "bia@example.test".into(), ..winner.clone() };
    let tx = TenantTransaction::begin(&w.db, w.tenant).await.unwrap();
    mail::request(&tx, w.tenant, Requester::Automatic, &winner).await.unwrap();

    let (lost, ()) = tokio::join!(w.request(&loser), async {
        until(&w.db, "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'", 1).await;
        tx.commit().await.unwrap();
    });
    assert!(matches!(lost, Err(Error::Mismatch { field: "recipient_email" })), "{lost:?}");
    assert_eq!(w.count("email_delivery_attempts").await, 1);
}

#[tokio::test]
async fn bulk_requests_that_share_keys_in_opposite_orders_both_succeed() {
    let w = World::new().await;
    let forward: Vec<_> = (0..500).map(|_| to("ana@example.test")).collect();
    let backward: Vec<_> = forward.iter().rev().cloned().collect();
    let both =
        [&forward, &backward].map(|requests| mail::request_many(&w.db, w.tenant, Requester::Automatic, requests));
    let answers = join_all(both).await.into_iter().flat_map(Result::unwrap);
    assert_eq!(answers.filter(|answer| answer.is_new).count(), 500);
}
