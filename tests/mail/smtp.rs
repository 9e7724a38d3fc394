//! What goes over the wire, and what each behaviour of a server leads to.

use std::time::Duration;

use lastro::mail::{AttemptStatus, Content, EmailAttemptId, Request, Sending, Smtp};

use crate::smtp_server::{Fault, SENDER, SmtpServer};
use crate::world::{World, failed, to};

const ANA: &str = "ana@example.test";

/// The reason, whether an attempt follows, and how many bodies the server kept.
async fn outcome_of(fault: Fault) -> (String, bool, usize) {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.script(ANA, fault);
    let mailer = w.mailer(match fault {
        Fault::StallBeforeBody | Fault::StallAfterBody => server.transport().timeout(Duration::from_secs(2)),
        _ => server.transport(),
    });
    let Sending::Failed { reason, next } = mailer.send(w.tenant, w.queue(ANA).await).await.unwrap() else {
        panic!("{fault:?} did not fail");
    };
    assert_eq!(w.count("email_outbox").await, i64::from(next.is_some()));
    let kept = server.received().len();

    // The connection that went wrong must not spoil the next message.
    assert_eq!(mailer.send(w.tenant, w.queue(ANA).await).await.unwrap(), Sending::Sent);
    (reason, next.is_some(), kept)
}

#[tokio::test]
async fn a_4xx_is_temporary() {
    assert_eq!(outcome_of(Fault::RefuseRecipient("451 try later")).await, ("smtp_451".into(), true, 0));
    assert_eq!(outcome_of(Fault::RefuseBody("451 try later")).await, ("smtp_451".into(), true, 0));
    assert_eq!(outcome_of(Fault::RefuseRecipient("552 too many")).await, ("smtp_552".into(), true, 0));
}

#[tokio::test]
async fn a_5xx_is_permanent() {
    assert_eq!(outcome_of(Fault::RefuseRecipient("550 no such user")).await, ("smtp_550".into(), false, 0));
    assert_eq!(outcome_of(Fault::RefuseBody("552 too large")).await, ("smtp_552".into(), false, 0));
}

#[tokio::test]
async fn a_hang_up_or_a_stall_before_the_body_is_temporary() {
    assert_eq!(outcome_of(Fault::HangUpBeforeBody).await, ("connection_lost".into(), true, 0));
    assert_eq!(outcome_of(Fault::StallBeforeBody).await, ("timed_out".into(), true, 0));
}

#[tokio::test]
async fn a_hang_up_a_stall_or_nonsense_after_the_body_is_unknown_and_not_retried() {
    assert_eq!(outcome_of(Fault::HangUpAfterBody).await, ("outcome_unknown".into(), false, 1));
    assert_eq!(outcome_of(Fault::StallAfterBody).await, ("outcome_unknown".into(), false, 1));
    assert_eq!(outcome_of(Fault::RefuseBody("what?")).await, ("outcome_unknown".into(), false, 0));
}

/// Sends, expects the attempt to stay queued and unclaimed, and gives the cause.
async fn unreachable(w: &World, smtp: Smtp, attempt: EmailAttemptId) -> String {
    let Sending::Unreachable(cause) = w.mailer(smtp).send(w.tenant, attempt).await.unwrap() else {
        panic!("the server was reached");
    };
    assert_eq!(w.attempt(attempt).await.status, AttemptStatus::Queued);
    assert_eq!(w.count("email_outbox WHERE claim IS NULL").await, 1);
    cause.to_string()
}

#[tokio::test]
async fn a_server_that_is_down_uses_up_no_attempt_even_if_it_left_a_connection_behind() {
    let (w, mut server) = (World::new().await, SmtpServer::down());
    let (smtp, first) = (server.transport(), w.queue(ANA).await);
    assert!(unreachable(&w, smtp.clone(), first).await.contains("connecting failed"));
    server.start();
    assert_eq!(w.mailer(smtp.clone()).send(w.tenant, first).await.unwrap(), Sending::Sent);

    server.stop().await;
    assert!(unreachable(&w, smtp, w.queue(ANA).await).await.contains("connecting failed"));
}

#[tokio::test]
async fn a_server_that_turns_this_sender_away_uses_up_no_attempt_and_is_not_quoted() {
    let (w, server) = (World::new().await, SmtpServer::up());
    let attempt = w.queue(ANA).await;
    let smtp = |url: String| Smtp::new(&url, SENDER).unwrap();

    let with_password = smtp(server.url().replace("//", "//ana:hunter2@"));
    assert!(!format!("{with_password:?}").contains("hunter2"));
    let cause = unreachable(&w, with_password, attempt).await;
    assert!(cause.ends_with("check the user and the password (the server answered 535)"), "{cause}");
    assert!(unreachable(&w, smtp(server.url() + "?tls=required"), attempt).await.contains("STARTTLS"));
    for (reply, cause) in [("530 sign in first", "wants a password"), ("421 closing", "closes each connection")] {
        server.set(|state| state.sender_reply = Some(reply));
        assert!(unreachable(&w, server.transport(), attempt).await.contains(cause));
    }
}

#[tokio::test]
async fn a_reply_that_holds_a_password_is_stored_as_a_code_alone() {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.script(ANA, Fault::RefuseBody("554 bad login ana:hunter2"));
    assert_eq!(w.mailer(server.transport()).send(w.tenant, w.queue(ANA).await).await.unwrap(), failed("smtp_554"));
    assert_eq!(w.count("email_delivery_attempts a WHERE a::text LIKE '%hunter2%'").await, 0);
}

#[tokio::test]
async fn a_connection_is_reused_and_replaced_unnoticed_when_the_server_has_closed_it() {
    let (w, mut server) = (World::new().await, SmtpServer::up());
    let mailer = w.mailer(server.transport());
    let send = async || assert_eq!(mailer.send(w.tenant, w.queue(ANA).await).await.unwrap(), Sending::Sent);
    send().await;
    send().await;
    assert_eq!(server.connections(), 1);
    server.stop().await;
    server.start();
    send().await;
    assert_eq!((server.connections(), server.received().len()), (2, 3));
}

#[tokio::test]
async fn any_unicode_travels_as_ascii_in_both_bodies() {
    let (w, server) = (World::new().await, SmtpServer::up());
    let content =
        Content::text("Inscrição 🎓", "Olá, this is the text.\n.\nAfter the dot").and_html("<p>Olá, this is HTML.</p>");
    let attempt = w.request(&Request { content, ..to("ana@são.test") }).await.unwrap().attempt;
    let mailer = w.mailer(server.transport());
    assert_eq!(mailer.send(w.tenant, attempt).await.unwrap(), Sending::Sent);

    let mail = &server.received()[0];
    assert!(mail.data.is_ascii());
    assert_eq!(mail.recipient, "ana@xn--so-sia.test");
    assert_eq!(mail.header("Subject"), Some("=?utf-8?b?SW5zY3Jpw6fDo28g8J+Okw==?="));
    for part in
        ["multipart/alternative", "Ol=C3=A1, this is the text.\r\n.\r\nAfter the dot", "<p>Ol=C3=A1, this is HTML.</p>"]
    {
        assert!(mail.data.contains(part), "{}", mail.data);
    }

    // This server does not offer SMTPUTF8, and no server takes the second.
    for address in ["josé@example.test", "a>b@example.test"] {
        assert_eq!(mailer.send(w.tenant, w.queue(address).await).await.unwrap(), failed("unsupported_address"));
    }
}

#[tokio::test]
async fn all_attempts_of_a_delivery_have_one_message_id_which_does_not_show_its_key() {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.script(ANA, Fault::HangUpAfterBody);
    let (mailer, request) = (w.mailer(server.transport()), to(ANA));
    let first = w.request(&request).await.unwrap().attempt;
    assert_eq!(mailer.send(w.tenant, first).await.unwrap(), failed("outcome_unknown"));
    let second = w.retry(first).await.unwrap().attempt;
    for attempt in [second, w.queue(ANA).await] {
        assert_eq!(mailer.send(w.tenant, attempt).await.unwrap(), Sending::Sent);
    }

    let recorded = format!("<{}>", w.attempt(second).await.provider_message_id.unwrap());
    let same: Vec<_> = server.received().iter().map(|mail| mail.header("Message-ID") == Some(&recorded)).collect();
    assert_eq!(same, [true, true, false]);
    assert!(!recorded.contains(&request.key.simple().to_string()));
}
