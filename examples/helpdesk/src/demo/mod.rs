//! Made-up tenants, people, tickets and mail, for the demonstration and the tests.

mod history;

use entity::tickets::Priority;
use lastro::access::{self, AccessProfileId, Reach};
use lastro::mail::{self, ActingAs, CAMPUS_ADMINISTRATOR, CampusId, NewAffiliation, SYSTEM_ADMINISTRATOR};
use lastro::sea_orm::DatabaseConnection;
use lastro::tenancy::{self, MembershipId, NewMember, NewTenant, TeamId, UserId};
use lastro::{Actor, TenantId, TenantTransaction};

use crate::error::Result;
use crate::permissions::{CATALOGUE, READ, WRITE};
use crate::tickets::{Desk, NewTicket};

/// Two tenants with the same roles in each.
pub struct Demo {
    pub aurora: School,
    pub litoral: School,
}

/// One tenant.
pub struct School {
    pub tenant: TenantId,
    /// A system administrator, who reaches every ticket.
    pub administrator: Member,
    /// A campus administrator, who reaches the tickets of the team `it`.
    pub agent: Member,
    /// A teacher, who reaches only their own tickets and closes none.
    pub teacher: Member,
    pub it: TeamId,
    pub facilities: TeamId,
}

/// One of a tenant's people.
pub struct Member {
    pub name: &'static str,
    pub email: String,
    pub user: UserId,
    pub acting: ActingAs,
}

/// Fills an empty database.
pub async fn fill(db: &DatabaseConnection) -> Result<Demo> {
    let demo = found(db).await?;
    for school in [&demo.aurora, &demo.litoral] {
        history::fill(db, school).await?;
    }
    open_tickets(db, &demo.aurora).await?;
    Ok(demo)
}

/// Creates the tenants and their people, with no tickets and no mail.
pub async fn found(db: &DatabaseConnection) -> Result<Demo> {
    access::sync_permissions(db, &CATALOGUE).await?;
    Ok(Demo {
        aurora: school(db, "aurora", "Colégio Aurora", ["Ana", "Bruno", "Carla"]).await?,
        litoral: school(db, "litoral", "Escola Litoral", ["Davi", "Elisa", "Fábio"]).await?,
    })
}

async fn school(db: &DatabaseConnection, slug: &str, name: &str, names: [&'static str; 3]) -> Result<School> {
    let account = async |name: &'static str, mailbox: &str| {
        let email = format!("{mailbox}@{slug}.test");
        let user = tenancy::create_account(db, name, Some(&email)).await?.id;
        Result::<_>::Ok((name, email, user))
    };
    let administrator = account(names[0], "director").await?;
    let agent = account(names[1], "support").await?;
    let teacher = account(names[2], "teacher").await?;
    let new = NewTenant { slug, name, profile_name: "Direction", owner: administrator.2 };
    let founded = tenancy::create_tenant(db, new).await?;
    let tenant = founded.tenant;

    let agents = access::create_profile(db, tenant, None, "Agents").await?.id;
    let staff = access::create_profile(db, tenant, None, "Staff").await?.id;
    for (profile, permissions, reach) in [
        (founded.profile, &CATALOGUE[..], Reach::Tenant),
        (agents, &CATALOGUE[..], Reach::Team),
        (staff, &[READ, WRITE][..], Reach::Own),
    ] {
        for permission in permissions {
            access::grant(db, tenant, Actor::System, profile, permission.code, reach).await?;
        }
    }

    let admit = async |user: UserId, profile: AccessProfileId| {
        let new = NewMember { user, profile, is_owner: false };
        Result::<_>::Ok(tenancy::add_member(db, tenant, Actor::System, new).await?.id)
    };
    let affiliate = async |(name, email, user): (&'static str, String, UserId),
                           member: MembershipId,
                           r#type: &str,
                           campus: Option<CampusId>| {
        let new = NewAffiliation { member, r#type, campus, email: &email };
        let affiliation = mail::create_affiliation(db, tenant, Actor::System, new).await?.id;
        let acting = ActingAs { member, affiliation };
        Result::<_>::Ok(Member { name, email, user, acting })
    };
    let campus = Some(mail::create_campus(db, tenant, "Centro").await?.id);
    let members = (admit(agent.2, agents).await?, admit(teacher.2, staff).await?);
    let school = School {
        tenant,
        administrator: affiliate(administrator, founded.owner, SYSTEM_ADMINISTRATOR, None).await?,
        agent: affiliate(agent, members.0, CAMPUS_ADMINISTRATOR, campus).await?,
        teacher: affiliate(teacher, members.1, "teacher", campus).await?,
        it: tenancy::create_team(db, tenant, "IT").await?.id,
        facilities: tenancy::create_team(db, tenant, "Facilities").await?.id,
    };
    tenancy::join_team(db, tenant, school.agent.acting.member, school.it).await?;
    Ok(school)
}

async fn open_tickets(db: &DatabaseConnection, school: &School) -> Result<()> {
    let new = |team, priority, subject: &str, body: &str| NewTicket {
        subject: subject.to_owned(),
        team,
        priority,
        body: body.to_owned(),
    };
    let tx = TenantTransaction::begin(db, school.tenant).await?;
    let administrator = Desk::of(&tx, school.administrator.acting).await?;
    let agent = Desk::of(&tx, school.agent.acting).await?;
    let teacher = Desk::of(&tx, school.teacher.acting).await?;

    let printer = new(school.it, Priority::Low, "The printer is out of toner", "First floor.");
    agent.close(administrator.open(printer).await?).await?;
    let window = new(school.facilities, Priority::Normal, "A window does not shut", "In the library.");
    teacher.open(window).await?;
    let projector = new(school.it, Priority::Urgent, "No picture in room 12", "The projector hums.");
    let projector = teacher.open(projector).await?;
    agent.reply(projector, "I am on my way with a new lamp.").await?;
    Ok(tx.commit().await?)
}
