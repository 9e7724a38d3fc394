//! The few rows that all clients contend for.

use std::collections::VecDeque;
use std::sync::Mutex;

use lastro::access::{self, AccessProfileId, Permission, PlatformProfileId, Reach, Scope};
use lastro::banking::{self, BankUserId, CredentialId};
use lastro::mail::{ActingAs, EmailAttemptId, Notified, Request};
use lastro::tenancy::{self, BrokerId, MembershipId, NewMember, NewTenant, TeamId, UserId, UserLoginId};
use lastro::{Actor, Db, Error, Result, TenantId};

pub const PERMISSIONS: [Permission; 2] = [permission("orders.read"), permission("orders.write")];

const fn permission(code: &str) -> Permission<'_> {
    let ceilings =
        &[(Scope::Tenant, Reach::Tenant), (Scope::Broker, Reach::Broker), (Scope::Platform, Reach::Platform)];
    Permission { code, description: "", ceilings }
}

/// The last few of a kind. They may have ended since, or never have been committed.
pub struct Recent<T>(Mutex<VecDeque<T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Recent<T> {
    pub fn add(&self, item: T) {
        let mut items = self.0.lock().unwrap();
        items.push_front(item);
        items.truncate(5);
    }

    pub fn any(&self) -> Result<T> {
        fastrand::choice(self.0.lock().unwrap().iter()).cloned().ok_or(Error::NotFound("row yet"))
    }
}

pub struct Stage {
    pub tenants: Vec<Tenant>,
    pub users: Recent<UserId>,
    pub platform_profile: PlatformProfileId,
}

pub struct Tenant {
    pub id: TenantId,
    pub profile: AccessProfileId,
    pub teams: Recent<TeamId>,
    pub brokers: Recent<(BrokerId, AccessProfileId)>,
    pub bank_users: Recent<BankUserId>,
    pub profiles: Recent<AccessProfileId>,
    pub members: Recent<MembershipId>,
    pub logins: Recent<UserLoginId>,
    pub credentials: Recent<CredentialId>,
    pub affiliations: Recent<ActingAs>,
    pub notifications: Recent<(MembershipId, Notified)>,
    pub requests: Recent<Request>,
    pub attempts: Recent<EmailAttemptId>,
}

impl Stage {
    pub async fn set(db: &dyn Db) -> Result<Self> {
        access::sync_permissions(db, &PERMISSIONS).await?;
        let bank = banking::create_bank(db, "001", "First").await?.id;
        let platform_profile = access::create_platform_profile(db, "Support").await?.id;
        let mut stage = Self { tenants: Vec::new(), users: Recent::default(), platform_profile };
        let owner = tenancy::create_account(db, "Founder", None).await?.id;
        stage.users.add(owner);
        for slug in ["one", "two", "three"] {
            let founded =
                tenancy::create_tenant(db, NewTenant { slug, name: slug, profile_name: "Staff", owner }).await?;
            let id = founded.tenant;
            let tenant = Tenant {
                id,
                profile: founded.profile,
                teams: Recent::default(),
                brokers: Recent::default(),
                bank_users: Recent::default(),
                profiles: Recent::default(),
                members: Recent::default(),
                logins: Recent::default(),
                credentials: Recent::default(),
                affiliations: Recent::default(),
                notifications: Recent::default(),
                requests: Recent::default(),
                attempts: Recent::default(),
            };
            tenant.members.add(founded.owner);
            for name in ["North", "South"] {
                tenant.teams.add(tenancy::create_team(db, id, name).await?.id);
                let broker = tenancy::create_broker(db, id, name).await?.id;
                tenant.brokers.add((broker, access::create_profile(db, id, Some(broker), name).await?.id));
                tenant.bank_users.add(banking::create_bank_user(db, id, bank, name).await?.id);
            }
            stage.tenants.push(tenant);
        }
        Ok(stage)
    }
}

pub async fn add_owner(db: &dyn Db, tenant: &Tenant) -> Result<()> {
    let user = tenancy::create_account(db, "Owner", None).await?.id;
    let new = NewMember { user, profile: tenant.profile, is_owner: true };
    tenancy::add_member(db, tenant.id, Actor::System, new).await.map(drop)
}
