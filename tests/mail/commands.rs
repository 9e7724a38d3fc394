//! The `lastro mail` commands, as processes.

use std::collections::HashSet;
use std::process::{Output, Stdio};

use lastro::entity::mail::email_delivery_attempts;
use lastro::mail::AttemptStatus;
use lastro::sea_orm::EntityTrait;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::smtp_server::{SENDER, SmtpServer};
use crate::world::{World, backlog, until};

fn mail(w: &World, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lastro"));
    command.arg("mail").args(arguments).current_dir("/").env_clear().env("DATABASE_URL", w.database.service_url());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command
}

fn work(w: &World, url: &str) -> Child {
    mail(w, &["work", "--json"]).env("SMTP_URL", url).env("MAIL_FROM", SENDER).spawn().unwrap()
}

fn terminate(child: &Child) {
    kill_process(Pid::from_raw(child.id().unwrap() as i32).unwrap(), Signal::TERM).unwrap();
}

/// Reads the log up to the first line that holds `text`.
async fn until_logged(child: &mut Child, text: &str) -> String {
    let (mut log, mut reader) = (String::new(), BufReader::new(child.stderr.as_mut().unwrap()));
    while !log.contains(text) {
        assert_ne!(reader.read_line(&mut log).await.unwrap(), 0, "{log}");
    }
    log
}

fn report(output: Output) -> (i32, Value) {
    let report = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    (output.status.code().unwrap(), report)
}

#[tokio::test]
async fn three_processes_drain_2000_deliveries_while_one_is_killed_and_nobody_gets_a_mail_twice() {
    let (w, server) = (World::new().await, SmtpServer::up());
    let [mut killed, first, second] = [(); 3].map(|()| work(&w, &server.url()));
    backlog(&w.db, w.tenant, 1_000).await;
    server.until_received(500).await;

    // With every connection of every worker in the middle of a message, the kill must hit some.
    server.set(|state| state.holding = true);
    backlog(&w.db, w.other.tenant, 1_000).await;
    server.until(|state| state.held == 3 * 20).await;
    killed.kill().await.unwrap();
    server.set(|state| state.holding = false);

    until(&w.db, "lastro.email_outbox WHERE claim IS NULL", 0).await;
    for survivor in [first, second] {
        terminate(&survivor);
        assert_eq!(report(survivor.wait_with_output().await.unwrap()).0, 0);
    }
    w.expire_claims().await;
    let _successor = work(&w, &server.url());
    w.drained().await;

    let received: HashSet<_> = server.received().into_iter().map(|mail| mail.recipient).collect();
    assert_eq!(received.len(), server.received().len());
    let rows = email_delivery_attempts::Entity::find().all(&w.db).await.unwrap();
    let (sent, rest): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.status == AttemptStatus::Sent);
    assert_eq!(rows.len(), 2_000);
    assert!(sent.iter().all(|row| received.contains(&row.recipient_email)));
    assert!(rest.iter().all(|row| row.failure_reason.as_deref() == Some("outcome_unknown")));
    assert!((20..=256).contains(&rest.len()), "{}", rest.len());
}

#[tokio::test]
async fn on_sigterm_a_worker_finishes_what_it_holds_and_exits_with_zero() {
    let (w, server) = (World::new().await, SmtpServer::up());
    server.set(|state| state.holding = true);
    backlog(&w.db, w.tenant, 10).await;
    let mut worker = work(&w, &(server.url() + "?connections=3"));
    server.until_received(3).await;
    terminate(&worker);
    until_logged(&mut worker, "finishing").await;
    server.set(|state| state.holding = false);

    let ended = report(worker.wait_with_output().await.unwrap());
    assert_eq!(ended, (0, json!({"sent": 3, "failed": 0, "unrecorded": 0})));
    assert_eq!(w.count("email_outbox WHERE claim IS NULL").await, 7);
}

#[tokio::test]
async fn a_worker_says_what_is_wrong_with_its_settings_and_never_the_password() {
    let (w, server) = (World::new().await, SmtpServer::up());
    let unset = mail(&w, &["work"]).spawn().unwrap();
    let unencoded = work(&w, &server.url().replace("//", "//ana:hunter2/x@"));
    for (worker, advice) in [(unset, "set SMTP_URL"), (unencoded, "percent-encode")] {
        let output = worker.wait_with_output().await.unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && log.contains(advice) && !log.contains("hunter2"), "{log}");
    }

    w.queue("ana@example.test").await;
    let mut wrong = work(&w, &server.url().replace("//", "//ana:hunter2@"));
    let log = until_logged(&mut wrong, "check the user and the password").await;
    assert!(!log.contains("hunter2") && !log.contains("AUTH"), "{log}");
}

#[tokio::test]
async fn an_operator_abandons_the_queue_lists_what_failed_and_retries_it() {
    let w = World::new().await;
    let run = async |arguments: &[&str]| report(mail(&w, arguments).arg("--json").output().await.unwrap());
    let (attempt, sent) = (w.queue("ana@example.test").await, w.queue("bia@example.test").await);
    w.send(sent).await;
    backlog(&w.db, w.other.tenant, 2).await;
    assert_eq!(run(&["failed"]).await, (0, json!({"failed": [], "more_after": null})));

    assert_eq!(run(&["abandon", "--tenant", "ACME"]).await, (0, json!({"abandoned": 1})));
    assert_eq!(run(&["abandon"]).await, (0, json!({"abandoned": 2})));
    let (status, listed) = run(&["failed", "--tenant", "acme"]).await;
    assert_eq!(
        (status, &listed["failed"][0]["attempt"], &listed["failed"][0]["failure_reason"]),
        (1, &json!(attempt), &json!("outcome_unknown"))
    );
    let text = String::from_utf8(mail(&w, &["failed", "--limit", "2"]).output().await.unwrap().stdout).unwrap();
    assert!(text.matches("outcome_unknown").count() == 2 && text.contains("--after") && !text.contains('@'), "{text}");

    let (status, retried) = run(&["retry", &attempt.to_string(), "999"]).await;
    assert_eq!((status, &retried["retried"][0]["latest"]["is_new"]), (1, &json!(true)));
    assert_eq!(retried["refused"], json!([{"attempt": 999, "reason": "no such attempt"}]));
    assert_eq!(w.count("email_outbox").await, 1);
}
