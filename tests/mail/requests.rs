use lastro::entity::mail::email_delivery_attempts::{NOTIFIED_ADDRESS, OWN_AFFILIATION};
use lastro::entity::mail::email_messages::{BODY, SUBJECT};
use lastro::mail::{
    self, About, ActingAs, AttemptStatus, Content, NewNotification, Purpose, Request, Requested, Requester,
};
use lastro::testing::MemoryTransport;
use lastro::{Error, TenantTransaction, tenancy};
use serde_json::json;

use crate::world::{Working, World, about, fails_with, refused, to};

#[tokio::test]
async fn every_purpose_stores_its_message_and_context_and_queues_attempt_one() {
    let w = World::new().await;
    let context = w.context(w.person("teacher", None).await).await;
    for (kind, purpose) in [
        (About::Notification(None), Purpose::Notification),
        (About::AccountCreated(context.clone()), Purpose::AccountCreated),
        (About::NewAffiliation(context.clone()), Purpose::NewAffiliation),
        (About::AccountEmailChanged(context.clone()), Purpose::AccountEmailChanged),
        (About::AdministrativeChange(context.clone()), Purpose::AdministrativeChange),
    ] {
        let request = about(kind);
        let requested = mail::request(&w.db, w.tenant, Requester::Person(w.admin), &request).await.unwrap();
        let row = w.attempt(requested.attempt).await;
        assert!(requested.is_new && row.email_message_id.is_some() && row.queued_at.is_some());
        assert_eq!(
            (row.delivery_key, row.purpose, row.attempt_number, row.status),
            (request.key, purpose, 1, AttemptStatus::Queued)
        );
        // The requester and the context name different people, and neither replaces the other.
        assert_eq!(row.requested_by_affiliation_id, Some(w.admin.affiliation));
        assert_eq!(row.scope_context, (purpose != Purpose::Notification).then(|| json!(context)));
    }
    assert_eq!((w.count("email_messages").await, w.count("email_outbox").await), (5, 5));
}

#[tokio::test]
async fn a_person_requests_only_through_their_own_active_affiliation() {
    let w = World::new().await;
    let (ana, former) = (w.person("teacher", None).await, w.person("teacher", None).await);
    w.deactivate(former).await;
    let request = to("bia@example.test");
    let ask = |tenant, person| mail::request(&w.db, tenant, Requester::Person(person), &request);

    assert!(matches!(ask(w.tenant, former).await, Err(Error::Forbidden(OWN_AFFILIATION))));
    refused(ask(w.tenant, ActingAs { member: ana.member, ..w.admin }).await, OWN_AFFILIATION);
    refused(ask(w.other.tenant, ana).await, OWN_AFFILIATION);
    tenancy::suspend_tenant(&w.db, w.tenant).await.unwrap();
    refused(ask(w.tenant, ana).await, OWN_AFFILIATION);
    assert_eq!(w.count("email_messages").await, 0);
}

#[tokio::test]
async fn a_notification_is_mailed_only_to_whoever_was_notified() {
    let w = World::new().await;
    let mail_to = async |member, affiliation, recipient| {
        let new = NewNotification { member, affiliation, r#type: "welcome", data: &json!({}) };
        let notified = mail::notify(&w.db, w.tenant, new).await.unwrap();
        let request = Request { about: About::Notification(Some(notified.id)), ..to(recipient) };
        w.request(&request).await.map(|_| notified.address.unwrap())
    };
    let (ana, teacher) = (w.member(Some("ana@example.test")).await, w.person("teacher", None).await);

    assert_eq!(mail_to(ana, None, " ANA@example.test ").await.unwrap(), "ana@example.test");
    assert_eq!(
        mail_to(teacher.member, Some(teacher.affiliation), "teacher@acme.test").await.unwrap(),
        "teacher@acme.test"
    );
    refused(mail_to(teacher.member, Some(teacher.affiliation), "ana@example.test").await, NOTIFIED_ADDRESS);
    refused(mail_to(teacher.member, None, "teacher@acme.test").await, NOTIFIED_ADDRESS);
}

#[tokio::test]
async fn a_request_that_rolls_back_leaves_no_row_and_no_mail_and_a_refusal_spoils_no_transaction() {
    let w = World::new().await;
    let mailbox = MemoryTransport::new();
    let worker = Working::start(w.mailer(mailbox.clone()));

    let tx = TenantTransaction::begin(&w.db, w.tenant).await.unwrap();
    mail::request(&tx, w.tenant, Requester::Automatic, &to("undone@example.test")).await.unwrap();
    tx.rollback().await.unwrap();

    let tx = TenantTransaction::begin(&w.db, w.tenant).await.unwrap();
    let ask = async |tenant, recipient| mail::request(&tx, tenant, Requester::Automatic, &to(recipient)).await;
    fails_with(ask(w.tenant, "nobody").await, "is an address");
    refused(ask(w.other.tenant, "stray@example.test").await, lastro::ROLE_LIMITS);
    ask(w.tenant, "kept@example.test").await.unwrap();
    tx.commit().await.unwrap();

    assert_eq!(mailbox.wait_for(1).await[0].recipient, "kept@example.test");
    assert_eq!(worker.stop().await.sent, 1);
    assert_eq!(w.count("email_messages").await, 1);
}

#[tokio::test]
async fn a_bulk_request_answers_in_order_and_is_refused_as_a_whole() {
    let w = World::new().await;
    let many = async |requests: &[Request]| mail::request_many(&w.db, w.tenant, Requester::Automatic, requests).await;
    let mut requests: Vec<_> = (0..50).map(|n| to(&format!("{n}@example.test"))).collect();
    let known = w.request(&requests[7]).await.unwrap();
    requests.push(requests[3].clone());

    let answers = many(&requests).await.unwrap();
    assert_eq!(answers[7], Requested { is_new: false, ..known });
    assert_eq!(answers[50], Requested { is_new: false, ..answers[3] });
    let new: Vec<_> = answers.iter().filter(|answer| answer.is_new).map(|answer| answer.attempt).collect();
    assert!(new.len() == 49 && new.is_sorted());
    assert_eq!(w.attempt(answers[20].attempt).await.recipient_email, "20@example.test");

    let fresh = to("fresh@example.test");
    fails_with(
        many(&[fresh.clone(), Request { key: fresh.key, ..to("twin@example.test") }]).await,
        "another `recipient_email`",
    );
    fails_with(many(&vec![fresh; mail::MAX_BATCH + 1]).await, "more than 10000");
    assert_eq!(many(&[]).await.unwrap(), []);
    assert_eq!(w.count("email_messages").await, 50);
}

#[tokio::test]
async fn content_that_cannot_be_mailed_is_refused_by_name_and_never_quoted() {
    let w = World::new().await;
    let ask = async |content| w.request(&Request { content, ..to("secret@example.test") }).await;
    let injected = ask(Content::text("secret\r\nBcc: spy@example.test", "secret")).await;
    assert!(!format!("{injected:?} {:?}", to("secret@example.test")).contains("secret"));
    refused(injected, SUBJECT);
    refused(ask(Content::text("Hi", "")).await, BODY);
    fails_with(ask(Content::text("H\0i", "Hello")).await, "`subject` holds U+0000");
    fails_with(ask(Content::html("Hi", "a".repeat((1 << 20) + 1))).await, "`content_html` has more than");
    fails_with(w.request(&to("\u{200f}ana@example.test")).await, "invisible character");
    assert_eq!(w.count("email_messages").await, 0);
}
