//! Row 1: the permission check.

use lastro::access::{self, Reach, Record};
use lastro::chrono::Utc;
use lastro::entity::access::{access_profile_permissions as grants, permissions};
use lastro::entity::tenancy::{membership_brokers, membership_teams, memberships, tenants};
use lastro::sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, DatabaseConnection, DbBackend, EntityTrait, JoinType, QueryFilter,
    QuerySelect, RelationTrait, Statement,
};
use lastro::tenancy::{BrokerId, TeamId, TenantStatus};

use crate::harness::runs::{alternate, median, share, with_memory};
use crate::harness::table::{Figure::PerSecond, Target, Work, grouped};
use crate::harness::{Bench, Result};
use crate::world::{self, Member, Part};

const CLIENTS: usize = 4;
const QUESTIONS: usize = 4_000;
const ROUNDS: usize = 7;

#[derive(Clone, Copy)]
enum Side {
    Lastro,
    Stock,
    Floor,
}

struct Question {
    member: Member,
    permission: String,
    record: Record,
}

/// One size of database, with new questions for each run.
struct Asked {
    rows: usize,
    db: DatabaseConnection,
    questions: Vec<Question>,
}

pub async fn measure(bench: &Bench) -> Result<()> {
    let small = Asked::prepare(bench, bench.size(100_000)).await?;
    let large = Asked::prepare(bench, bench.size(1_000_000)).await?;
    let sides = [&small, &large].map(|asked| [Side::Lastro, Side::Stock, Side::Floor].map(|side| (asked, side)));
    let sides: [_; 6] = sides.as_flattened().try_into()?;
    let mut random = fastrand::Rng::with_seed(1);
    let runs = alternate(ROUNDS, sides, async |(asked, side)| {
        let first = random.usize(..asked.questions.len() - QUESTIONS);
        share(CLIENTS, QUESTIONS, async |at| asked.ask(side, first + at).await.map(drop)).await
    });
    let (runs, memory) = with_memory(runs).await?;
    let rates = runs.map(|seconds| PerSecond(QUESTIONS as f64 / median(seconds)));
    for (asked, rates_here) in [&small, &large].into_iter().zip(rates.chunks(3)) {
        let name = format!("Permission check, {} memberships", grouped(asked.rows));
        let work = Work { row: 1, name, figure: rates_here[0], memory };
        work.beside("stock SeaORM queries", Some(rates_here[1]), None, Target::AtLeast(3.0));
        work.beside("`SELECT 1`", Some(rates_here[2]), None, Target::AtLeast(0.5));
        if asked.rows == large.rows {
            work.beside(&format!("itself at {}", grouped(small.rows)), Some(rates[0]), None, Target::Unset);
        }
    }
    small.db.close().await?;
    Ok(large.db.close().await?)
}

impl Asked {
    async fn prepare(bench: &Bench, rows: usize) -> Result<Self> {
        let database = world::of(bench, rows, &[Part::Members]).await?;
        let mut random = fastrand::Rng::with_seed(1);
        let question = |member: Member| Question {
            member,
            permission: format!("permission.{}", random.u8(1..=16)),
            record: Record {
                owner: (random.u8(..4) == 0).then_some(member.membership()),
                team: random.bool().then_some(TeamId(member.group)),
                broker: random.bool().then_some(BrokerId(member.group)),
            },
        };
        let questions = Member::sample(&database, "true", 10 * QUESTIONS).await?.into_iter().map(question).collect();
        let asked = Self { rows, db: database.service().await?, questions };

        let mut allowed = 0;
        for at in 0..QUESTIONS {
            let answer = asked.ask(Side::Lastro, at).await?;
            assert_eq!(answer, asked.ask(Side::Stock, at).await?, "the sides disagree");
            allowed += usize::from(answer);
        }
        assert!((QUESTIONS / 4..QUESTIONS * 3 / 4).contains(&allowed), "both answers are common");
        Ok(asked)
    }

    async fn ask(&self, side: Side, at: usize) -> Result<bool> {
        let question @ Question { member, permission, record } = &self.questions[at];
        Ok(match side {
            Side::Lastro => access::can(&self.db, member.tenant, member.membership(), permission, *record).await?,
            Side::Stock => stock(&self.db, question).await?,
            Side::Floor => {
                self.db.query_one_raw(Statement::from_string(DbBackend::Postgres, "SELECT 1")).await?.is_some()
            }
        })
    }
}

/// Two to four queries. It joins where SeaORM can, reads only the columns that it needs, stops as
/// soon as it knows, and binds no LIMIT, which would have each query planned again.
async fn stock(db: &DatabaseConnection, Question { member, permission, record }: &Question) -> Result<bool> {
    let tenant =
        memberships::Entity::belongs_to(tenants::Entity).from(memberships::Column::TenantId).to(tenants::Column::Id);
    let mut profiles: Vec<i64> = memberships::Entity::find_by_id(member.membership())
        .join(JoinType::InnerJoin, tenant.into())
        .filter(memberships::Column::TenantId.eq(member.tenant))
        .filter(memberships::Column::RemovedAt.is_null())
        .filter(tenants::Column::Status.eq(TenantStatus::Active))
        .select_only()
        .column(memberships::Column::AccessProfileId)
        .into_tuple()
        .all(db)
        .await?;
    if profiles.is_empty() {
        return Ok(false);
    }
    if let Some(broker) = record.broker {
        use membership_brokers::{Column, Entity};
        let link = Entity::find()
            .filter(Column::MembershipId.eq(member.id))
            .filter(Column::BrokerId.eq(broker))
            .filter(in_force(Column::StartsAt, Column::EndsAt));
        profiles.extend(link.select_only().column(Column::AccessProfileId).into_tuple::<i64>().all(db).await?);
    }
    let reaches: Vec<Reach> = grants::Entity::find()
        .join(JoinType::InnerJoin, grants::Relation::Permission.def())
        .filter(grants::Column::AccessProfileId.is_in(profiles))
        .filter(permissions::Column::Code.eq(permission))
        .select_only()
        .column(grants::Column::Reach)
        .into_tuple()
        .all(db)
        .await?;
    Ok(match (reaches.into_iter().max(), record.team) {
        (None, _) => false,
        (Some(reach), _) if reach > Reach::Team || record.owner == Some(member.membership()) => true,
        (Some(Reach::Team), Some(team)) => {
            use membership_teams::{Column, Entity};
            let link = Entity::find()
                .filter(Column::MembershipId.eq(member.id))
                .filter(Column::TeamId.eq(team))
                .filter(in_force(Column::StartsAt, Column::EndsAt));
            !link.select_only().column(Column::Id).into_tuple::<i64>().all(db).await?.is_empty()
        }
        _ => false,
    })
}

fn in_force<C: ColumnTrait>(starts_at: C, ends_at: C) -> Condition {
    let now = Utc::now();
    Condition::all().add(starts_at.lte(now)).add(Condition::any().add(ends_at.is_null()).add(ends_at.gt(now)))
}
