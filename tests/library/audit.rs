use chrono::{DateTime, Duration};
use lastro::audit::{self, EventFilter, NewEvent};
use lastro::{Error, Page, TenantTransaction, limits};
use serde_json::json;
use uuid::Uuid;

use crate::world::{World, count, not_found};

#[tokio::test]
async fn an_event_is_recorded_once_per_key_and_tenant() {
    let w = World::new().await;
    let new = NewEvent { payload: json!({ "cents": 1e3 }), ..NewEvent::new(Uuid::new_v4(), "order.paid") };
    let racers = (0..16).map(|_| audit::record_event(w.db(), w.tenant, new.clone()));
    let recorded = futures_util::future::try_join_all(racers).await.unwrap();
    assert!(recorded.iter().all(|event| *event == recorded[0]));
    assert_ne!(audit::record_event(w.db(), w.other.tenant, new.clone()).await.unwrap().id, recorded[0].id);

    for (changed, named) in
        [(NewEvent { name: "order.void", ..new.clone() }, "name"), (NewEvent::new(new.key, new.name), "payload")]
    {
        let repeated = audit::record_event(w.db(), w.tenant, changed).await;
        assert!(matches!(repeated, Err(Error::Mismatch { field }) if field == named));
    }
    assert_eq!(audit::event(w.db(), w.tenant, recorded[0].id).await.unwrap(), recorded[0]);
    not_found(audit::event(w.db(), w.other.tenant, recorded[0].id).await, "event");
}

#[tokio::test]
async fn an_event_rolls_back_with_its_transaction() {
    let w = World::new().await;
    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    audit::record_event(&tx, w.tenant, NewEvent::new(Uuid::new_v4(), "order.paid")).await.unwrap();
    tx.rollback().await.unwrap();
    assert_eq!(count(w.db(), "lastro.events").await, 0);
}

#[tokio::test]
async fn a_payload_at_its_limits_is_kept_and_one_past_them_is_refused() {
    let w = World::new().await;
    let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!([inner]));
    let long = |bytes: usize| json!("x".repeat(bytes - 2));
    let record = async |payload| {
        audit::record_event(w.db(), w.tenant, NewEvent { payload, ..NewEvent::new(Uuid::new_v4(), "big") }).await
    };
    for payload in [nested(limits::JSON_DEPTH), long(limits::JSON_BYTES)] {
        assert_eq!(record(payload.clone()).await.unwrap().payload, payload);
    }
    for payload in [nested(limits::JSON_DEPTH + 1), long(limits::JSON_BYTES + 1), json!({ "a\0": 1 })] {
        assert!(matches!(record(payload).await, Err(Error::Invalid { field: "payload", .. })));
    }
}

#[tokio::test]
async fn the_trail_is_read_in_order_of_time_by_name_correlation_and_period() {
    let w = World::new().await;
    let (start, request) = (DateTime::from_timestamp(1_700_000_000, 0).unwrap(), Uuid::new_v4());
    let hour = |n| start + Duration::hours(n);
    for (n, at) in [3, 1, 1, 1, 2].into_iter().enumerate() {
        let new = NewEvent {
            payload: json!(n),
            occurred_at: Some(hour(at)),
            correlation: (n < 2).then_some(request),
            ..NewEvent::new(Uuid::new_v4(), ["even", "odd"][n % 2])
        };
        audit::record_event(w.db(), w.tenant, new).await.unwrap();
    }
    let read = async |filter: EventFilter<'_>| {
        let (mut next, mut seen) = (Some(Page::first(2)), Vec::new());
        while let Some(page) = next {
            let found = audit::events(w.db(), w.tenant, filter, page).await.unwrap();
            seen.extend(found.items.into_iter().map(|event| event.payload));
            next = found.next;
        }
        seen
    };
    let all = EventFilter::default();
    assert_eq!(read(all).await, [1, 2, 3, 4, 0]);
    assert_eq!(read(EventFilter { name: Some("even"), ..all }).await, [2, 4, 0]);
    assert_eq!(read(EventFilter { correlation: Some(request), ..all }).await, [1, 0]);
    assert_eq!(read(EventFilter { since: Some(hour(2)), until: Some(hour(3)), ..all }).await, [4]);
}
