//! A worker whose database fails under it, on a server of the test's own.

use lastro::mail::Mailer;
use lastro::migration::History;
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection};
use lastro::testing::{Server, ServerOptions};

use crate::smtp_server::SmtpServer;
use crate::worker::{assert_each_got_one, with_connections};
use crate::world::{Working, backlog, count, found, until};

const SENT: &str = "lastro.email_delivery_attempts WHERE status = 'sent'";

/// A server with 100 deliveries queued, and a login `app` that has the service role.
async fn with_backlog(options: ServerOptions) -> (Server, DatabaseConnection) {
    let postgres = options.start().await.unwrap();
    let owner = lastro::connect(&postgres.create_database("mail").await.unwrap()).await.unwrap();
    History::lastro().up(&owner).await.unwrap();
    let superuser = lastro::connect(&postgres.superuser_url("mail")).await.unwrap();
    let login =
        "DO $$ BEGIN EXECUTE format('CREATE ROLE app LOGIN IN ROLE %I', (SELECT service FROM lastro.roles)); END $$";
    superuser.execute_unprepared(login).await.unwrap();
    let db = service(&postgres).await;
    backlog(&db, found(&db, "acme").await.tenant, 100).await;
    db.close().await.unwrap();
    (postgres, superuser)
}

async fn service(postgres: &Server) -> DatabaseConnection {
    lastro::connect(&postgres.url("app", "mail")).await.unwrap()
}

#[tokio::test]
async fn mail_that_is_being_sent_while_the_database_crashes_is_recorded_afterwards() {
    // The worker must make its claims durable even where commits are not.
    let options = ServerOptions::default().setting("synchronous_commit", "off").setting("wal_writer_delay", "10s");
    let ((postgres, superuser), server) = (with_backlog(options).await, SmtpServer::up());
    superuser.execute_unprepared("CHECKPOINT").await.unwrap();
    server.set(|state| state.holding = true);
    let worker = Working::start(Mailer::new(service(&postgres).await, with_connections(&server, 4)));
    server.until_received(4).await;
    postgres.crash().await.unwrap();
    postgres.start().await.unwrap();
    let db = service(&postgres).await;
    assert_eq!(count(&db, "lastro.email_outbox WHERE claim IS NOT NULL").await, 4);

    postgres.crash().await.unwrap();
    server.set(|state| state.holding = false);
    postgres.start().await.unwrap();
    until(&service(&postgres).await, SENT, 100).await;
    assert_eq!(worker.stop().await.sent, 100);
    assert_each_got_one(&server, 100);
}

#[tokio::test]
async fn a_claim_that_committed_but_whose_answer_was_lost_is_given_back_and_sent() {
    // A commit that waits for a standby which never comes has happened, and is not yet answered.
    // Only a claim insists on waiting.
    let options =
        ServerOptions::default().setting("synchronous_standby_names", "absent").setting("synchronous_commit", "off");
    let ((postgres, superuser), server) = (with_backlog(options).await, SmtpServer::up());
    let run = async |sql| superuser.execute_unprepared(sql).await.unwrap();
    let worker = Working::start(Mailer::new(service(&postgres).await, server.transport()));
    until(&superuser, "pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%claim_emails%'", 1).await;
    run("ALTER ROLE app SET synchronous_commit = local").await;
    run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'").await;

    until(&superuser, SENT, 100).await;
    assert_eq!(worker.stop().await.sent, 100);
    assert_each_got_one(&server, 100);
}
