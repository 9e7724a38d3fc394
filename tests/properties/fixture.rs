//! A tenant in which every operation has something to succeed on.

use lastro::access::{self, AccessProfileId, Permission, PlatformProfileId, Reach, Scope};
use lastro::audit::{self, EventId, NewEvent, NewTask, TaskExecutionId};
use lastro::banking::{self, BankId, BankUserId, CredentialId, CredentialVersionId, Secret};
use lastro::mail::{
    self, About, ActingAs, AffiliationId, CampusId, Content, EmailAttemptId, NewAffiliation, NewNotification,
    NotificationId, Request, Requester,
};
use lastro::tenancy::{self, BrokerId, LoginKind, MembershipId, NewMember, NewTenant, TeamId, UserId, UserLoginId};
use lastro::testing::TestDatabase;
use lastro::{Actor, Result, TenantId};
use sea_orm::DatabaseConnection;
use uuid::Uuid;

pub const HELD: &str = "orders.read";
pub const UNUSED: &str = "orders.write";
pub const ADDRESS: &str = "bia@example.test";

/// Of two rows of a kind, the `spare` one has nothing that points at it.
pub struct Fixture {
    pub tenant: TenantId,
    /// The owner, who is a system administrator too.
    pub admin: ActingAs,
    pub user: UserId,
    pub spare_user: UserId,
    pub member: MembershipId,
    pub profile: AccessProfileId,
    pub spare_profile: AccessProfileId,
    pub broker_profile: AccessProfileId,
    pub platform_profile: PlatformProfileId,
    pub team: TeamId,
    pub broker: BrokerId,
    pub login: UserLoginId,
    pub bank: BankId,
    pub bank_user: BankUserId,
    pub spare_bank_user: BankUserId,
    pub credential: CredentialId,
    pub version: CredentialVersionId,
    pub event: EventId,
    pub execution: TaskExecutionId,
    pub spare_campus: CampusId,
    pub affiliation: AffiliationId,
    pub notification: NotificationId,
    /// It has failed.
    pub attempt: EmailAttemptId,
}

impl Fixture {
    pub async fn in_new_database() -> (TestDatabase, Self) {
        let db = TestDatabase::new().await;
        let fixture = Self::new(db.service()).await.unwrap();
        (db, fixture)
    }

    pub async fn new(db: &DatabaseConnection) -> Result<Self> {
        let ceilings = &[(Scope::Tenant, Reach::Tenant), (Scope::Platform, Reach::Platform)];
        access::sync_permissions(db, &[HELD, UNUSED].map(|code| Permission { code, description: "", ceilings }))
            .await?;
        let owner = tenancy::create_account(db, "Ana", None).await?.id;
        let founded =
            tenancy::create_tenant(db, NewTenant { slug: "acme", name: "Acme", profile_name: "Staff", owner }).await?;
        let (tenant, profile) = (founded.tenant, founded.profile);
        access::grant(db, tenant, Actor::System, profile, HELD, Reach::Team).await?;

        let user = tenancy::create_account(db, "Bia", Some(ADDRESS)).await?.id;
        let member =
            tenancy::add_member(db, tenant, Actor::System, NewMember { user, profile, is_owner: false }).await?.id;
        let team = tenancy::create_team(db, tenant, "Sales").await?.id;
        tenancy::join_team(db, tenant, member, team).await?;
        let broker = tenancy::create_broker(db, tenant, "North").await?.id;
        let broker_profile = access::create_profile(db, tenant, Some(broker), "Agent").await?.id;
        tenancy::link_broker(db, tenant, Actor::System, member, broker, broker_profile).await?;
        let platform_profile = access::create_platform_profile(db, "Support").await?.id;
        access::allow_on_platform(db, platform_profile, HELD).await?;
        access::grant_platform_profile(db, user, platform_profile).await?;

        let bank = banking::create_bank(db, "001", "First").await?.id;
        let bank_user = banking::create_bank_user(db, tenant, bank, "one").await?.id;
        banking::assign(db, tenant, bank_user, broker).await?;
        let secret = Secret { sealed: b"sealed", key_id: "key" };
        let version = banking::create_credential(db, tenant, bank_user, "password", secret).await?;
        let execution = audit::run_task(db, tenant, NewTask::new(Uuid::nil(), "fetch"), async |id| Ok::<_, &str>(id));

        let affiliate = async |member, r#type| {
            let new = NewAffiliation { member, r#type, campus: None, email: ADDRESS };
            mail::create_affiliation(db, tenant, Actor::System, new).await.map(|row| row.id)
        };
        let admin = ActingAs {
            member: founded.owner,
            affiliation: affiliate(founded.owner, mail::SYSTEM_ADMINISTRATOR).await?,
        };
        let new = NewNotification { member, affiliation: None, r#type: "news", data: &serde_json::json!({}) };
        let notification = mail::notify(db, tenant, new).await?.id;
        let about = About::NewAffiliation(mail::context_of_affiliation(db, tenant, admin.affiliation).await?);
        let request =
            Request { key: Uuid::nil(), about, recipient: ADDRESS.into(), content: Content::text("Subject", "Text") };
        let attempt = mail::request(db, tenant, Requester::Automatic, &request).await?.attempt;
        mail::abandon_queued(db, None).await?;

        Ok(Self {
            tenant,
            admin,
            user,
            spare_user: tenancy::create_account(db, "Caio", None).await?.id,
            member,
            profile,
            spare_profile: access::create_profile(db, tenant, None, "Spare").await?.id,
            broker_profile,
            platform_profile,
            team,
            broker,
            login: tenancy::add_login(db, tenant, member, LoginKind::Email, ADDRESS).await?.id,
            bank,
            bank_user,
            spare_bank_user: banking::create_bank_user(db, tenant, bank, "two").await?.id,
            credential: version.credential_id,
            version: version.id,
            event: audit::record_event(db, tenant, NewEvent::new(Uuid::nil(), "opened")).await?.id,
            execution: execution.await.unwrap(),
            spare_campus: mail::create_campus(db, tenant, "Main").await?.id,
            affiliation: affiliate(member, "teacher").await?,
            notification,
            attempt,
        })
    }
}
