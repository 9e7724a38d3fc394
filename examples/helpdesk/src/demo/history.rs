//! Administrative mail in every state. None of it leaves the process.

use lastro::Result;
use lastro::mail::{
    self, About, Connection, Content, Failure, Mailer, Outgoing, Reason, Receipt, Request, Requester, Sending,
    Transport, Unreachable, async_trait,
};
use lastro::sea_orm::DatabaseConnection;
use lastro::uuid::Uuid;
use maud::html;

use super::School;

const SMTP: Reason = Reason::new("smtp");

pub async fn fill(db: &DatabaseConnection, school: &School) -> Result<()> {
    let busy = || Some(Failure::Temporary(SMTP.with_status(451)));
    let refused = Some(Failure::Permanent(SMTP.with_status(550)));
    let (created, joined) = (About::AccountCreated, About::NewAffiliation);
    let (moved, changed) = (About::AccountEmailChanged, About::AdministrativeChange);
    // Each has the outcomes of its attempts. A mail with none stays queued.
    let mails: [(fn(_) -> About, _, _); 6] = [
        (created, "Your account is ready", vec![None]),
        (joined, "You have a new affiliation", vec![busy(), None]),
        (moved, "Your address was changed", vec![refused]),
        (changed, "Your profile was changed", vec![Some(Failure::Unknown)]),
        (changed, "Your name was corrected", vec![]),
        (changed, "Your access was reviewed", vec![busy(), busy(), None]),
    ];
    let requester = Requester::Person(school.administrator.acting);
    // The screen leaves out the teacher's, which are about no administrator.
    for member in [&school.administrator, &school.agent, &school.teacher] {
        let context = mail::context_of_account(db, school.tenant, member.user).await?;
        for (about, subject, outcomes) in &mails {
            let request = Request {
                key: Uuid::now_v7(),
                about: about(context.clone()),
                recipient: member.email.clone(),
                content: letter(member.name, subject),
            };
            let mut attempt = mail::request(db, school.tenant, requester, &request).await?.attempt;
            for outcome in outcomes {
                let mailer = Mailer::new(db.clone(), Pretence(outcome.clone()));
                if let Sending::Failed { next: Some(next), .. } = mailer.send(school.tenant, attempt).await? {
                    attempt = next.attempt;
                }
            }
        }
    }
    Ok(())
}

fn letter(name: &str, subject: &str) -> Content {
    let text = format!("Hello, {name}. {subject}. If you did not expect this, open a ticket.");
    let html = html! {
        body style="font-family: Georgia, serif; margin: 2rem" {
            h2 style="color: #17324d" { (subject) }
            p { (text) }
        }
    };
    Content::text(subject, text).and_html(html)
}

/// A transport that sends nothing, and then fails in this way or succeeds.
#[derive(Clone)]
struct Pretence(Option<Failure>);

#[async_trait]
impl Transport for Pretence {
    fn provider(&self) -> &str {
        "demo"
    }

    fn capacity(&self) -> usize {
        1
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Unreachable> {
        Ok(Box::new(self.clone()))
    }
}

#[async_trait]
impl Connection for Pretence {
    async fn send(&mut self, mail: &Outgoing) -> Result<Receipt, Failure> {
        let message_id = Some(format!("message-{}", mail.attempt));
        self.0.clone().map_or(Ok(Receipt { message_id }), Err)
    }
}
