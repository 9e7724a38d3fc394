use lastro::entity::mail::email_delivery_attempts::ADMINISTRATORS_ONLY;
use lastro::mail::{
    self, About, ActingAs, AttemptStatus, CAMPUS_ADMINISTRATOR, EmailAttemptId, Filter, Purpose, Request, Requester,
    SYSTEM_ADMINISTRATOR,
};
use lastro::sea_orm::ConnectionTrait;
use lastro::tenancy::{self, Editor};
use lastro::{Page, TenantTransaction};
use serde_json::json;

use crate::world::{World, about, affiliate, fails_with, refused};

/// The whole list, read two rows at a time.
pub async fn listed(w: &World, purpose: Option<Purpose>, status: Option<AttemptStatus>) -> Vec<EmailAttemptId> {
    let (mut ids, mut next) = (Vec::new(), Some(Page::first(2)));
    while let Some(page) = next {
        let page = mail::deliveries(&w.db, w.tenant, w.admin, Filter { purpose, status }, page).await.unwrap();
        ids.extend(page.items.iter().map(|row| row.latest.id));
        next = page.next;
    }
    ids
}

async fn queue(w: &World, kind: About) -> EmailAttemptId {
    w.request(&about(kind)).await.unwrap().attempt
}

#[tokio::test]
async fn only_the_viewers_own_selected_active_system_administrator_opens_the_query() {
    let w = World::new().await;
    let attempt = queue(&w, About::AccountCreated(w.context(w.admin).await)).await;
    let is_denied = async |tenant, viewer| {
        refused(mail::deliveries(&w.db, tenant, viewer, Filter::default(), Page::default()).await, ADMINISTRATORS_ONLY);
        refused(mail::delivery(&w.db, tenant, viewer, attempt).await, ADMINISTRATORS_ONLY);
    };
    let local = w.person(CAMPUS_ADMINISTRATOR, Some(w.campus().await)).await;
    is_denied(w.tenant, local).await;
    is_denied(w.tenant, ActingAs { member: local.member, ..w.admin }).await;
    is_denied(w.tenant, affiliate(&w.db, w.tenant, w.admin.member, "teacher", None).await).await;

    let stranger = affiliate(&w.db, w.other.tenant, w.other.owner, SYSTEM_ADMINISTRATOR, None).await;
    is_denied(w.tenant, stranger).await;
    fails_with(mail::delivery(&w.db, w.other.tenant, stranger, attempt).await, "no such delivery");
    assert_eq!(
        mail::deliveries(&w.db, w.other.tenant, stranger, Filter::default(), Page::default()).await.unwrap().items,
        []
    );

    tenancy::suspend_tenant(&w.db, w.tenant).await.unwrap();
    is_denied(w.tenant, w.admin).await;
    tenancy::resume_tenant(&w.db, w.tenant).await.unwrap();
    assert_eq!(listed(&w, None, None).await, [attempt]);
    w.deactivate(w.admin).await;
    is_denied(w.tenant, w.admin).await;
}

#[tokio::test]
async fn the_context_alone_decides_what_is_listed_and_never_the_recipient_or_the_requester() {
    let w = World::new().await;
    let local = w.person(CAMPUS_ADMINISTRATOR, Some(w.campus().await)).await;
    let to_an_outsider = queue(&w, About::AdministrativeChange(w.context(local).await)).await;

    let ordinary = About::AccountCreated(w.context(w.person("teacher", None).await).await);
    let own_address = Request { recipient: format!("{SYSTEM_ADMINISTRATOR}@acme.test"), ..about(ordinary) };
    let hidden = mail::request(&w.db, w.tenant, Requester::Person(w.admin), &own_address).await.unwrap().attempt;
    let everyday_about_an_administrator = format!(
        "WITH m AS (INSERT INTO lastro.email_messages (tenant_id, delivery_key, purpose, subject, content_text)
                    VALUES ({}, gen_random_uuid(), 'notification', 'Hi', 'Hello') RETURNING *)
         INSERT INTO lastro.email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
         SELECT tenant_id, id, delivery_key, purpose, 'a@example.test', '{}' FROM m",
        w.tenant, json!(w.context(w.admin).await),
    );
    w.db.execute_unprepared(&everyday_about_an_administrator).await.unwrap();

    assert_eq!(listed(&w, None, None).await, [to_an_outsider]);
    assert_eq!(listed(&w, Some(Purpose::Notification), None).await, []);
    fails_with(mail::delivery(&w.db, w.tenant, w.admin, hidden).await, "no such delivery");
}

#[tokio::test]
async fn the_list_has_each_deliverys_latest_attempt_newest_first_and_filters_apply_to_that() {
    let w = World::new().await;
    let context = w.context(w.admin).await;
    let retried = queue(&w, About::AccountCreated(context.clone())).await;
    let sent = queue(&w, About::NewAffiliation(context.clone())).await;
    let failed = queue(&w, About::AccountEmailChanged(context.clone())).await;
    let queued = queue(&w, About::AdministrativeChange(context)).await;
    w.send(sent).await;
    w.fail(failed).await;
    w.fail(retried).await;
    let second = w.retry(retried).await.unwrap().attempt;

    assert_eq!(listed(&w, None, None).await, [second, queued, failed, sent]);
    assert_eq!(listed(&w, None, Some(AttemptStatus::Failed)).await, [failed]);
    assert_eq!(listed(&w, None, Some(AttemptStatus::Queued)).await, [second, queued]);
    assert_eq!(listed(&w, Some(Purpose::AccountCreated), None).await, [second]);
    assert_eq!(listed(&w, Some(Purpose::NewAffiliation), Some(AttemptStatus::Sent)).await, [sent]);
    assert_eq!(listed(&w, Some(Purpose::AccountCreated), Some(AttemptStatus::Failed)).await, []);
}

#[tokio::test]
async fn deliveries_of_one_instant_are_each_on_one_page() {
    let w = World::new().await;
    let context = w.context(w.admin).await;
    let kinds = [About::AccountCreated, About::NewAffiliation].iter().cycle().take(7);
    let requests: Vec<_> = kinds.map(|kind| about(kind(context.clone()))).collect();
    let answers = mail::request_many(&w.db, w.tenant, Requester::Automatic, &requests).await.unwrap();
    let newest_first: Vec<_> = answers.iter().rev().map(|answer| answer.attempt).collect();
    assert_eq!(listed(&w, None, None).await, newest_first);
}

#[tokio::test]
async fn the_detail_has_every_attempt_and_the_content_and_outlives_the_account() {
    let w = World::new().await;
    let gone = w.person(SYSTEM_ADMINISTRATOR, None).await;
    let context = w.context(gone).await;
    tenancy::delete_account(&w.db, Editor::Platform, context.user_id.unwrap()).await.unwrap();
    let request = about(About::AdministrativeChange(context.clone()));
    let first = mail::request(&w.db, w.tenant, Requester::Person(w.admin), &request).await.unwrap().attempt;
    w.fail(first).await;
    let second = w.retry(first).await.unwrap().attempt;
    w.send(second).await;

    let tx = TenantTransaction::begin(&w.db, w.tenant).await.unwrap();
    let list = mail::deliveries(&tx, w.tenant, w.admin, Filter::default(), Page::default()).await.unwrap().items;
    let detail = mail::delivery(&tx, w.tenant, w.admin, first).await.unwrap();
    assert_eq!((list.len(), list[0].subject.as_deref(), &list[0].latest), (1, Some("Welcome"), &detail.attempts[1]));
    assert_eq!(
        (detail.content, detail.recipient_email, detail.scope_context),
        (Some(request.content), request.recipient, json!(context))
    );
    let attempts: Vec<_> =
        detail.attempts.iter().map(|a| (a.id, a.failure_reason.as_deref(), a.requested_by_affiliation_id)).collect();
    assert_eq!(attempts, [(first, Some("refused"), Some(w.admin.affiliation)), (second, None, None)]);
}
