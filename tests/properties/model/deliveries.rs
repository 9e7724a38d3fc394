//! Sending and retrying mail, and reading its history.

use lastro::Db;
use lastro::mail::AttemptStatus::{Failed, Queued, Sent};
use lastro::mail::{self, EmailAttemptId, Failure, Filter, Mailer, Purpose, Reason, Sending};
use lastro::testing::MemoryTransport;

use super::affiliations::{CAMPUS, SYSTEM};
use super::requests::{Attempt, Delivery};
use super::run::Run;
use super::world::Tenant;

fn latest(t: &Tenant, of: EmailAttemptId) -> Option<(EmailAttemptId, Attempt)> {
    t.attempts_of(t.attempts.get(&of)?.key).pop()
}

fn is_listed(delivery: &Delivery) -> bool {
    let mut kinds = delivery.context.iter().flat_map(|context| &context.affiliation_types);
    delivery.purpose != Purpose::Notification && kinds.any(|kind| kind == SYSTEM || kind == CAMPUS)
}

/// A send commits on its own, so it is taken only outside a transaction.
pub async fn send(run: &mut Run, _: &dyn Db) {
    if run.joined {
        return;
    }
    let repeats = run.odds(2) && run.here().attempts.values().any(|a| a.status == Queued && a.number > 1);
    let id = run.id_where(|t| &t.attempts, |attempt| attempt.status == Queued && (!repeats || attempt.number > 1));
    let temporary = Some(Failure::Temporary(Reason::new("busy")));
    let failure = run.one(&[
        None,
        temporary.clone(),
        temporary.clone(),
        Some(Failure::Permanent(Reason::new("no"))),
        Some(Failure::Unknown),
    ]);
    let transport = MemoryTransport::new();
    failure.iter().for_each(|failure| transport.fail_next(failure.clone()));
    let result = Mailer::new(run.pool.clone(), transport.clone()).send(run.tenant, id).await;

    let before = run.here().attempts.get(&id).copied();
    let Some((sending, before)) = run.judge("send", result, &[(before.is_none(), "no attempt")]).zip(before) else {
        return;
    };
    let goes = before.status == Queued && !run.here().suspended;
    assert_eq!(transport.sent().len(), usize::from(goes && failure.is_none()));
    let status = if goes { failure.as_ref().map_or(Sent, |_| Failed) } else { before.status };
    run.here().attempts.insert(id, Attempt { status, ..before });
    match (status, sending) {
        (Sent, Sending::Sent) | (Queued, Sending::Suspended) => {}
        (Failed, Sending::Failed { next, .. }) if goes => {
            assert_eq!(next.is_some(), failure == temporary && before.number < 3);
            let follower = Attempt { number: before.number + 1, requester: None, ..before };
            run.here().attempts.extend(next.map(|next| (next.attempt, follower)));
        }
        (Failed, Sending::Failed { .. }) => {}
        (status, sending) => panic!("the send gave {sending:?}, and the model {status:?}"),
    }
}

pub async fn retry(run: &mut Run, db: &dyn Db) {
    let (id, (requester, recorded, refused)) = (run.id_where(|t| &t.attempts, |a| a.status == Failed), run.requester());
    let result = mail::retry(db, run.tenant, requester, id).await;
    let (t, last) = (run.here().clone(), latest(run.here(), id));
    let failed = last.map(|(_, attempt)| attempt).filter(|attempt| attempt.status == Failed);
    let grounds = [
        refused,
        (last.is_none(), "no attempt"),
        (failed.is_some_and(|attempt| attempt.number == 3), "email_delivery_attempts_number_check"),
        (
            failed.is_some_and(|attempt| t.deliveries[&attempt.key].content.is_none()),
            "email_delivery_attempts_start_check",
        ),
    ];
    let Some((answer, last)) = run.judge("retry", result, &grounds).zip(last) else {
        return;
    };
    let next =
        failed.map(|failed| Attempt { number: failed.number + 1, status: Queued, requester: recorded, ..failed });
    let (id, attempt) = next.map_or(last, |next| (answer.attempt, next));
    assert_eq!((answer.attempt, answer.status, answer.is_new), (id, attempt.status, next.is_some()));
    run.here().attempts.insert(id, attempt);
}

pub async fn abandon(run: &mut Run, db: &dyn Db) {
    let only = Some(run.tenant).filter(|_| run.odds(2));
    let tenants = run.world.tenants.iter_mut().filter(|(id, _)| **id == run.tenant || only.is_none() && !run.confined);
    let queued = tenants.flat_map(|(_, t)| t.attempts.values_mut()).filter(|attempt| attempt.status == Queued);
    let count = queued.fold(0, |count, attempt| {
        attempt.status = Failed;
        count + 1
    });
    run.agree("abandon_queued", mail::abandon_queued(db, only).await, count);
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (tenant, id, viewer, t) = (run.tenant, run.id(|t| &t.attempts), run.person(Some(SYSTEM)), run.here().clone());
    let key = t.attempts.get(&id).map(|attempt| attempt.key).unwrap_or_default();
    let found = mail::attempts(db, tenant, key).await.map(|rows| {
        let shown = |row: &_| {
            let lastro::entity::mail::email_delivery_attempts::Model {
                id,
                attempt_number,
                status,
                requested_by_affiliation_id,
                ..
            } = *row;
            (id, Attempt { key, number: attempt_number, status, requester: requested_by_affiliation_id })
        };
        rows.iter().map(shown).collect()
    });
    run.agree("attempts", found, t.attempts_of(key));

    let newest = t.attempts.iter().rev().filter(|(id, _)| latest(&t, **id).unwrap().0 == **id);
    let failed = newest.clone().filter(|(_, attempt)| attempt.status == Failed).map(|(id, _)| *id);
    let list = async |page| mail::failed_deliveries(db, Some(tenant), page).await;
    run.agree_on_list("failed_deliveries", list, |row| row.attempt, failed).await;

    let admitted = t.may_act(viewer) && t.affiliations[&viewer.affiliation].kind == SYSTEM;
    let barred = (!admitted, "email_delivery_attempts_viewer_rule");
    let listed = t.deliveries.get(&key).filter(|delivery| is_listed(delivery));
    let result = mail::delivery(db, tenant, viewer, id).await;
    if let Some(found) = run.judge("delivery", result, &[barred, (listed.is_none(), "no delivery")]) {
        assert_eq!((found.content, found.attempts.len()), (listed.unwrap().content.clone(), t.attempts_of(key).len()));
    }

    let filter = Filter {
        purpose: run.one(&[None, None, Some(Purpose::AccountCreated), Some(Purpose::Notification)]),
        status: run.one(&[None, Some(Queued), Some(Sent), Some(Failed)]),
    };
    let list = async |page| mail::deliveries(db, tenant, viewer, filter, page).await;
    if run.judge("deliveries", list(Default::default()).await, &[barred]).is_some() {
        let shown = newest.filter(|(_, attempt)| {
            let delivery = &t.deliveries[&attempt.key];
            is_listed(delivery)
                && filter.purpose.is_none_or(|purpose| purpose == delivery.purpose)
                && filter.status.is_none_or(|status| status == attempt.status)
        });
        run.agree_on_list("deliveries", list, |row| row.latest.id, shown.map(|(id, _)| *id)).await;
    }
}
