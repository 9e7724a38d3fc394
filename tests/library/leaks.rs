use std::io::Write;
use std::sync::{Arc, Mutex};

use lastro::Error;
use lastro::access::{self, Permission};
use lastro::audit::{self, NewEvent, NewTask};
use lastro::banking::{self, Secret};
use lastro::sea_orm::ConnectionTrait;
use lastro::tenancy::{self, AccountChange, Editor, LoginKind, NewTenant};
use serde_json::json;
use tracing_subscriber::fmt::format::FmtSpan;
use uuid::Uuid;

use crate::world::World;

const MARKER: &str = "zq7marker";

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn no_value_of_a_refused_write_shows_in_an_error_a_row_or_a_log_line() {
    let w = World::new().await;
    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::NEW)
        .with_writer(move || writer.clone());
    // Which spans are of interest is cached for the process, so this must not be the only listener.
    let _others = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let _listening = tracing::subscriber::set_default(subscriber.finish());

    let db = &lastro::connect(w.database.service_url()).await.unwrap();
    let (tenant, member, login) = (w.tenant, w.acme.owner, w.bank_login().await);
    let (address, bad) = (format!("{MARKER}@example.test"), format!("{MARKER} {}", "x".repeat(300)));
    let secret = Secret { sealed: MARKER.as_bytes(), key_id: MARKER };
    let event = NewEvent { payload: json!(MARKER), ..NewEvent::new(Uuid::new_v4(), MARKER) };
    let user = tenancy::create_account(db, MARKER, Some(&address)).await.unwrap();
    let bank = banking::create_bank(db, MARKER, MARKER).await.unwrap();
    let mut shown = vec![
        format!("{user:?} {bank:?}"),
        format!("{:?}", tenancy::create_team(db, tenant, MARKER).await.unwrap()),
        format!("{:?}", tenancy::add_login(db, tenant, member, LoginKind::Email, &address).await.unwrap()),
        format!("{:?}", banking::create_credential(db, tenant, login, MARKER, secret).await.unwrap()),
        format!("{:?}", audit::record_event(db, tenant, event.clone()).await.unwrap()),
    ];

    let change = AccountChange { name: Some(&bad), email: Some(Some(&bad)) };
    let raw = async |sql: String| Error::from(db.execute_unprepared(&sql).await.unwrap_err());
    let errors = [
        tenancy::create_account(db, MARKER, Some(&address)).await.unwrap_err(),
        tenancy::change_account(db, Editor::Platform, user.id, change).await.unwrap_err(),
        tenancy::create_tenant(db, NewTenant { slug: &bad, name: MARKER, profile_name: MARKER, owner: user.id })
            .await
            .unwrap_err(),
        tenancy::create_team(db, tenant, MARKER).await.unwrap_err(),
        tenancy::create_team(db, w.other.tenant, &format!("{MARKER}\0")).await.unwrap_err(),
        tenancy::create_broker(db, tenant, &bad).await.unwrap_err(),
        tenancy::add_login(db, tenant, member, LoginKind::Email, &address).await.unwrap_err(),
        tenancy::add_login(db, tenant, member, LoginKind::Cpf, MARKER).await.unwrap_err(),
        access::create_profile(db, tenant, None, &bad).await.unwrap_err(),
        access::create_platform_profile(db, &bad).await.unwrap_err(),
        access::sync_permissions(db, &[Permission { code: &bad, description: MARKER, ceilings: &[] }])
            .await
            .unwrap_err(),
        banking::create_bank(db, MARKER, MARKER).await.unwrap_err(),
        banking::create_bank_user(db, tenant, bank.id, &bad).await.unwrap_err(),
        banking::create_credential(db, tenant, login, MARKER, secret).await.unwrap_err(),
        audit::record_event(db, tenant, NewEvent { payload: json!([MARKER]), ..event.clone() }).await.unwrap_err(),
        audit::record_event(db, tenant, NewEvent { key: Uuid::new_v4(), name: &bad, ..event }).await.unwrap_err(),
        raw(format!("UPDATE lastro.events SET name = '{MARKER}.again'")).await,
        raw(format!("INSERT INTO lastro.teams (name) VALUES ('{MARKER}')")).await,
        raw(format!("SELECT '{MARKER}'::bigint")).await,
        raw(format!("SELECT 1 '{MARKER}'")).await,
        raw(format!("DO $$ BEGIN RAISE '{MARKER}'; END $$")).await,
        lastro::connect(&format!("postgres://ana:{MARKER}@localhost:port/db")).await.unwrap_err(),
        lastro::connect(&format!("postgress://ana:{MARKER}@localhost/db")).await.unwrap_err(),
    ];
    for error in &errors {
        let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        shown.extend(chain.map(|error| format!("{error} {error:#?}")));
    }
    let task = NewTask { input: json!(MARKER), ..NewTask::new(Uuid::new_v4(), &bad) };
    let not_started = audit::run_task(db, tenant, task, |_| async { Ok::<_, Error>(()) }).await.unwrap_err();
    shown.push(format!("{not_started} {not_started:?}"));

    let logged = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert!(logged.contains("create_credential") && logged.contains("sea_orm"), "spans are being captured");
    for text in shown.iter().map(String::as_str).chain(logged.lines()) {
        assert!(!text.contains(MARKER), "{text}");
    }
}
