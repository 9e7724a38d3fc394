//! Starts a database of its own and tells Lastro's story on it: `cargo run --example tour`.

use std::error::Error;
use std::fmt::Debug;

use lastro::access::{self, Permission, Reach, Record, Scope};
use lastro::audit::{self, NewTask};
use lastro::mail::{self, About, Content, Mailer, Request, Requester};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection, EntityTrait, PaginatorTrait};
use lastro::tenancy::{self, Founded, LoginKind, NewMember, NewTenant};
use lastro::testing::{MemoryTransport, TestDatabase};
use lastro::uuid::Uuid;
use lastro::{Actor, At, TenantId, TenantTransaction, banking, entity};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const REFUND: Permission =
    Permission { code: "orders.refund", description: "Refund an order", ceilings: &[(Scope::Tenant, Reach::Team)] };

#[tokio::main]
async fn main() -> Outcome {
    let database = TestDatabase::new().await;
    let db = database.service();
    lastro::check_migrated(db).await?;

    let acme = two_tenants(db).await?;
    leaving_and_returning(db, acme).await?;
    the_ceiling(db, acme).await?;
    a_hand_over(db, acme.tenant).await?;
    an_audited_task(db, acme.tenant).await?;
    a_mail(db, acme).await
}

fn refused(what: &str, outcome: Result<impl Debug, impl Into<lastro::Error>>) -> Outcome {
    match outcome {
        Ok(written) => return Err(format!("{what} should have been refused: {written:?}").into()),
        Err(error) => println!("  {what}\n    {}", error.into()),
    }
    Ok(())
}

async fn found(db: &DatabaseConnection, name: &str) -> lastro::Result<Founded> {
    let owner = tenancy::create_account(db, &format!("{name}'s owner"), None).await?.id;
    tenancy::create_tenant(db, NewTenant { slug: name, name, profile_name: "Staff", owner }).await
}

async fn two_tenants(db: &DatabaseConnection) -> Outcome<Founded> {
    println!("Two tenants");
    let (acme, globex) = (found(db, "Acme").await?, found(db, "Globex").await?);
    tenancy::create_team(db, acme.tenant, "Sales").await?;
    let theirs = tenancy::create_team(db, globex.tenant, "Sales").await?.id;

    let teams = entity::tenancy::teams::Entity::find;
    let tx = TenantTransaction::begin(db, acme.tenant).await?;
    let (all, own) = (teams().count(db).await?, teams().count(&tx).await?);
    tx.commit().await?;
    println!("  There are {all} teams. With no filter, Acme's transaction sees {own}.");

    let link = format!(
        "INSERT INTO lastro.membership_teams (tenant_id, membership_id, team_id) VALUES ({}, {}, {theirs})",
        acme.tenant, acme.owner
    );
    refused("Plain SQL puts Acme's owner in Globex's team:", db.execute_unprepared(&link).await)?;
    Ok(acme)
}

async fn leaving_and_returning(db: &DatabaseConnection, Founded { tenant, profile, owner }: Founded) -> Outcome {
    println!("\nA member leaves and returns");
    let user = tenancy::create_account(db, "Ana", None).await?.id;
    let (new, actor) = (NewMember { user, profile, is_owner: false }, Actor::Member(owner));
    let first = tenancy::add_member(db, tenant, actor, new).await?.id;
    tenancy::add_login(db, tenant, first, LoginKind::Email, "ana@example.test").await?;

    let works = async || tenancy::find_login(db, tenant, LoginKind::Email, " ANA@example.test").await;
    let before = works().await?.is_some();
    tenancy::remove_member(db, tenant, actor, first).await?;
    println!("  Her login finds her: {before}. Once she is removed: {}.", works().await?.is_some());
    let second = tenancy::add_member(db, tenant, actor, new).await?.id;
    println!("  She was membership {first}, and returns as membership {second}.");
    refused("The only owner leaves:", tenancy::remove_member(db, tenant, actor, owner).await)
}

async fn the_ceiling(db: &DatabaseConnection, Founded { tenant, profile, owner }: Founded) -> Outcome {
    println!("\nA permission has a ceiling");
    access::sync_permissions(db, &[REFUND]).await?;
    let grant = async |reach| access::grant(db, tenant, Actor::Member(owner), profile, REFUND.code, reach).await;
    refused("Refunds, for every order of the tenant:", grant(Reach::Tenant).await)?;

    grant(Reach::Own).await?;
    let may =
        async |whose| access::can(db, tenant, owner, REFUND.code, Record { owner: whose, ..Record::default() }).await;
    let (own, other) = (may(Some(owner)).await?, may(None).await?);
    println!("  At reach `own`, a member may refund their order: {own}. Any other: {other}.");
    Ok(())
}

async fn a_hand_over(db: &DatabaseConnection, tenant: TenantId) -> Outcome {
    println!("\nA bank login changes hands");
    let bank = banking::create_bank(db, "001", "First Bank").await?.id;
    let login = banking::create_bank_user(db, tenant, bank, "acme.01").await?.id;
    let north = tenancy::create_broker(db, tenant, "North").await?.id;
    let south = tenancy::create_broker(db, tenant, "South").await?.id;
    let first = banking::assign(db, tenant, login, north).await?;
    refused("A second broker takes it too:", banking::assign(db, tenant, login, south).await)?;

    let second = banking::hand_over(db, tenant, login, south).await?;
    for instant in [first.starts_at, second.starts_at] {
        let held = banking::holder(db, tenant, login, At::Instant(instant)).await?.ok_or("nobody holds it")?;
        let broker = tenancy::broker(db, tenant, held.broker_id).await?;
        println!("  At {} it is {}'s.", instant.time(), broker.name);
    }
    Ok(())
}

async fn an_audited_task(db: &DatabaseConnection, tenant: TenantId) -> Outcome {
    println!("\nA task leaves a trail");
    let task = NewTask::new(Uuid::now_v7(), "statement.fetch");
    for answer in [Err("bank.unreachable"), Ok(42)] {
        audit::run_task(db, tenant, task.clone(), |_| async { answer }).await.ok();
    }
    for run in audit::executions(db, tenant, Default::default(), Default::default()).await?.items {
        let left = run.failure_reason.or(run.result.map(|result| result.to_string()));
        println!("  Attempt {}: {:?}, {}.", run.attempt_number, run.status, left.unwrap_or_default());
    }
    refused("Plain SQL erases it:", db.execute_unprepared("DELETE FROM lastro.task_executions").await)
}

async fn a_mail(db: &DatabaseConnection, Founded { tenant, .. }: Founded) -> Outcome {
    println!("\nA mail is sent once");
    let request = Request {
        key: Uuid::now_v7(),
        about: About::Notification(None),
        recipient: "ana@example.test".into(),
        content: Content::text("Welcome back", "Your membership is ready."),
    };
    let transport = MemoryTransport::default();
    let mailer = Mailer::new(db.clone(), transport.clone());
    for turn in ["Requested and sent", "Both again"] {
        let requested = mail::request(db, tenant, Requester::Automatic, &request).await?;
        let sending = mailer.send(tenant, requested.attempt).await?;
        println!("  {turn}: {sending:?}. The transport has taken {}.", transport.sent().len());
    }
    Ok(())
}
