//! A database with two tenants, and the few steps that most tests start with.

use std::fmt::Debug;
use std::time::Duration;

use lastro::entity::mail::email_delivery_attempts;
use lastro::mail::{
    self, About, ActingAs, CampusId, Content, EmailAttemptId, Mailer, NewAffiliation, Reason, Request, Requester,
    ScopeContext, Tally, Transport,
};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, EntityTrait, Statement};
use lastro::tenancy::{self, Founded, MembershipId, NewMember, NewTenant};
use lastro::testing::{MemoryTransport, TestDatabase};
use lastro::{Actor, Rule, TenantId};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use uuid::Uuid;

pub const HOUR: Duration = Duration::from_secs(3600);

pub struct World {
    pub database: TestDatabase,
    pub db: DatabaseConnection,
    pub acme: Founded,
    /// Acme's id.
    pub tenant: TenantId,
    pub other: Founded,
    /// Acme's owner, as its system administrator.
    pub admin: ActingAs,
}

impl World {
    pub async fn new() -> Self {
        let database = TestDatabase::new().await;
        let db = database.service().clone();
        let (acme, other) = (found(&db, "acme").await, found(&db, "other").await);
        let admin = affiliate(&db, acme.tenant, acme.owner, mail::SYSTEM_ADMINISTRATOR, None).await;
        Self { database, db, acme, tenant: acme.tenant, other, admin }
    }

    /// A new member of Acme.
    pub async fn member(&self, email: Option<&str>) -> MembershipId {
        let user = tenancy::create_account(&self.db, "Someone", email).await.unwrap().id;
        let new = NewMember { user, profile: self.acme.profile, is_owner: false };
        tenancy::add_member(&self.db, self.tenant, Actor::System, new).await.unwrap().id
    }

    /// A new member of Acme, with an affiliation of this type.
    pub async fn person(&self, r#type: &str, campus: Option<CampusId>) -> ActingAs {
        affiliate(&self.db, self.tenant, self.member(None).await, r#type, campus).await
    }

    pub async fn campus(&self) -> CampusId {
        mail::create_campus(&self.db, self.tenant, "Centro").await.unwrap().id
    }

    pub async fn deactivate(&self, person: ActingAs) {
        mail::deactivate_affiliation(&self.db, self.tenant, Actor::System, person.affiliation).await.unwrap();
    }

    pub async fn context(&self, person: ActingAs) -> ScopeContext {
        mail::context_of_affiliation(&self.db, self.tenant, person.affiliation).await.unwrap()
    }

    /// Makes an automatic request in Acme.
    pub async fn request(&self, request: &Request) -> lastro::Result<mail::Requested> {
        mail::request(&self.db, self.tenant, Requester::Automatic, request).await
    }

    pub async fn queue(&self, recipient: &str) -> EmailAttemptId {
        self.request(&to(recipient)).await.unwrap().attempt
    }

    pub async fn retry(&self, attempt: EmailAttemptId) -> lastro::Result<mail::Requested> {
        mail::retry(&self.db, self.tenant, Requester::Automatic, attempt).await
    }

    pub fn mailer(&self, transport: impl Transport + 'static) -> Mailer {
        Mailer::new(self.db.clone(), transport)
    }

    pub async fn send(&self, attempt: EmailAttemptId) {
        let sending = self.mailer(MemoryTransport::new()).send(self.tenant, attempt).await;
        assert_eq!(sending.unwrap(), mail::Sending::Sent);
    }

    /// Has a transport refuse the attempt for good.
    pub async fn fail(&self, attempt: EmailAttemptId) {
        let transport = MemoryTransport::new();
        transport.fail_next(mail::Failure::Permanent(Reason::new("refused")));
        let sending = self.mailer(transport).send(self.tenant, attempt).await;
        assert_eq!(sending.unwrap(), failed("refused"));
    }

    pub async fn attempt(&self, id: EmailAttemptId) -> email_delivery_attempts::Model {
        email_delivery_attempts::Entity::find_by_id(id).one(&self.db).await.unwrap().unwrap()
    }

    /// The rows of `lastro.{from}`.
    pub async fn count(&self, from: &str) -> i64 {
        count(&self.db, &format!("lastro.{from}")).await
    }

    /// Makes the time of every claim run out.
    pub async fn expire_claims(&self) {
        let expire = "UPDATE lastro.email_outbox SET due_at = now() WHERE claim IS NOT NULL";
        assert!(self.db.execute_unprepared(expire).await.unwrap().rows_affected() > 0);
    }

    pub async fn drained(&self) {
        until(&self.db, "lastro.email_outbox", 0).await;
    }
}

pub async fn found(db: &DatabaseConnection, slug: &str) -> Founded {
    let owner = tenancy::create_account(db, slug, None).await.unwrap().id;
    let new = NewTenant { slug, name: slug, profile_name: "Staff", owner };
    tenancy::create_tenant(db, new).await.unwrap()
}

pub async fn affiliate(
    db: &DatabaseConnection,
    tenant: TenantId,
    member: MembershipId,
    r#type: &str,
    campus: Option<CampusId>,
) -> ActingAs {
    let new = NewAffiliation { member, r#type, campus, email: &format!("{type}@acme.test") };
    let affiliation = mail::create_affiliation(db, tenant, Actor::System, new).await.unwrap().id;
    ActingAs { member, affiliation }
}

/// Everyday mail, with a new key.
pub fn to(recipient: &str) -> Request {
    Request {
        key: Uuid::new_v4(),
        about: About::Notification(None),
        recipient: recipient.into(),
        content: Content::text("Welcome", "Hello,\nthere"),
    }
}

pub fn about(about: About) -> Request {
    Request { about, ..to("ana@example.test") }
}

/// Queues mail to `count` different addresses.
pub async fn backlog(db: &DatabaseConnection, tenant: TenantId, count: usize) {
    let requests: Vec<_> = (0..count).map(|n| to(&format!("{n}@tenant{tenant}.test"))).collect();
    mail::request_many(db, tenant, Requester::Automatic, &requests).await.unwrap();
}

/// A failure that no attempt follows.
pub fn failed(reason: &str) -> mail::Sending {
    mail::Sending::Failed { reason: reason.into(), next: None }
}

pub async fn count(db: &impl ConnectionTrait, from: &str) -> i64 {
    let query = Statement::from_string(DbBackend::Postgres, format!("SELECT count(*) FROM {from}"));
    db.query_one_raw(query).await.unwrap().unwrap().try_get_by_index(0).unwrap()
}

/// Asks the server until `from` has so many rows.
pub async fn until(db: &DatabaseConnection, from: &str, rows: i64) {
    let reached = async { while count(db, from).await != rows {} };
    tokio::time::timeout(Duration::from_secs(120), reached).await.expect(from);
}

#[track_caller]
pub fn refused<T: Debug>(outcome: lastro::Result<T>, rule: Rule) {
    assert_eq!(outcome.as_ref().err().and_then(lastro::Error::rule), Some(rule), "{outcome:?}");
}

#[track_caller]
pub fn fails_with<T: Debug>(outcome: lastro::Result<T>, text: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(text), "{error}");
}

/// A worker on a task of its own.
pub struct Working {
    stop: oneshot::Sender<()>,
    task: JoinHandle<Tally>,
}

impl Working {
    pub fn start(mailer: Mailer) -> Self {
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(async move { mailer.work(async { stopped.await.unwrap_or(()) }).await });
        Self { stop, task }
    }

    /// Tells it to stop at once, and gives what to await for its end.
    pub fn stop(self) -> impl Future<Output = Tally> {
        drop(self.stop);
        async { self.task.await.unwrap() }
    }
}
