//! Rows 2 to 7, and what they share.

pub mod list;
pub mod request;
pub mod smtp;
pub mod throughput;
pub mod wake;

use std::sync::Arc;
use std::time::Instant;

use lastro::mail::{
    self, About, Connection, Content, Failure, Mailer, Outgoing, Receipt, Request, Requester, Transport, Unreachable,
    async_trait,
};
use lastro::sea_orm::DatabaseConnection;
use lastro::{TenantId, uuid::Uuid};
use tokio::sync::watch;

use crate::harness::letters::{BATCH, CLIENTS, IN_FLIGHT, letter, tenant_of};
use crate::harness::runs::{seconds, share};
use crate::harness::{Bench, Database, Result};
use crate::world::{self, Part};

#[derive(Clone, Copy)]
enum Tables {
    Guarded,
    /// Without the guards, but with the two triggers that fill and clear the outbox.
    Unguarded,
    /// Without any trigger, for a side that has its own queue.
    Plain,
}

/// A copy of the world of this size, with nothing queued. Each kind of [`Tables`] keeps the unique
/// keys that any such history needs.
async fn database(bench: &Bench, rows: usize, tables: Tables) -> Result<Database> {
    const KEYS: &str = "(messages|attempts)_(delivery|message)_key";
    let database = bench.copy(&world::of(bench, rows, &[Part::Members, Part::Mail]).await?).await?;
    let db = database.service().await?;
    mail::abandon_queued(&db, None).await?;
    db.close().await?;
    match tables {
        Tables::Guarded => {}
        Tables::Unguarded => database.run(&format!("CALL world.unguard('', '{KEYS}|attempts_outbox_check')")).await?,
        Tables::Plain => database.run(&format!("CALL world.unguard('', '{KEYS}')")).await?,
    }
    Ok(database)
}

/// Runs one side on a database of its own, and checks that it recorded `count` deliveries as sent.
async fn delivering<T>(
    bench: &Bench,
    tables: Tables,
    count: usize,
    side: impl AsyncFnOnce(&Database) -> Result<T>,
) -> Result<T> {
    let database = database(bench, 10_000, tables).await?;
    let figures = side(&database).await?;
    let sent = "lastro.email_delivery_attempts WHERE status = 'sent' AND provider IS NOT NULL";
    assert_eq!(database.count(sent).await?, count);
    bench.discard(database).await?;
    Ok(figures)
}

fn request_of(number: usize) -> Request {
    let letter = letter(number);
    let context = letter.context.map(|context| serde_json::from_value(context).expect("it is a context"));
    let about = match (letter.purpose, context) {
        (_, None) => About::Notification(None),
        ("account_created", Some(context)) => About::AccountCreated(context),
        ("new_affiliation", Some(context)) => About::NewAffiliation(context),
        ("account_email_changed", Some(context)) => About::AccountEmailChanged(context),
        (_, Some(context)) => About::AdministrativeChange(context),
    };
    let content = Content::text(letter.subject, letter.text).and_html(letter.html);
    Request { key: Uuid::now_v7(), about, recipient: letter.recipient, content }
}

/// The seconds that it takes to request `count` deliveries in bulk.
async fn request_all(db: &DatabaseConnection, count: usize) -> Result<f64> {
    share(CLIENTS, count.div_ceil(BATCH), async |batch| {
        let requests: Vec<Request> = (batch * BATCH..count.min((batch + 1) * BATCH)).map(request_of).collect();
        mail::request_many(db, TenantId(tenant_of(batch)), Requester::Automatic, &requests).await?;
        Ok(())
    })
    .await
}

/// The seconds from a worker's start until it has recorded `count` deliveries.
async fn drain(db: &DatabaseConnection, transport: impl Transport + 'static, count: usize) -> Result<f64> {
    let (transport, mut progress) = Watched::new(transport);
    let mailer = Mailer::new(db.clone(), transport);
    seconds(async {
        let all_handed_over = async { drop(progress.wait_for(|(handed_over, _)| *handed_over >= count).await) };
        assert_eq!(mailer.work(all_handed_over).await.sent, count as u64);
        Ok(())
    })
    .await
}

/// How many messages have reached a transport, and when the last one did.
type Progress = (usize, Instant);

struct Watched<T> {
    inner: T,
    progress: Arc<watch::Sender<Progress>>,
}

impl<T> Watched<T> {
    fn new(inner: T) -> (Self, watch::Receiver<Progress>) {
        let (progress, receiver) = watch::channel((0, Instant::now()));
        (Self { inner, progress: progress.into() }, receiver)
    }
}

#[async_trait]
impl<T: Transport> Transport for Watched<T> {
    fn provider(&self) -> &str {
        self.inner.provider()
    }

    fn capacity(&self) -> usize {
        self.inner.capacity()
    }

    async fn connect(&self) -> std::result::Result<Box<dyn Connection>, Unreachable> {
        Ok(Box::new(Watched { inner: self.inner.connect().await?, progress: Arc::clone(&self.progress) }))
    }
}

#[async_trait]
impl Connection for Watched<Box<dyn Connection>> {
    async fn send(&mut self, mail: &Outgoing) -> std::result::Result<Receipt, Failure> {
        self.progress.send_modify(|(count, at)| (*count, *at) = (*count + 1, Instant::now()));
        self.inner.send(mail).await
    }
}

/// A transport that does nothing.
struct Nowhere;

#[async_trait]
impl Transport for Nowhere {
    fn provider(&self) -> &str {
        "null"
    }

    fn capacity(&self) -> usize {
        IN_FLIGHT
    }

    async fn connect(&self) -> std::result::Result<Box<dyn Connection>, Unreachable> {
        Ok(Box::new(Self))
    }
}

#[async_trait]
impl Connection for Nowhere {
    async fn send(&mut self, mail: &Outgoing) -> std::result::Result<Receipt, Failure> {
        assert!(mail.text.is_some() && mail.html.is_some(), "the bodies are read");
        Ok(Receipt::default())
    }
}
