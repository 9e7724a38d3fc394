//! Bad input gets a typed error or a right answer, and never spoils the transaction.

use std::cell::RefCell;

use lastro::audit::{self, ExecutionStatus, NewEvent, NewTask, TaskError};
use lastro::mail::{self, About, Content, Mailer, NewNotification, Request, Requester, Show, Smtp};
use lastro::tenancy::{self, LoginKind};
use lastro::testing::MemoryTransport;
use lastro::{Db, Error, Page, TenantTransaction};
use sea_orm::{ConnectionTrait, DatabaseConnection, TransactionTrait};
use serde_json::Value as Json;
use uuid::Uuid;

use crate::calls::{Call, IMPORTS, READS, WRITES};
use crate::draw::{DURATIONS, Draw, JSONS, Plan, TEXTS, instants};
use crate::fixture::{ADDRESS, Fixture};
use crate::surface;

fn is_typed(error: &Error) -> bool {
    error.is_refusal() || matches!(error, Error::NotFound(_) | Error::Forbidden(_))
}

/// The value, if it was accepted.
#[track_caller]
fn accepted<T>(result: lastro::Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(is_typed(error), "{error}")).ok()
}

/// Makes a call, and says what is wrong with its result or with the transaction afterwards.
async fn fault(call: &Call, tx: &(impl Db + ConnectionTrait), f: &Fixture, draw: &Draw) -> Option<String> {
    let result = (call.run)(tx, f, draw).await;
    let could_commit = tx.execute_unprepared("SET CONSTRAINTS ALL IMMEDIATE").await.map_err(Error::from);
    let error = result.err().filter(|error| !is_typed(error)).or(could_commit.err())?;
    Some(format!("{} with bad values {:?}: {error}", call.name, draw.chosen()))
}

async fn sweep(calls: &[Call], pool: &DatabaseConnection, f: &Fixture) {
    let (mut faults, mut count) = (Vec::new(), 0);
    for call in calls {
        let good = Draw::new(Plan::None);
        let result = (call.run)(&pool.begin().await.unwrap(), f, &good).await;
        result.unwrap_or_else(|error| panic!("{} fails with good arguments: {error}", call.name));
        for number in 0..good.offered() {
            let tx = pool.begin().await.unwrap();
            faults.extend(fault(call, &tx, f, &Draw::new(Plan::Only(number))).await);
            tx.rollback().await.unwrap();
        }
        count += good.offered();
    }
    assert!(faults.is_empty(), "{faults:#?}");
    println!("{count} calls with a bad value");
}

#[test]
fn every_public_operation_is_given_bad_input() {
    let calls = [READS, WRITES, IMPORTS].into_iter().flatten().map(|call| call.name);
    surface::assert_all_reached(calls.chain(["run_task"]));
}

#[tokio::test]
async fn each_bad_value_in_each_argument_of_a_read_gets_an_answer_or_a_typed_error() {
    let (db, f) = Fixture::in_new_database().await;
    sweep(READS, db.service(), &f).await;
}

#[tokio::test]
async fn each_bad_value_in_each_argument_of_a_write_leaves_a_transaction_that_can_commit() {
    let (db, f) = Fixture::in_new_database().await;
    sweep(WRITES, db.service(), &f).await;
    sweep(IMPORTS, db.owner(), &f).await;
}

#[tokio::test]
async fn many_bad_values_at_once_leave_a_tenant_transaction_that_can_commit() {
    let (db, f) = Fixture::in_new_database().await;
    let mut rng = fastrand::Rng::with_seed(surface::seed());
    for call in [READS, WRITES, IMPORTS].into_iter().flatten() {
        for _ in 0..6 {
            let tx = TenantTransaction::begin(db.service(), f.tenant).await.unwrap();
            assert_eq!(fault(call, &tx, &f, &Draw::new(Plan::Random(RefCell::new(rng.fork())))).await, None);
        }
    }
}

#[tokio::test]
async fn text_that_is_accepted_is_stored_found_and_mailed_as_it_was_given() {
    let (database, f) = Fixture::in_new_database().await;
    let (db, mailbox) = (database.service(), MemoryTransport::new());
    let mut taken = [0; 4];
    for text in TEXTS.iter() {
        if let Some(team) = accepted(tenancy::create_team(db, f.tenant, text).await) {
            assert_eq!(tenancy::team(db, f.tenant, team.id).await.unwrap().name, text.trim());
            taken[0] += 1;
        }
        if let Some(account) = accepted(tenancy::create_account(db, "Name", Some(text)).await) {
            assert_eq!(tenancy::account_by_email(db, text).await.unwrap(), Some(account));
            taken[1] += 1;
        }
        if let Some(login) = accepted(tenancy::add_login(db, f.tenant, f.member, LoginKind::Username, text).await) {
            assert_eq!(tenancy::find_login(db, f.tenant, LoginKind::Username, text).await.unwrap(), Some(login));
            taken[2] += 1;
        }
        let content = Content::text(text, text);
        let request =
            Request { key: Uuid::now_v7(), about: About::Notification(None), recipient: ADDRESS.into(), content };
        if let Some(queued) = accepted(mail::request(db, f.tenant, Requester::Automatic, &request).await) {
            assert!(!mail::request(db, f.tenant, Requester::Automatic, &request).await.unwrap().is_new);
            let _ = Mailer::new(db.clone(), mailbox.clone()).send(f.tenant, queued.attempt).await.unwrap();
            let sent = mailbox.sent().pop().unwrap();
            assert_eq!((&*sent.subject, sent.text.as_ref()), (text.trim(), Some(text)));
            taken[3] += 1;
        }
    }
    assert!(taken.iter().all(|count| (1..TEXTS.len()).contains(count)), "{taken:?}");
    surface::assert_verified(&database).await;
}

#[tokio::test]
async fn json_and_instants_that_are_accepted_read_back_the_same() {
    let (database, f) = Fixture::in_new_database().await;
    let (db, tenant) = (database.service(), f.tenant);
    let mut taken = 0;
    for (number, data) in JSONS.iter().enumerate() {
        let new = NewEvent { payload: data.clone(), ..NewEvent::new(Uuid::now_v7(), "odd") };
        if let Some(event) = accepted(audit::record_event(db, tenant, new.clone()).await) {
            assert!(event.payload == *data, "value {number}");
            assert_eq!(audit::record_event(db, tenant, new).await.unwrap(), event);
            taken += 1;
        }
        let new = NewNotification { member: f.member, affiliation: None, r#type: "odd", data };
        if accepted(mail::notify(db, tenant, new).await).is_some() {
            let newest = mail::notifications_of(db, tenant, f.member, Show::All, Page::first(1)).await.unwrap();
            assert!(newest.items[0].data == *data, "value {number}");
        }
    }
    for instant in instants() {
        let new = NewEvent { occurred_at: Some(instant), ..NewEvent::new(Uuid::now_v7(), "odd") };
        if let Some(event) = accepted(audit::record_event(db, tenant, new).await) {
            assert_eq!(event.occurred_at.timestamp_micros(), instant.timestamp_micros());
            taken += 1;
        }
    }
    let (mut next, mut listed) = (Some(Page::first(1)), 0);
    while let Some(page) = next {
        let events = audit::events(db, tenant, Default::default(), page).await.unwrap();
        (next, listed) = (events.next, listed + events.items.len());
    }
    assert!(taken > 6);
    assert_eq!(listed, taken + 1, "with the fixture's own");
}

#[tokio::test]
async fn a_task_with_any_bad_input_result_or_code_is_refused_or_ends_in_a_readable_trail() {
    let (database, f) = Fixture::in_new_database().await;
    let db = database.service();
    for number in 0.. {
        let d = Draw::new(Plan::Only(number));
        let new = NewTask {
            input: d.json(),
            event: Some(d.id(f.event)),
            credential_version: Some(d.id(f.version)),
            actor: Some(d.id(f.user)),
            deadline: *d.pick(&DURATIONS).unwrap_or(&DURATIONS[2]),
            ..NewTask::new(Uuid::now_v7(), d.text("fetch"))
        };
        let outcome: Result<Json, &'static str> = d.pick(&TEXTS).map_or(Ok(d.json()), |code| Err(code));
        let expected = outcome.as_ref().map_or(ExecutionStatus::Failed, |_| ExecutionStatus::Succeeded);
        let mut started = None;
        let work = async |id| {
            started = Some(id);
            outcome
        };
        match audit::run_task(db, d.id(f.tenant), new, work).await {
            Err(TaskError::NotStarted(error)) => {
                assert!(is_typed(&error) && started.is_none(), "value {number}: {error}")
            }
            Err(TaskError::NotRecorded { error, .. }) => panic!("value {number}: {error}"),
            _ => assert_eq!(audit::execution(db, f.tenant, started.unwrap()).await.unwrap().status, expected),
        }
        if d.chosen().is_empty() {
            return assert!(started.is_some());
        }
    }
}

#[tokio::test]
async fn a_mailer_with_extreme_settings_or_ids_answers_and_stops() {
    let (database, f) = Fixture::in_new_database().await;
    let db = database.service();
    for (duration, most) in DURATIONS.into_iter().zip([0, 1, 4097, usize::MAX]) {
        let mailer = Mailer::new(db.clone(), MemoryTransport::new());
        let mailer = mailer.claim_for(duration).retry_after(duration, duration).poll_every(duration).in_flight(most);
        for id in [0, i64::MIN, i64::MAX] {
            let sent = mailer.send(lastro::TenantId(id), mail::EmailAttemptId(id)).await;
            assert!(matches!(sent, Err(Error::NotFound(_))));
        }
        let stop = async { drop(mailer.send(f.tenant, f.attempt).await.unwrap()) };
        assert_eq!(mailer.work(stop).await, Default::default());
    }
}

#[tokio::test]
async fn text_that_is_no_url_is_refused_before_anything_connects() {
    for text in TEXTS.iter() {
        let error = lastro::connect(text).await.unwrap_err();
        assert!(error.to_string().contains("postgres://user"), "{error}");
        assert!(Smtp::new(text, ADDRESS).is_err());
    }
}
