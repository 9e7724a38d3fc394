//! Whatever mail is accepted goes over SMTP well formed, or fails for a reason that is known.

use lastro::mail::{self, About, Content, Mailer, Request, Requester, Sending};
use uuid::Uuid;

use crate::draw::TEXTS;
use crate::fixture::{ADDRESS, Fixture};
use crate::smtp_server::SmtpServer;

#[tokio::test]
async fn odd_text_in_any_part_of_a_mail_makes_one_well_formed_message_or_a_known_failure() {
    let (db, f) = Fixture::in_new_database().await;
    let server = SmtpServer::up();
    let mailer = Mailer::new(db.service().clone(), server.transport());
    let (mut sent, mut faults) = (0, Vec::new());
    for (number, text) in TEXTS.iter().enumerate() {
        let parts = [
            ("recipient", &**text, Content::text("Subject", "Text")),
            ("subject", ADDRESS, Content::text(text, "Text")),
            ("text", ADDRESS, Content::text("Subject", text)),
            ("both bodies", ADDRESS, Content::text("Subject", text).and_html(text)),
        ];
        for (part, recipient, content) in parts {
            let request =
                Request { key: Uuid::now_v7(), about: About::Notification(None), recipient: recipient.into(), content };
            let Ok(queued) = mail::request(db.service(), f.tenant, Requester::Automatic, &request).await else {
                continue;
            };
            let fault = match mailer.send(f.tenant, queued.attempt).await.unwrap() {
                Sending::Sent => {
                    sent += 1;
                    let message = server.received().pop().unwrap();
                    let is_bad = |line: &&str| {
                        line.len() > 998 || line.contains(['\r', '\n']) || recipient.is_ascii() && !line.is_ascii()
                    };
                    let bad_line = message.data.split("\r\n").find(is_bad);
                    let is_misread = text.contains("=?") && message.header("Subject") == Some(text);
                    let misread = is_misread.then(|| "it would be read as an encoded word".to_owned());
                    bad_line.map(|line| format!("a bad line of {} bytes", line.len())).or(misread)
                }
                Sending::Failed { reason, .. } if part == "recipient" && reason == "unsupported_address" => None,
                other => Some(format!("{other:?}")),
            };
            faults.extend(fault.map(|fault| format!("text {number} as {part}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(sent > TEXTS.len());
    assert_eq!(server.received().len(), sent);
}
