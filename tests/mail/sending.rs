//! Sending by id, through transports that are not SMTP.

use std::time::Duration;

use lastro::mail::{
    self, AttemptStatus, Connection, Failure, Outgoing, Reason, Receipt, Requester, Sending, Transport, Unreachable,
    async_trait,
};
use lastro::tenancy;
use lastro::testing::MemoryTransport;

use crate::smtp_server::SmtpServer;
use crate::world::{HOUR, World, failed, fails_with, to};

#[derive(Clone, Copy)]
enum Odd {
    NulInId,
    Panics,
    Hangs,
}

#[async_trait]
impl Transport for Odd {
    fn provider(&self) -> &str {
        "o\0dd"
    }

    fn capacity(&self) -> usize {
        1
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Unreachable> {
        Ok(Box::new(*self))
    }
}

#[async_trait]
impl Connection for Odd {
    async fn send(&mut self, _: &Outgoing) -> Result<Receipt, Failure> {
        match self {
            Self::NulInId => Ok(Receipt { message_id: Some(format!("a\0{}", "é".repeat(9000))) }),
            Self::Panics => panic!("a bug in the transport"),
            Self::Hangs => std::future::pending().await,
        }
    }
}

#[tokio::test]
async fn sending_by_id_records_the_provider_keeps_the_requester_and_never_repeats() {
    let w = World::new().await;
    let request = to("ana@example.test");
    let attempt = mail::request(&w.db, w.tenant, Requester::Person(w.admin), &request).await.unwrap().attempt;
    w.deactivate(w.admin).await;
    let mailbox = MemoryTransport::new();
    let mailer = w.mailer(mailbox.clone());

    fails_with(mailer.send(w.other.tenant, attempt).await, "no such attempt");
    for _ in 0..2 {
        assert_eq!(mailer.send(w.tenant, attempt).await.unwrap(), Sending::Sent);
    }
    let [mail] = &mailbox.sent()[..] else { panic!("not one message") };
    assert_eq!(
        (mail.delivery_key, &mail.subject, &mail.text, &mail.html),
        (request.key, &request.content.subject, &request.content.text, &None)
    );
    let row = w.attempt(attempt).await;
    assert_eq!(row.requested_by_affiliation_id, Some(w.admin.affiliation));
    assert_eq!(
        (row.provider.unwrap(), row.provider_message_id.unwrap()),
        ("memory".into(), format!("memory-{attempt}"))
    );
    assert!(row.sent_at > row.queued_at && Some(row.updated_at) == row.sent_at);
}

#[tokio::test]
async fn a_temporary_failure_queues_a_later_automatic_attempt_until_the_third() {
    let w = World::new().await;
    let mut attempt =
        mail::request(&w.db, w.tenant, Requester::Person(w.admin), &to("ana@example.test")).await.unwrap().attempt;
    let mailbox = MemoryTransport::new();
    (0..3).for_each(|_| mailbox.fail_next(Failure::Temporary(Reason::new("busy"))));
    let mailer = w.mailer(mailbox).retry_after(HOUR, 2 * HOUR);

    for delay in [HOUR, 2 * HOUR] {
        let Sending::Failed { next: Some(next), .. } = mailer.send(w.tenant, attempt).await.unwrap() else {
            panic!("no next attempt")
        };
        assert_eq!(next.due_at, w.attempt(attempt).await.failed_at.unwrap() + delay);
        attempt = next.attempt;
        assert_eq!(w.attempt(attempt).await.requested_by_affiliation_id, None);
    }
    assert_eq!(mailer.send(w.tenant, attempt).await.unwrap(), failed("busy"));
    assert_eq!(w.count("email_outbox").await, 0);
}

#[tokio::test]
async fn nothing_that_a_provider_answers_keeps_a_mail_from_being_recorded_as_sent() {
    let w = World::new().await;
    let attempt = w.queue("ana@example.test").await;
    assert_eq!(w.mailer(Odd::NulInId).send(w.tenant, attempt).await.unwrap(), Sending::Sent);
    assert_eq!(w.attempt(attempt).await.provider_message_id, Some(format!("a{}", "é".repeat(254))));
}

#[tokio::test]
async fn a_transport_that_panics_or_hangs_leaves_the_outcome_unknown() {
    let w = World::new().await;
    for (transport, claim) in [(Odd::Panics, HOUR), (Odd::Hangs, Duration::from_secs(4))] {
        let attempt = w.queue("ana@example.test").await;
        let sending = w.mailer(transport).claim_for(claim).send(w.tenant, attempt).await;
        assert_eq!(sending.unwrap(), failed("outcome_unknown"));
    }
}

#[tokio::test]
async fn the_claim_of_a_sender_that_died_keeps_others_off_and_then_ends_as_unknown() {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.set(|state| state.holding = true);
    let (attempt, mailer) = (w.queue("ana@example.test").await, w.mailer(server.transport()));
    tokio::select! {
        sending = mailer.send(w.tenant, attempt) => panic!("{sending:?}"),
        () = server.until_received(1) => {}
    }
    assert_eq!(mailer.send(w.tenant, attempt).await.unwrap(), Sending::Claimed);

    w.expire_claims().await;
    assert_eq!(mailer.send(w.tenant, attempt).await.unwrap(), failed("outcome_unknown"));
    assert_eq!(server.received().len(), 1);
}

#[tokio::test]
async fn a_suspended_tenants_attempt_stays_queued() {
    let w = World::new().await;
    let attempt = w.queue("ana@example.test").await;
    tenancy::suspend_tenant(&w.db, w.tenant).await.unwrap();
    assert_eq!(w.mailer(Odd::Panics).send(w.tenant, attempt).await.unwrap(), Sending::Suspended);
    assert_eq!(w.attempt(attempt).await.status, AttemptStatus::Queued);
}
