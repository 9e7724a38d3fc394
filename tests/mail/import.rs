use chrono::{DateTime, Utc};
use lastro::entity::mail::email_delivery_attempts::{AT_MOST_THREE, FOLLOWS_FAILURE, HAS_MESSAGE, STARTS_QUEUED};
use lastro::mail::{
    self, About, AttemptStatus, Content, Imported, OldAttempt, OldDelivery, OldOutcome, Purpose, Request,
};
use uuid::Uuid;

use crate::administrative::listed;
use crate::world::{World, about, fails_with, refused};

const SENT: OldOutcome = OldOutcome::Sent { at: None };

fn invitation(outcomes: impl IntoIterator<Item = OldOutcome>) -> OldDelivery {
    OldDelivery {
        key: Uuid::new_v4(),
        purpose: Purpose::AccountCreated,
        recipient: "ana@example.test".into(),
        content: None,
        notification: None,
        context: None,
        attempts: outcomes.into_iter().map(|outcome| OldAttempt { outcome, ..OldAttempt::default() }).collect(),
    }
}

async fn import(w: &World, deliveries: &[OldDelivery]) -> lastro::Result<Imported> {
    mail::import(w.database.owner(), w.tenant, deliveries).await
}

#[tokio::test]
async fn history_comes_in_as_it_was_queues_nothing_and_can_be_imported_again() {
    let w = World::new().await;
    let former = w.person("teacher", None).await;
    w.deactivate(former).await;
    let then: DateTime<Utc> = "2019-03-01T12:00:00Z".parse().unwrap();
    let mut full = OldDelivery {
        purpose: Purpose::Notification,
        content: Some(Content::html("Olá", "<p>Olá</p>")),
        ..invitation([OldOutcome::Failed { at: None, reason: None }, OldOutcome::Sent { at: Some(then) }])
    };
    full.attempts[0].requested_by = Some(former.affiliation);
    let history = [full, invitation([OldOutcome::Queued])];

    assert_eq!(import(&w, &history[..1]).await.unwrap(), Imported { imported: 1, skipped: 0 });
    assert_eq!(import(&w, &history).await.unwrap(), Imported { imported: 1, skipped: 1 });
    let rows = mail::attempts(&w.db, w.tenant, history[0].key).await.unwrap();
    assert_eq!(
        (rows[0].requested_by_affiliation_id, rows[0].queued_at, rows[0].failed_at),
        (Some(former.affiliation), None, None)
    );
    assert_eq!(
        (rows[0].failure_reason.as_deref(), rows[1].sent_at, rows[1].created_at),
        (Some("unrecorded"), Some(then), then)
    );
    let queued = &mail::attempts(&w.db, w.tenant, history[1].key).await.unwrap()[0];
    assert_eq!((queued.status, queued.failure_reason.as_deref()), (AttemptStatus::Failed, Some("outcome_unknown")));
    assert_eq!((w.count("email_messages WHERE content_text IS NULL").await, w.count("email_outbox").await), (1, 0));
}

#[tokio::test]
async fn only_the_owner_imports_and_only_what_the_former_system_could_hold() {
    let w = World::new().await;
    let good = invitation([SENT]);
    refused(mail::import(&w.db, w.tenant, std::slice::from_ref(&good)).await, STARTS_QUEUED);
    refused(import(&w, &[good.clone(), invitation([SENT, SENT])]).await, FOLLOWS_FAILURE);
    refused(import(&w, &[invitation([])]).await, AT_MOST_THREE);
    refused(import(&w, &[OldDelivery { purpose: Purpose::AccountEmailChanged, ..good.clone() }]).await, HAS_MESSAGE);
    fails_with(import(&w, &[good.clone(), good]).await, "two deliveries");
    let exception = OldOutcome::Failed { at: None, reason: Some("SmtpException: password hunter2".into()) };
    fails_with(import(&w, &[invitation([exception])]).await, "`failure_reason` is 1 to 120");
    assert_eq!(w.count("email_delivery_attempts").await, 0);
}

#[tokio::test]
async fn an_old_invitation_with_no_message_is_never_sent_again() {
    let w = World::new().await;
    let old = invitation([OldOutcome::Queued]);
    import(&w, std::slice::from_ref(&old)).await.unwrap();
    refused(w.retry(mail::attempts(&w.db, w.tenant, old.key).await.unwrap()[0].id).await, STARTS_QUEUED);
    let again = Request { key: old.key, ..about(About::AccountCreated(w.context(w.admin).await)) };
    fails_with(w.request(&again).await, "another `subject`");
    assert_eq!(w.count("email_messages").await, 0);
}

#[tokio::test]
async fn old_attempts_are_listed_by_their_own_time_and_only_with_a_context() {
    let w = World::new().await;
    let context = w.context(w.admin).await;
    let recent = w.request(&about(About::AccountCreated(context.clone()))).await.unwrap().attempt;
    let sent = OldOutcome::Sent { at: "2019-03-01T12:00:00Z".parse().ok() };
    let old = OldDelivery { context: Some(context), ..invitation([sent]) };
    import(&w, &[old.clone(), invitation([SENT])]).await.unwrap();

    let old = mail::attempts(&w.db, w.tenant, old.key).await.unwrap()[0].id;
    assert_eq!(listed(&w, None, None).await, [recent, old]);
    assert_eq!(mail::delivery(&w.db, w.tenant, w.admin, old).await.unwrap().content, None);
}
