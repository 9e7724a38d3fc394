//! A database with two tenants, and the few steps that most tests start with.

use std::fmt::Debug;

use lastro::access::{self, AccessProfileId, Permission, Reach, Scope};
use lastro::banking::{self, BankUserId};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, Statement, TryGetable};
use lastro::tenancy::{self, BrokerId, Founded, MembershipId, NewMember, NewTenant, UserId};
use lastro::testing::TestDatabase;
use lastro::{Actor, Error, Rule, TenantId};

pub const READ: &str = "orders.read";
pub const REFUND: &str = "orders.refund";
pub const SUPPORT: &str = "tenants.support";

pub const CATALOGUE: [Permission; 3] = [
    Permission {
        code: READ,
        description: "See orders",
        ceilings: &[(Scope::Tenant, Reach::Tenant), (Scope::Broker, Reach::Broker)],
    },
    Permission { code: REFUND, description: "Refund orders", ceilings: &[(Scope::Tenant, Reach::Team)] },
    Permission { code: SUPPORT, description: "Help tenants", ceilings: &[(Scope::Platform, Reach::Platform)] },
];

pub struct World {
    pub database: TestDatabase,
    pub acme: Founded,
    pub other: Founded,
    /// Acme's id.
    pub tenant: TenantId,
}

impl World {
    pub async fn new() -> Self {
        let database = TestDatabase::new().await;
        access::sync_permissions(database.service(), &CATALOGUE).await.unwrap();
        let acme = found(database.service(), "acme").await;
        let other = found(database.service(), "other").await;
        Self { database, acme, other, tenant: acme.tenant }
    }

    pub fn db(&self) -> &DatabaseConnection {
        self.database.service()
    }

    pub async fn account(&self) -> UserId {
        tenancy::create_account(self.db(), "Someone", None).await.unwrap().id
    }

    /// A new member of Acme, with its first profile.
    pub async fn member(&self) -> MembershipId {
        self.member_with(self.acme.profile).await
    }

    pub async fn member_with(&self, profile: AccessProfileId) -> MembershipId {
        let new = NewMember { user: self.account().await, profile, is_owner: false };
        tenancy::add_member(self.db(), self.tenant, Actor::System, new).await.unwrap().id
    }

    pub async fn user_of(&self, member: MembershipId) -> UserId {
        tenancy::member(self.db(), self.tenant, member).await.unwrap().user_id
    }

    pub async fn broker(&self) -> BrokerId {
        tenancy::create_broker(self.db(), self.tenant, "Broker").await.unwrap().id
    }

    /// A new profile of Acme that may read orders at `reach`.
    pub async fn reader(&self, broker: Option<BrokerId>, reach: Reach) -> AccessProfileId {
        let name = uuid::Uuid::new_v4().to_string();
        let profile = access::create_profile(self.db(), self.tenant, broker, &name).await.unwrap().id;
        access::grant(self.db(), self.tenant, Actor::System, profile, READ, reach).await.unwrap();
        profile
    }

    /// Links a member to a broker, whose orders they may then read at `reach`.
    pub async fn link(&self, member: MembershipId, broker: BrokerId, reach: Reach) {
        let profile = self.reader(Some(broker), reach).await;
        tenancy::link_broker(self.db(), self.tenant, Actor::System, member, broker, profile).await.unwrap();
    }

    pub async fn bank_login(&self) -> BankUserId {
        let bank = banking::create_bank(self.db(), &uuid::Uuid::new_v4().to_string(), "Bank").await.unwrap();
        banking::create_bank_user(self.db(), self.tenant, bank.id, "login").await.unwrap().id
    }
}

async fn found(db: &DatabaseConnection, slug: &str) -> Founded {
    let owner = tenancy::create_account(db, "Owner", None).await.unwrap().id;
    tenancy::create_tenant(db, NewTenant { slug, name: slug, profile_name: "Staff", owner }).await.unwrap()
}

pub async fn column<T: TryGetable>(db: &impl ConnectionTrait, sql: &str) -> Vec<T> {
    let rows = db.query_all_raw(Statement::from_string(DbBackend::Postgres, sql)).await.unwrap();
    rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
}

pub async fn count(db: &impl ConnectionTrait, from: &str) -> i64 {
    column(db, &format!("SELECT count(*) FROM {from}")).await[0]
}

/// Returns once `sql`, which the server keeps answering, has a row.
pub async fn until(db: &DatabaseConnection, sql: &str) {
    let found = async { while count(db, &format!("({sql}) AS awaited")).await == 0 {} };
    tokio::time::timeout(std::time::Duration::from_secs(60), found).await.expect(sql);
}

/// Returns once a statement of this database waits for a lock.
pub async fn until_blocked(database: &TestDatabase) {
    let waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    until(database.superuser(), waiting).await;
}

#[track_caller]
pub fn refused<T: Debug>(outcome: lastro::Result<T>, rule: Rule) {
    let error = outcome.unwrap_err();
    assert_eq!(error.rule(), Some(rule), "{error}");
}

#[track_caller]
pub fn not_found<T: Debug>(outcome: lastro::Result<T>, thing: &str) {
    let error = outcome.unwrap_err();
    assert!(matches!(error, Error::NotFound(found) if found == thing), "{error}");
}

#[track_caller]
pub fn violation<T: Debug>(outcome: lastro::Result<T>) -> lastro::Violation {
    let error = outcome.unwrap_err();
    error.violation().unwrap_or_else(|| panic!("no violation: {error}")).clone()
}
