use lastro::entity::mail::affiliations::{
    ACTIVE_KEY, ADMINISTRATORS_MAKE_ADMINISTRATORS, CAMPUS, NEEDS_LIVE_MEMBERSHIP,
};
use lastro::entity::mail::{email_delivery_attempts, email_messages, notifications};
use lastro::entity::tenancy::memberships::LIVE_ACTOR;
use lastro::mail::{
    self, About, ActingAs, CAMPUS_ADMINISTRATOR, NewAffiliation, NewNotification, Notified, Request, Requester,
    SYSTEM_ADMINISTRATOR, ScopeContext, Show,
};
use lastro::{Actor, Page, tenancy};
use serde_json::json;

use crate::world::{World, affiliate, fails_with, refused, to};

async fn notify(w: &World, person: ActingAs) -> lastro::Result<Notified> {
    let new = NewNotification {
        member: person.member,
        affiliation: Some(person.affiliation),
        r#type: "Grade.Posted",
        data: &json!({"grade": 9}),
    };
    mail::notify(&w.db, w.tenant, new).await
}

#[tokio::test]
async fn a_campus_is_created_renamed_and_deleted_only_in_its_tenant_and_while_unused() {
    let w = World::new().await;
    let (used, unused) = (w.campus().await, w.campus().await);
    w.person("teacher", Some(used)).await;

    fails_with(mail::delete_campus(&w.db, w.other.tenant, unused).await, "no such campus");
    fails_with(mail::delete_campus(&w.db, w.tenant, used).await, "affiliations_campus_fkey");
    mail::delete_campus(&w.db, w.tenant, unused).await.unwrap();
    let renamed = mail::rename_campus(&w.db, w.tenant, used, " Norte ").await.unwrap();
    assert_eq!(renamed.name, "Norte");
    assert_eq!(mail::campuses(&w.db, w.tenant, Page::default()).await.unwrap().items, [renamed]);
}

#[tokio::test]
async fn an_affiliation_is_reactivated_only_while_no_twin_is_active_and_its_member_is_live() {
    let w = World::new().await;
    let first = w.person("teacher", None).await;
    let reactivate = || mail::reactivate_affiliation(&w.db, w.tenant, Actor::System, first.affiliation);
    w.deactivate(first).await;
    let twin = affiliate(&w.db, w.tenant, first.member, "Teacher", None).await;
    refused(reactivate().await, ACTIVE_KEY);

    mail::delete_affiliation(&w.db, w.tenant, Actor::System, twin.affiliation).await.unwrap();
    let active = reactivate().await.unwrap();
    assert_eq!(active.deactivated_at, None);
    assert_eq!(mail::affiliations_of(&w.db, w.tenant, first.member, Page::default()).await.unwrap().items, [active]);

    tenancy::remove_member(&w.db, w.tenant, Actor::System, first.member).await.unwrap();
    refused(reactivate().await, NEEDS_LIVE_MEMBERSHIP);
}

#[tokio::test]
async fn only_an_owner_or_a_system_administrator_makes_or_changes_a_system_administrator() {
    let w = World::new().await;
    let create = async |actor, r#type| {
        let new = NewAffiliation { member: w.member(None).await, r#type, campus: None, email: "new@acme.test" };
        mail::create_affiliation(&w.db, w.tenant, Actor::Member(actor), new).await
    };
    let local = w.person(CAMPUS_ADMINISTRATOR, Some(w.campus().await)).await.member;
    create(local, "teacher").await.unwrap();
    refused(create(local, CAMPUS_ADMINISTRATOR).await, CAMPUS);
    refused(create(local, " System_Administrator").await, ADMINISTRATORS_MAKE_ADMINISTRATORS);
    refused(create(w.other.owner, "teacher").await, LIVE_ACTOR);

    w.deactivate(w.admin).await;
    let made = create(w.acme.owner, SYSTEM_ADMINISTRATOR).await.unwrap();
    create(made.membership_id, SYSTEM_ADMINISTRATOR).await.unwrap();

    let (db, tenant, local) = (&w.db, w.tenant, Actor::Member(local));
    refused(
        mail::reactivate_affiliation(db, tenant, local, w.admin.affiliation).await,
        ADMINISTRATORS_MAKE_ADMINISTRATORS,
    );
    refused(
        mail::change_affiliation_email(db, tenant, local, made.id, "x@acme.test").await,
        ADMINISTRATORS_MAKE_ADMINISTRATORS,
    );
    refused(mail::delete_affiliation(db, tenant, local, made.id).await, ADMINISTRATORS_MAKE_ADMINISTRATORS);
    fails_with(mail::delete_affiliation(db, w.other.tenant, Actor::System, made.id).await, "no such affiliation");

    mail::deactivate_affiliation(db, tenant, Actor::System, made.id).await.unwrap();
    refused(create(made.membership_id, SYSTEM_ADMINISTRATOR).await, ADMINISTRATORS_MAKE_ADMINISTRATORS);
}

#[tokio::test]
async fn an_affiliation_is_deleted_with_its_notifications_unless_history_points_at_it() {
    let w = World::new().await;
    let delete = |person: ActingAs| mail::delete_affiliation(&w.db, w.tenant, Actor::System, person.affiliation);
    let (told, mailed, asker) = (w.person("a", None).await, w.person("b", None).await, w.person("c", None).await);
    notify(&w, told).await.unwrap();
    let notified = notify(&w, mailed).await.unwrap();
    let request = Request { about: About::Notification(Some(notified.id)), ..to(&notified.address.unwrap()) };
    mail::request(&w.db, w.tenant, Requester::Person(asker), &request).await.unwrap();

    delete(told).await.unwrap();
    refused(delete(mailed).await, email_messages::NOTIFICATION);
    refused(delete(asker).await, email_delivery_attempts::REQUESTER);
    assert_eq!(w.count("notifications").await, 1);
}

#[tokio::test]
async fn a_member_lists_and_reads_only_their_own_notifications() {
    let w = World::new().await;
    let ana = w.person("teacher", None).await;
    let (first, second) = (notify(&w, ana).await.unwrap().id, notify(&w, ana).await.unwrap().id);
    notify(&w, w.admin).await.unwrap();
    refused(notify(&w, ActingAs { member: ana.member, ..w.admin }).await, notifications::OWN_AFFILIATION);

    fails_with(mail::mark_read(&w.db, w.tenant, w.admin.member, second).await, "no such notification");
    let read = mail::mark_read(&w.db, w.tenant, ana.member, second).await.unwrap();
    assert!(read.read_at.is_some());
    assert_eq!(mail::mark_read(&w.db, w.tenant, ana.member, second).await.unwrap(), read);

    let list = async |show, page| mail::notifications_of(&w.db, w.tenant, ana.member, show, page).await.unwrap();
    let newest = list(Show::All, Page::first(1)).await;
    assert_eq!(newest.items, [read]);
    let rest = list(Show::All, newest.next.unwrap()).await;
    assert_eq!((rest.items[0].id, rest.items[0].r#type.as_str(), rest.next), (first, "grade.posted", None));
    assert_eq!(list(Show::Unread, Page::default()).await.items, rest.items);
}

#[tokio::test]
async fn an_accounts_context_covers_all_its_affiliations_in_the_tenant_without_repeats() {
    let w = World::new().await;
    let (north, south) = (w.campus().await, w.campus().await);
    let first = w.person("teacher", Some(south)).await;
    let user = tenancy::member(&w.db, w.tenant, first.member).await.unwrap().user_id;
    let second = affiliate(&w.db, w.tenant, first.member, CAMPUS_ADMINISTRATOR, Some(south)).await;
    let third = affiliate(&w.db, w.tenant, first.member, "teacher", Some(north)).await;
    w.deactivate(second).await;
    fails_with(mail::context_of_account(&w.db, w.other.tenant, user).await, "no such member");
    let new = tenancy::NewMember { user, profile: w.other.profile, is_owner: false };
    let elsewhere = tenancy::add_member(&w.db, w.other.tenant, Actor::System, new).await.unwrap().id;
    let bare = mail::context_of_account(&w.db, w.other.tenant, user).await.unwrap();
    assert_eq!(bare, ScopeContext { user_id: Some(user), ..ScopeContext::default() });
    affiliate(&w.db, w.other.tenant, elsewhere, "student", None).await;

    assert_eq!(
        json!(mail::context_of_account(&w.db, w.tenant, user).await.unwrap()),
        json!({
            "user_id": user,
            "affiliation_ids": [first.affiliation, second.affiliation, third.affiliation],
            "affiliation_types": ["teacher", CAMPUS_ADMINISTRATOR],
            "campus_ids": [south, north],
        })
    );
    assert_eq!(
        json!(w.context(third).await),
        json!({"user_id": user, "affiliation_ids": [third.affiliation], "affiliation_types": ["teacher"], "campus_ids": [north]})
    );
}
