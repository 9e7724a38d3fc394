use std::collections::HashSet;
use std::time::Duration;

use lastro::mail::{AttemptStatus, Mailer, Smtp};
use lastro::sea_orm::{ConnectionTrait, Database, TransactionTrait};
use lastro::tenancy;
use lastro::testing::MemoryTransport;

use crate::smtp_server::{Fault, SENDER, SmtpServer};
use crate::world::{HOUR, Working, World, backlog, count, found, until};

const CLAIMED: &str = "email_outbox WHERE claim IS NOT NULL";
const SESSIONS: &str = "pg_stat_activity WHERE datname = current_database()";

pub fn with_connections(server: &SmtpServer, connections: usize) -> Smtp {
    Smtp::new(&format!("{}?connections={connections}", server.url()), SENDER).unwrap()
}

#[track_caller]
pub fn assert_each_got_one(server: &SmtpServer, people: usize) {
    let received = server.received();
    let recipients: HashSet<_> = received.iter().map(|mail| &mail.recipient).collect();
    assert_eq!((received.len(), recipients.len()), (people, people));
}

#[tokio::test]
async fn eight_workers_and_a_slow_server_send_one_attempt_once() {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.set(|state| state.holding = true);
    let workers: Vec<_> = (0..8).map(|_| Working::start(w.mailer(server.transport()))).collect();
    until(&w.db, &format!("{SESSIONS} AND query LIKE 'LISTEN%' AND state = 'idle'"), 8).await;
    w.queue("ana@example.test").await;
    // Every worker hears of it, and connects in order to claim it.
    server.until(|state| state.connections >= 8 && !state.received.is_empty()).await;
    server.set(|state| state.holding = false);

    let mut sent = 0;
    for worker in workers {
        sent += worker.stop().await.sent;
    }
    assert_eq!((sent, server.received().len()), (1, 1));
}

#[tokio::test]
async fn a_request_notifies_at_commit_unless_fresh_mail_of_its_tenant_is_waiting() {
    let w = World::new().await;
    let pool = w.db.get_postgres_connection_pool();
    let mut listener = lastro::sea_orm::sqlx::postgres::PgListener::connect_with(pool).await.unwrap();
    listener.listen_all(["lastro_mail", "end"]).await.unwrap();
    // One batch shares one instant, so the first mail is fresh for the second however slow the machine.
    let request = |tenant| {
        format!(
        "BEGIN; SELECT lastro.request_emails({tenant}, NULL, NULL, ARRAY[gen_random_uuid()], '{{0}}', '{{notification}}',
             '{{a@example.test}}', '{{Hi}}', '{{Hello}}', '{{NULL}}', '{{NULL}}', '{{NULL}}');
         UPDATE lastro.email_outbox SET due_at = statement_timestamp(); COMMIT; NOTIFY \"end\"; COMMIT;"
    )
    };
    w.db.execute_unprepared(&[w.tenant, w.tenant, w.other.tenant].map(request).concat()).await.unwrap();
    for channel in ["lastro_mail", "end", "end", "lastro_mail", "end"] {
        assert_eq!(listener.recv().await.unwrap().channel(), channel);
    }
}

#[tokio::test]
async fn a_worker_that_does_not_listen_finds_mail_by_polling_on_a_pool_of_one() {
    let w = World::new().await;
    let mut options = lastro::connect_options(w.database.service_url());
    options.max_connections(1);
    let mailbox = MemoryTransport::new();
    let worker = Working::start(Mailer::new(Database::connect(options).await.unwrap(), mailbox.clone()).listen(false));
    for round in 1..=2 {
        backlog(&w.db, w.tenant, 300).await;
        mailbox.wait_for(round * 300).await;
    }
    assert_eq!(count(&w.db, &format!("{SESSIONS} AND query LIKE 'LISTEN%'")).await, 0);
    assert_eq!(worker.stop().await.sent, 600);
}

#[tokio::test]
async fn a_worker_claims_no_more_than_it_has_connections_and_finishes_those_when_stopped() {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.set(|state| state.holding = true);
    backlog(&w.db, w.tenant, 50).await;
    let worker = Working::start(w.mailer(with_connections(&server, 4)));
    server.until_received(4).await;
    assert_eq!(w.count(CLAIMED).await, 4);

    let stopped = worker.stop();
    server.set(|state| state.holding = false);
    assert_eq!(stopped.await.sent, 4);
    assert_eq!((w.count(CLAIMED).await, w.count("email_outbox").await), (0, 46));
}

#[tokio::test]
async fn a_worker_that_cannot_record_claims_no_more_than_may_be_in_flight() {
    let w = World::new().await;
    backlog(&w.db, w.tenant, 50).await;
    let blocker = w.db.begin().await.unwrap();
    blocker.execute_unprepared("SELECT FROM lastro.email_delivery_attempts FOR UPDATE").await.unwrap();
    let mailbox = MemoryTransport::new();
    let worker = Working::start(w.mailer(mailbox.clone()).in_flight(10));
    mailbox.wait_for(10).await;
    until(&w.db, &format!("{SESSIONS} AND wait_event_type = 'Lock'"), 1).await;
    assert_eq!(w.count(CLAIMED).await, 10);

    blocker.rollback().await.unwrap();
    w.drained().await;
    assert_eq!(worker.stop().await.sent, 50);
}

#[tokio::test]
async fn a_worker_retries_what_is_temporary_once_it_is_due_and_nothing_else() {
    let (w, server) = (World::new().await, SmtpServer::up());
    for (recipient, faults) in [
        ("once@example.test", &[Fault::HangUpBeforeBody][..]),
        ("twice@example.test", &[Fault::RefuseRecipient("451 later"); 2]),
        ("never@example.test", &[Fault::RefuseRecipient("550 no")]),
        ("maybe@example.test", &[Fault::HangUpAfterBody]),
    ] {
        faults.iter().for_each(|fault| server.script(recipient, *fault));
        w.queue(recipient).await;
    }
    let worker = Working::start(w.mailer(server.transport()).retry_after(Duration::ZERO, HOUR));
    until(&w.db, "lastro.email_delivery_attempts WHERE status <> 'queued'", 6).await;
    w.queue("last@example.test").await;
    server.until_received(3).await;

    let tally = worker.stop().await;
    assert_eq!((tally.sent, tally.failed), (2, 5));
    assert_eq!(w.count("email_delivery_attempts WHERE status = 'queued' AND attempt_number = 3").await, 1);
    assert_each_got_one(&server, 3);
}

#[tokio::test]
async fn a_worker_waits_for_a_mail_server_that_is_down_or_restarts_and_uses_up_no_attempt() {
    let (w, mut server) = (World::new().await, SmtpServer::down());
    let worker = Working::start(w.mailer(server.transport()));
    backlog(&w.db, w.tenant, 100).await;
    server.set(|state| state.connection_limit = Some(0));
    server.start();
    server.until(|state| state.connections >= 2).await;
    assert_eq!(w.count("email_outbox WHERE claim IS NULL").await, 100);
    server.set(|state| state.connection_limit = None);
    w.drained().await;

    server.stop().await;
    backlog(&w.db, w.other.tenant, 100).await;
    server.start();
    w.drained().await;
    assert_eq!(worker.stop().await.sent, 200);
    assert_eq!(w.count("email_delivery_attempts").await, 200);
    assert_each_got_one(&server, 200);
}

#[tokio::test]
async fn a_worker_keeps_to_the_connections_that_a_server_allows() {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.set(|state| state.connection_limit = Some(2));
    backlog(&w.db, w.tenant, 200).await;
    let worker = Working::start(w.mailer(server.transport()));
    w.drained().await;
    assert_eq!(worker.stop().await.sent, 200);
    assert!(server.connections() < 60, "{}", server.connections());
}

#[tokio::test]
async fn one_tenants_backlog_does_not_hold_up_anothers_mail() {
    let w = World::new().await;
    let third = found(&w.db, "third").await.tenant;
    backlog(&w.db, w.other.tenant, 10_000).await;
    let mailbox = MemoryTransport::new();
    let worker = Working::start(w.mailer(mailbox.clone()).in_flight(2));
    mailbox.wait_for(10).await;

    // One tenant comes before the busy one in the outbox, and one after it.
    backlog(&w.db, w.tenant, 1).await;
    backlog(&w.db, third, 1).await;
    until(&w.db, &format!("lastro.email_outbox WHERE tenant_id <> {}", w.other.tenant), 0).await;
    assert!(worker.stop().await.sent < 5_000);
}

#[tokio::test]
async fn a_suspended_tenants_mail_waits_and_holds_up_no_other() {
    let w = World::new().await;
    let waiting = w.queue("ana@example.test").await;
    tenancy::suspend_tenant(&w.db, w.tenant).await.unwrap();
    backlog(&w.db, w.other.tenant, 5).await;
    let mailbox = MemoryTransport::new();
    let worker = Working::start(w.mailer(mailbox.clone()));
    until(&w.db, "lastro.email_outbox", 1).await;
    assert_eq!(w.attempt(waiting).await.status, AttemptStatus::Queued);

    tenancy::resume_tenant(&w.db, w.tenant).await.unwrap();
    assert_eq!(mailbox.wait_for(6).await[5].attempt, waiting);
    assert_eq!(worker.stop().await.sent, 6);
}
