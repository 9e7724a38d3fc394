//! What happens around an operation that has to wait for another transaction.

use lastro::mail::{self, About, ActingAs, Content, NewAffiliation, NewNotification, Request, Requester};
use lastro::tenancy::{self, Editor};
use lastro::testing::TestDatabase;
use lastro::{Actor, Db, Error, Result};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, Statement, TransactionTrait};
use uuid::Uuid;

use crate::fixture::{ADDRESS, Fixture};

async fn someone_waits(db: &TestDatabase) {
    let blocked = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    let blocked = Statement::from_string(DbBackend::Postgres, blocked);
    while db.superuser().query_one_raw(blocked.clone()).await.unwrap().is_none() {}
}

#[tokio::test]
async fn the_refusal_of_a_dropped_operation_is_not_passed_off_as_that_of_the_next() {
    let (db, f) = Fixture::in_new_database().await;
    for (name, next_writes) in [("One", true), ("Two", false)] {
        let (first, second) = (db.service().begin().await.unwrap(), db.service().begin().await.unwrap());
        tenancy::create_team(&first, f.tenant, name).await.unwrap();
        tokio::select! {
            _ = tenancy::create_team(&second, f.tenant, name) => panic!("it did not wait"),
            () = someone_waits(&db) => {}
        }
        first.commit().await.unwrap();

        // A refusal would say that the transaction is usable, and its commit would then save nothing.
        let next = match next_writes {
            true => tenancy::create_broker(&second, f.tenant, "West").await.map(drop),
            false => tenancy::tenant(&second, f.tenant).await.map(drop),
        };
        assert!(matches!(&next, Err(Error::Driver(fault)) if fault.to_string().contains("roll it back")), "{next:?}");
    }
}

async fn request(db: &dyn Db, f: &Fixture, requester: Requester, about: About) {
    let request =
        Request { key: Uuid::now_v7(), about, recipient: ADDRESS.into(), content: Content::text("Subject", "Text") };
    mail::request(db, f.tenant, requester, &request).await.unwrap();
}

/// Lets `removal` wait for `tx`, which then requests mail and rolls back. Both must succeed.
async fn overtake(
    (db, f): (&TestDatabase, &Fixture),
    tx: DatabaseTransaction,
    removal: impl Future<Output = Result<()>>,
    (requester, about): (Requester, About),
) {
    let (removed, ()) = tokio::join!(removal, async {
        someone_waits(db).await;
        request(&tx, f, requester, about).await;
        tx.rollback().await.unwrap();
    });
    removed.unwrap();
}

#[tokio::test]
async fn deleting_an_account_does_not_deadlock_with_notifying_it() {
    let (db, f) = Fixture::in_new_database().await;
    let tx = db.service().begin().await.unwrap();
    let new = NewNotification { member: f.member, affiliation: None, r#type: "news", data: &serde_json::json!({}) };
    let about = About::Notification(Some(mail::notify(&tx, f.tenant, new).await.unwrap().id));
    let removal = tenancy::delete_account(db.service(), Editor::Platform, f.user);
    overtake((&db, &f), tx, removal, (Requester::Automatic, about)).await;
}

#[tokio::test]
async fn deleting_an_affiliation_does_not_deadlock_with_mailing_its_notification() {
    let (db, f) = Fixture::in_new_database().await;
    let new = NewNotification {
        member: f.member,
        affiliation: Some(f.affiliation),
        r#type: "news",
        data: &serde_json::json!({}),
    };
    let id = mail::notify(db.service(), f.tenant, new).await.unwrap().id;
    let tx = db.service().begin().await.unwrap();
    mail::mark_read(&tx, f.tenant, f.member, id).await.unwrap();
    let removal = mail::delete_affiliation(db.service(), f.tenant, Actor::System, f.affiliation);
    overtake((&db, &f), tx, removal, (Requester::Automatic, About::Notification(Some(id)))).await;
}

#[tokio::test]
async fn removing_a_member_does_not_deadlock_with_requests_through_its_affiliations_in_either_order() {
    for newer_first in [true, false] {
        let (db, f) = Fixture::in_new_database().await;
        let new = NewAffiliation { member: f.member, r#type: "tutor", campus: None, email: ADDRESS };
        let newer = mail::create_affiliation(db.service(), f.tenant, Actor::System, new).await.unwrap().id;
        let order = if newer_first { [newer, f.affiliation] } else { [f.affiliation, newer] };
        let [first, second] = order.map(|affiliation| Requester::Person(ActingAs { member: f.member, affiliation }));
        let tx = db.service().begin().await.unwrap();
        request(&tx, &f, first, About::Notification(None)).await;
        let removal = async { tenancy::remove_member(db.service(), f.tenant, Actor::System, f.member).await.map(drop) };
        overtake((&db, &f), tx, removal, (second, About::Notification(None))).await;
    }
}
