//! Affiliations, notifications and requests.

use lastro::mail::{self, About, ActingAs, Content, NewAffiliation, NewNotification, Request, Requester};
use lastro::{Db, Page, Result};
use uuid::Uuid;

use super::{actor, address, any, no_fact};
use crate::client::Client;
use crate::ledger::Fact;
use crate::stage::Tenant;

impl Client {
    pub(super) async fn on_affiliations(&self, db: &dyn Db, t: &Tenant) -> Result<Vec<Fact>> {
        let (actor, member, email) = (actor(t)?, t.members.any()?, address());
        let held = || t.affiliations.any().map(|person| person.affiliation);
        Ok(match fastrand::u8(..10) {
            0..=3 => {
                let r#type = any(&[mail::SYSTEM_ADMINISTRATOR, "teacher", "student"]);
                let row = mail::create_affiliation(
                    db,
                    t.id,
                    actor,
                    NewAffiliation { member, r#type, campus: None, email: &email },
                )
                .await?;
                t.affiliations.add(ActingAs { member, affiliation: row.id });
                let fact = Fact::row("affiliations", row.id, "created_at", row.created_at);
                vec![fact.unless("users", row.user_id).unless("affiliations", row.id)]
            }
            4 => no_fact(mail::deactivate_affiliation(db, t.id, actor, held()?).await?),
            5 => no_fact(mail::reactivate_affiliation(db, t.id, actor, held()?).await?),
            6 => no_fact(mail::change_affiliation_email(db, t.id, actor, held()?, &email).await?),
            7 => {
                let (member, notified) = t.notifications.any()?;
                no_fact(mail::mark_read(db, t.id, member, notified.id).await?)
            }
            _ => {
                let id = held()?;
                vec![self.ledger.deleting("affiliations", id.0, mail::delete_affiliation(db, t.id, actor, id)).await?]
            }
        })
    }
}

pub(super) async fn on_mail(db: &dyn Db, t: &Tenant) -> Result<Vec<Fact>> {
    let person = t.affiliations.any()?;
    let new = |about, recipient| Request {
        key: Uuid::new_v4(),
        about,
        recipient,
        content: Content::text("Subject", "Text ".repeat(200)),
    };
    let of = |notified: mail::Notified| {
        new(About::Notification(Some(notified.id)), notified.address.unwrap_or_else(address))
    };
    let requests = match fastrand::u8(..10) {
        0..=3 => {
            let affiliation = Some(person.affiliation).filter(|_| fastrand::bool());
            let notification =
                NewNotification { member: person.member, affiliation, r#type: "news", data: &serde_json::json!({}) };
            let notified = mail::notify(db, t.id, notification).await?;
            t.notifications.add((person.member, notified.clone()));
            if fastrand::bool() {
                return Ok(Vec::new());
            }
            vec![of(notified)]
        }
        4 => vec![of(t.notifications.any()?.1)],
        5 => vec![of(t.notifications.any()?.1), of(t.notifications.any()?.1), t.requests.any()?],
        6 => vec![new(
            About::NewAffiliation(mail::context_of_affiliation(db, t.id, person.affiliation).await?),
            address(),
        )],
        7 => vec![t.requests.any()?, new(About::Notification(None), address()), t.requests.any()?],
        8 => {
            return mail::deliveries(db, t.id, person, Default::default(), Page::first(10)).await.map(no_fact);
        }
        _ => {
            let attempt = mail::retry(db, t.id, Requester::Person(person), t.attempts.any()?).await?.attempt;
            return Ok(vec![Fact::exists("email_delivery_attempts", format!("id = {attempt}"))]);
        }
    };
    t.requests.add(requests[0].clone());
    let requester = any(&[Requester::Automatic, Requester::Person(t.affiliations.any()?)]);
    let answers = mail::request_many(db, t.id, requester, &requests).await?;
    t.attempts.add(answers[0].attempt);
    let fact = |(request, answer): (&Request, mail::Requested)| {
        Fact::exists("email_delivery_attempts", format!("id = {} AND delivery_key = '{}'", answer.attempt, request.key))
    };
    Ok(requests.iter().zip(answers).map(fact).collect())
}
