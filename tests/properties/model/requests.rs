//! Requesting mail, and importing it.

use lastro::Db;
use lastro::mail::{
    self, About, ActingAs, AffiliationId, AttemptStatus, Content, EmailAttemptId, NotificationId, OldAttempt,
    OldDelivery, Purpose, Request, Requester, ScopeContext,
};
use uuid::Uuid;

use super::affiliations::{CAMPUS, Notification, SYSTEM};
use super::run::{Ground, Run};
use super::world::Tenant;

#[derive(Clone)]
pub struct Delivery {
    pub purpose: Purpose,
    recipient: String,
    /// Imported history has none.
    pub content: Option<Content>,
    notification: Option<NotificationId>,
    pub context: Option<ScopeContext>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt {
    pub key: Uuid,
    pub number: i32,
    pub status: AttemptStatus,
    pub requester: Option<AffiliationId>,
}

impl Tenant {
    pub fn requested_mail(&self, doomed: impl Fn(AffiliationId) -> bool) -> Ground {
        (
            self.attempts.values().filter_map(|attempt| attempt.requester).any(doomed),
            "email_delivery_attempts_requester_fkey",
        )
    }

    pub fn was_mailed(&self, doomed: impl Fn(&Notification) -> bool) -> Ground {
        let mut mailed = self.deliveries.values().filter_map(|delivery| delivery.notification);
        (mailed.any(|id| doomed(&self.notifications[&id])), "email_messages_notification_fkey")
    }

    pub fn attempts_of(&self, key: Uuid) -> Vec<(EmailAttemptId, Attempt)> {
        self.attempts.iter().filter(|(_, attempt)| attempt.key == key).map(|(id, attempt)| (*id, *attempt)).collect()
    }

    pub fn may_act(&self, person: ActingAs) -> bool {
        !self.suspended
            && self.affiliations.get(&person.affiliation).is_some_and(|a| a.active && a.member == person.member)
    }
}

impl Run {
    pub fn person(&mut self, kind: Option<&str>) -> ActingAs {
        let affiliation = self.id_where(|t| &t.affiliations, |a| a.active && kind.is_none_or(|kind| a.kind == kind));
        let holder = self.here().affiliations.get(&affiliation).map(|a| a.member);
        ActingAs { affiliation, member: holder.filter(|_| !self.odds(10)).unwrap_or_else(|| self.member()) }
    }

    /// A requester, the affiliation to record, and whether they are refused.
    pub fn requester(&mut self) -> (Requester, Option<AffiliationId>, Ground) {
        // One type asks most, so that other affiliations are kept by their notifications alone.
        let person = Some(self.person(Some(SYSTEM))).filter(|_| self.odds(4));
        let refused = person.is_some_and(|person| !self.here().may_act(person));
        let requester = person.map_or(Requester::Automatic, Requester::Person);
        (requester, person.map(|person| person.affiliation), (refused, "email_delivery_attempts_requester_rule"))
    }

    fn context(&mut self) -> ScopeContext {
        ScopeContext {
            affiliation_types: vec![self.one(&[SYSTEM, CAMPUS, "teacher"]).into()],
            ..ScopeContext::default()
        }
    }

    fn delivery(&mut self) -> Delivery {
        let purpose = self.one(&[
            Purpose::Notification,
            Purpose::Notification,
            Purpose::AccountCreated,
            Purpose::AdministrativeChange,
        ]);
        let notification =
            Some(self.id(|t| &t.notifications)).filter(|_| purpose == Purpose::Notification && !self.odds(4));
        let notified = notification.and_then(|id| self.notified_address(id)).filter(|_| !self.odds(5));
        Delivery {
            purpose,
            recipient: notified.unwrap_or_else(|| format!("out{}@example.test", self.rng.u8(..2))),
            content: Some(Content::text("Subject", "Text")),
            notification,
            context: (purpose != Purpose::Notification).then(|| self.context()),
        }
    }

    /// Changes at most one thing, for better or worse.
    fn vary(&mut self, delivery: Delivery, odds: u8) -> Delivery {
        let with = |content| Delivery { content: Some(content), ..delivery.clone() };
        match self.rng.u8(..odds) {
            0 => with(Content::text("Another", "Text")),
            1 => with(Content::text("Subject", "Another")),
            2 => with(Content::text("Subject", "Text").and_html("<p>")),
            3 => with(Content::text("Subject\r\nBcc: x@example.test", "Text")),
            4 => with(Content { subject: "Subject".into(), text: None, html: None }),
            5 => Delivery { recipient: "nobody".into(), ..delivery },
            6 | 7 => self.delivery(),
            8..=10 => {
                Delivery { notification: None, context: delivery.context.as_ref().map(|_| self.context()), ..delivery }
            }
            _ => delivery,
        }
    }
}

pub async fn request(run: &mut Run, db: &dyn Db) {
    let (tenant, (requester, recorded, refused), t) = (run.tenant, run.requester(), run.here().clone());
    let any_kind = run.odds(2);
    let earlier: Vec<_> = t.deliveries.iter().filter(|(_, first)| any_kind || first.notification.is_some()).collect();
    let earlier = run.rng.choice(earlier).filter(|_| run.odds(2));
    let (key, first) = earlier.map_or((Uuid::from_u128(run.steps as u128), None), |(key, first)| (*key, Some(first)));
    let new = match first.filter(|first| first.content.is_some()) {
        Some(first) => run.vary(first.clone(), 14),
        None => {
            let new = run.delivery();
            run.vary(new, 30)
        }
    };
    let about = match (new.purpose, new.context.clone()) {
        (Purpose::AccountCreated, Some(context)) => About::AccountCreated(context),
        (_, Some(context)) => About::AdministrativeChange(context),
        (_, None) => About::Notification(new.notification),
    };
    let content = new.content.clone().unwrap();
    let recipient = if run.odds(3) { new.recipient.to_uppercase() } else { new.recipient.clone() };
    let request = Request { key, about, recipient, content: content.clone() };

    let differs = |same: fn(&Delivery, &Delivery) -> bool| first.is_some_and(|first| !same(first, &new));
    let old = first.map(|first| first.content.as_ref());
    let part_differs =
        |part: fn(&Content) -> Option<&String>| old.is_some_and(|old| old.and_then(part) != part(&content));
    let notification = new.notification.filter(|_| first.is_none());
    let grounds = [
        refused,
        (content.subject.contains('\n'), "email_messages_subject_check"),
        (content.text.is_none(), "email_messages_body_check"),
        (new.recipient == "nobody", "email_delivery_attempts_recipient_email_check"),
        (new.notification.is_some_and(|id| !t.notifications.contains_key(&id)), "email_messages_notification_fkey"),
        (
            notification.is_some_and(|id| run.notified_address(id) != Some(new.recipient.clone())),
            "email_delivery_attempts_notified_check",
        ),
        (differs(|a, b| a.purpose == b.purpose), "another purpose"),
        (differs(|a, b| a.recipient == b.recipient), "another recipient_email"),
        (part_differs(|content| Some(&content.subject)), "another subject"),
        (part_differs(|content| content.text.as_ref()), "another content_text"),
        (part_differs(|content| content.html.as_ref()), "another content_html"),
        (differs(|a, b| a.notification == b.notification), "another notification_id"),
        (differs(|a, b| a.context == b.context), "another scope_context"),
    ];
    let answer = if run.odds(2) {
        run.judge("request", mail::request(db, tenant, requester, &request).await, &grounds)
    } else {
        let result = mail::request_many(db, tenant, requester, &[request.clone(), request]).await;
        run.judge("request_many", result, &grounds).map(|answers| {
            assert_eq!((answers[1].attempt, answers[1].is_new), (answers[0].attempt, false));
            answers[0]
        })
    };
    let Some(answer) = answer else { return };
    run.reach_case("request", "a repeat", first.is_some());
    let queued = Attempt { key, number: 1, status: AttemptStatus::Queued, requester: recorded };
    let (id, attempt) = t.attempts_of(key).first().copied().unwrap_or((answer.attempt, queued));
    assert_eq!((answer.attempt, answer.status, answer.is_new), (id, attempt.status, first.is_none()));
    run.here().attempts.insert(id, attempt);
    run.here().deliveries.insert(key, new);
}

/// The service is refused. The owner, who needs no transaction, is not.
pub async fn import(run: &mut Run, db: &dyn Db) {
    let (tenant, key, context) =
        (run.tenant, Uuid::from_u128(run.steps as u128), Some(run.context()).filter(|_| run.odds(2)));
    let (purpose, recipient) = (Purpose::AccountCreated, "old@example.test".to_owned());
    let attempts = vec![OldAttempt::default()];
    let old = [OldDelivery {
        key,
        purpose,
        recipient: recipient.clone(),
        content: None,
        notification: None,
        context: context.clone(),
        attempts,
    }];
    run.judge("import", mail::import(db, tenant, &old).await, &[(true, "email_delivery_attempts_start_check")]);
    if run.joined {
        return;
    }
    for imported in [1, 0] {
        run.agree("import", mail::import(&run.owner, tenant, &old).await.map(|done| done.imported), imported);
    }
    let id = mail::attempts(db, tenant, key).await.unwrap()[0].id;
    run.here().attempts.insert(id, Attempt { key, number: 1, status: AttemptStatus::Failed, requester: None });
    run.here().deliveries.insert(key, Delivery { purpose, recipient, content: None, notification: None, context });
}
