//! One sequence: its choices, its verdicts, and what it has reached.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Debug;
use std::rc::Rc;
use std::str::FromStr;

use lastro::tenancy::{self, MembershipId, NewTenant, UserId};
use lastro::testing::TestDatabase;
use lastro::{Actor, At, Error, Page, Paged, TenantId};
use sea_orm::DatabaseConnection;

use super::world::{Tenant, User, World};

/// Whether the model sees grounds for a refusal, and that refusal's label.
pub type Ground = (bool, &'static str);

/// An operation with a refusal's label, or with [`ACCEPTED`].
type Outcome = (&'static str, &'static str);

const ACCEPTED: &str = "accepted";

pub struct Run {
    pub rng: fastrand::Rng,
    pub pool: DatabaseConnection,
    pub owner: DatabaseConnection,
    pub world: World,
    /// The tenant that this session works in.
    pub tenant: TenantId,
    /// Whether the session is a transaction.
    pub joined: bool,
    /// Whether the session is a tenant transaction.
    pub confined: bool,
    pub steps: usize,
    seed: u64,
    step: usize,
    /// For each outcome that the model knows, the step that can give it and whether it has.
    outcomes: BTreeMap<Outcome, (usize, bool)>,
    trace: VecDeque<String>,
}

impl Run {
    pub async fn start(seed: u64, db: &TestDatabase) -> Self {
        let pool = db.service();
        let owner = tenancy::create_account(pool, "First", None).await.unwrap().id;
        let new = NewTenant { slug: "first", name: "First", profile_name: "First", owner };
        let founded = tenancy::create_tenant(pool, new).await.unwrap();
        let mut world = World::default();
        world.users.insert(owner, User { name: "First".into(), email: None, platform: None });
        world.found(founded, owner, "first", "First");
        Self {
            rng: fastrand::Rng::with_seed(seed),
            pool: pool.clone(),
            owner: db.owner().clone(),
            world,
            tenant: founded.tenant,
            joined: false,
            confined: false,
            steps: 0,
            seed,
            step: 0,
            outcomes: BTreeMap::new(),
            trace: VecDeque::new(),
        }
    }

    /// Draws by weight, but at times from the steps that still owe an outcome.
    pub fn next_step(&mut self, weights: impl Iterator<Item = usize>) -> usize {
        let owing = self.outcomes.values().filter(|(_, reached)| !reached);
        let mut steps: Vec<usize> = owing.map(|(step, _)| *step).collect();
        if steps.is_empty() || !self.odds(3) {
            steps = weights.enumerate().flat_map(|(step, weight)| vec![step; weight]).collect();
        }
        self.steps += 1;
        self.step = self.one(&steps);
        self.step
    }

    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.outcomes.keys().copied()
    }

    pub fn unreached(&self) -> Vec<Outcome> {
        self.outcomes().filter(|outcome| !self.outcomes[outcome].1).collect()
    }

    /// Names a case that the sequence must meet before it ends, and says whether it just did.
    pub fn reach_case(&mut self, operation: &'static str, case: &'static str, met: bool) {
        self.outcomes.entry((operation, case)).or_insert((self.step, false)).1 |= met;
    }

    /// Holds a result against the model's grounds, and gives the value if it was accepted.
    #[track_caller]
    pub fn judge<T>(&mut self, operation: &'static str, result: lastro::Result<T>, grounds: &[Ground]) -> Option<T> {
        let found = result.as_ref().err().map_or(ACCEPTED.to_owned(), label);
        if self.trace.len() == 30 {
            self.trace.pop_front();
        }
        self.trace.push_back(format!("step {} in tenant {}: {operation}: {found}", self.steps, self.tenant));

        let accepted = (grounds.iter().all(|(holds, _)| !holds), ACCEPTED);
        let mut expected = Vec::new();
        for (holds, label) in grounds.iter().chain([&accepted]) {
            self.reach_case(operation, label, *label == found);
            expected.extend(holds.then_some(*label));
        }
        assert!(expected.contains(&&*found), "{operation} gave `{found}`, and the model one of {expected:?}");
        result.ok()
    }

    /// Holds a read that cannot be refused against the model's answer.
    #[track_caller]
    pub fn agree<T: PartialEq + Debug>(&mut self, operation: &'static str, found: lastro::Result<T>, expected: T) {
        assert_eq!(self.judge(operation, found, &[]), Some(expected), "{operation}");
    }

    /// Holds a read by id against the model's row, or against `missing` if it has none.
    #[track_caller]
    pub fn agree_on_row<T: PartialEq + Debug>(
        &mut self,
        operation: &'static str,
        found: lastro::Result<T>,
        expected: Option<T>,
        missing: &'static str,
    ) {
        assert_eq!(self.judge(operation, found, &[(expected.is_none(), missing)]), expected, "{operation}");
    }

    /// Reads a whole list, in pages of a random size, and holds it against the model's.
    pub async fn agree_on_list<T, K: Copy, V: PartialEq + Debug>(
        &mut self,
        operation: &'static str,
        read: impl AsyncFn(Page<K>) -> lastro::Result<Paged<T, K>>,
        shown: impl Fn(T) -> V,
        expected: impl IntoIterator<Item = V>,
    ) {
        let expected: Vec<V> = expected.into_iter().collect();
        let size = self.rng.usize(expected.len() / 3..=expected.len() + 1);
        let (mut next, mut found) = (Some(Page::first(size as u32)), Vec::new());
        while let Some(page) = next {
            let page = self.judge(operation, read(page).await, &[]).unwrap();
            found.extend(page.items.into_iter().map(&shown));
            next = page.next;
        }
        assert_eq!(found, expected, "{operation}");
    }

    /// A tenant transaction writes no global table, and cannot see the platform's.
    pub fn global(&self) -> Ground {
        (self.confined, "roles_limits_rule")
    }

    pub fn here(&mut self) -> &mut Tenant {
        self.world.tenants.get_mut(&self.tenant).unwrap()
    }

    /// Keeps to the first tenants, so that they grow rich in rows.
    pub fn choose_tenant(&mut self) {
        let among = self.one(&[1, 2, 2, usize::MAX]);
        self.tenant = self.rng.choice(self.world.tenants.keys().copied().take(among)).unwrap();
    }

    /// True once in `times`.
    pub fn odds(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    pub fn one<T: Clone>(&mut self, choices: &[T]) -> T {
        self.rng.choice(choices).unwrap().clone()
    }

    /// One of `ids`, but at times one that no row has.
    pub fn among<K: FromStr<Err: Debug>>(&mut self, ids: impl IntoIterator<Item = K>) -> K {
        let ids: Vec<K> = ids.into_iter().collect();
        let chosen = self.rng.choice(ids).filter(|_| !self.odds(20));
        chosen.unwrap_or_else(|| "999999999".parse().unwrap())
    }

    /// The id of a row of this tenant that is `wanted`. At times any row will do, or another tenant's.
    pub fn id_where<K: Copy + FromStr<Err: Debug>, V>(
        &mut self,
        table: fn(&Tenant) -> &BTreeMap<K, V>,
        wanted: impl Fn(&V) -> bool,
    ) -> K {
        let (any_tenant, any_row) = (self.odds(20), self.odds(8));
        let tenants = self.world.tenants.iter().filter(|(id, _)| any_tenant || **id == self.tenant);
        let rows = tenants.flat_map(|(_, tenant)| table(tenant));
        let ids: Vec<K> = rows.filter(|(_, row)| any_row || wanted(row)).map(|(id, _)| *id).collect();
        self.among(ids)
    }

    pub fn id<K: Copy + FromStr<Err: Debug>, V>(&mut self, table: fn(&Tenant) -> &BTreeMap<K, V>) -> K {
        self.id_where(table, |_| true)
    }

    pub fn user(&mut self) -> UserId {
        self.among(self.world.users.keys().copied().collect::<Vec<_>>())
    }

    pub fn member(&mut self) -> MembershipId {
        self.id_where(|t| &t.members, |member| member.live)
    }

    pub fn actor(&mut self) -> Actor {
        if self.odds(2) { Actor::System } else { Actor::Member(self.member()) }
    }

    /// Now or a remembered instant, with the tenant as it was then.
    pub fn moment(&mut self) -> (At, Rc<Tenant>) {
        let past = self.here().past.clone();
        match self.rng.choice(past).filter(|_| self.odds(2)) {
            Some((instant, tenant)) => (instant.into(), tenant),
            None => (At::Now, Rc::new(self.here().clone())),
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("LASTRO_SEED={}, confined: {}, after:", self.seed, self.confined);
            self.trace.iter().for_each(|call| eprintln!("  {call}"));
        }
    }
}

fn label(error: &Error) -> String {
    match error {
        Error::Violation(violation) => violation.name().to_owned(),
        Error::Forbidden(rule) => rule.name().to_owned(),
        Error::NotFound(thing) => format!("no {thing}"),
        Error::Mismatch { field } => format!("another {field}"),
        Error::Invalid { field, .. } => format!("invalid {field}"),
        Error::CeilingInUse(_) => "ceiling in use".to_owned(),
        other => other.to_string(),
    }
}
