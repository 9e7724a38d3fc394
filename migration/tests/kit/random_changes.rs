//! However a schema changes, its generated steps arrive where a fresh build does, and keep the rows.

use fastrand::Rng;
use lastro_entity::declare::{
    Declared, Domain, Enforcement, Field, Rule, RuleKind, Schema, SidecarFile, TableDef, TableName, Target,
};
use lastro_migration::catalog::Catalog;
use lastro_migration::generate::Request;
use lastro_migration::verify::verify_data;

use crate::project::{Project, application, assert_same, run, value};

const RELEASES: usize = 4;

/// Each column's kind is fixed when it is added; all else about a table is drawn again now and then.
struct Plan {
    generated: Vec<bool>,
    seeds: [u64; 6],
}

fn change(plans: &mut Vec<Plan>, rng: &mut Rng) {
    if plans.len() < 2 || rng.bool() {
        plans.push(Plan { generated: vec![false, false], seeds: [0; 6] });
    }
    for plan in plans {
        plan.generated.extend(rng.bool().then(|| rng.bool()));
        for seed in &mut plan.seeds {
            *seed = if rng.bool() { rng.u64(..) } else { *seed };
        }
    }
}

fn name(table: usize) -> TableName {
    TableName { schema: ["public", "extra"][table % 2].into(), table: format!("t{table}") }
}

fn field(name: &str) -> Field {
    let (name, sql_type) = (name.into(), "bigint".into());
    Field { name, sql_type, nullable: false, identity: false, default: None, generated: None }
}

fn sidecar(file: SidecarFile, draft: String) -> Enforcement {
    Enforcement::Sidecar { file, draft: Some(draft), audit: None }
}

/// Every rule that it draws holds for the rows that the test inserts, in which `c0` is `id` and all values are positive.
fn table(number: usize, plans: &[Plan]) -> TableDef {
    let (plan, table) = (&plans[number], name(number));
    let mut rngs = plan.seeds.map(Rng::with_seed);
    let [fields, checks, keys, references, guards, storage] = &mut rngs;
    let any = |rng: &mut Rng| format!("c{}", rng.usize(..plan.generated.len()));

    let mut columns = vec![Field { identity: true, ..field("id") }, field("tenant_id")];
    for (place, generated) in plan.generated.iter().enumerate() {
        let mut column = Field { nullable: fields.bool(), ..field(&format!("c{place}")) };
        match generated {
            true => column.generated = Some(format!("c0 + {}", fields.u8(1..4))),
            false => column.default = (place > 1 || fields.bool()).then(|| fields.u8(1..4).to_string()),
        }
        columns.push(column);
    }

    let mut rules = Vec::new();
    let mut add = |wanted: bool, kind, suffix: &str, target: Option<Target>, enforce: &dyn Fn(&str) -> Enforcement| {
        let rule = Rule::new(format!("t{number}_{suffix}").leak(), "drawn at random");
        let enforcement = enforce(rule.name());
        rules.extend(wanted.then(|| Declared {
            rule,
            kind,
            columns: Vec::new(),
            target,
            answers_as: None,
            enforcement,
        }));
    };
    let constraint = |sql: String| move |_: &str| Enforcement::Constraint(sql.clone());
    let altered = |file, sql: String| {
        move |rule: &str| sidecar(file, format!("ALTER TABLE {} ADD CONSTRAINT {rule} {sql};", name(number)))
    };
    add(true, RuleKind::PrimaryKey, "pkey", None, &constraint("PRIMARY KEY (id)".into()));
    let supporting = ["UNIQUE (id, tenant_id)", "UNIQUE (tenant_id, id)"][keys.usize(..2)];
    add(true, RuleKind::Unique, "id_key", None, &constraint(supporting.into()));
    for suffix in ["a_check", "b_check"] {
        let condition = format!("CHECK ({} BETWEEN 0 AND {} AND id > 0)", any(checks), checks.u8(100..103));
        add(checks.bool(), RuleKind::Check, suffix, None, &constraint(condition));
    }
    let (column, partial) = (any(keys), keys.bool());
    add(keys.bool(), RuleKind::Unique, "c_key", None, &|rule| match partial {
        true => Enforcement::Index(format!("CREATE UNIQUE INDEX {rule} ON {table} (id, {column}) WHERE c1 > 0")),
        false => Enforcement::Constraint(format!("UNIQUE (id, {column})")),
    });
    let column = any(keys);
    add(keys.bool(), RuleKind::Index, "idx", None, &|rule| {
        Enforcement::Index(format!("CREATE INDEX {rule} ON {table} ({column})"))
    });

    let parent = name(references.usize(..plans.len()));
    let target = Some(Target { table: parent.clone(), columns: Vec::new() });
    let (plain, wanted) = (references.bool(), references.u8(..4) > 0);
    let composite =
        altered(SidecarFile::ForeignKeys, format!("FOREIGN KEY (c0, tenant_id) REFERENCES {parent} (id, tenant_id)"));
    add(wanted, RuleKind::ForeignKey, "fkey", target, &|rule| match plain {
        true => Enforcement::Constraint(format!("FOREIGN KEY (c0) REFERENCES {parent} (id)")),
        false => composite(rule),
    });

    let exclusion = altered(SidecarFile::Exclusions, format!("EXCLUDE USING gist (id WITH =, {} WITH =)", any(guards)));
    add(guards.bool(), RuleKind::Exclusion, "excl", None, &exclusion);
    let call = ["freeze_columns", "make_permanent"][guards.usize(..2)];
    let column = any(guards);
    add(guards.bool(), RuleKind::Trigger, "frozen_check", None, &|rule| {
        sidecar(SidecarFile::Triggers, format!("CALL lastro.{call}('{table}', '{rule}', '{{id,{column}}}');"))
    });
    let policy = match guards.bool() {
        true => format!("CALL lastro.confine_to_tenant('{table}');"),
        false => format!("CALL lastro.show_to_tenant('{table}', '{} > 0');", any(guards)),
    };
    add(guards.bool(), RuleKind::Policy, "policy", None, &|_| sidecar(SidecarFile::Policies, policy.clone()));
    TableDef { name: table, tenant_owned: true, fillfactor: storage.bool().then(|| storage.u8(50..53)), columns, rules }
}

fn schema(plans: &[Plan]) -> Schema {
    let mut domain = Domain::new("random", "Drawn at random.");
    domain.tables = (0..plans.len()).map(|number| table(number, plans)).collect();
    Schema { domains: vec![domain] }
}

async fn evolve(seed: u64) {
    let (mut rng, mut plans) = (Rng::with_seed(seed), Vec::new());
    let project = Project::new();
    let db = project.migrated().await;
    let mut catalogs = Vec::new();
    for release in 0..RELEASES {
        let filled = plans.len();
        change(&mut plans, &mut rng);
        // A table of this release has no rows yet for older rows to point at.
        let mut schema = schema(&plans);
        let is_new = |target: &Target| (filled..plans.len()).any(|number| name(number) == target.table);
        for table in &mut schema.domains[0].tables[..filled] {
            table.rules.retain(|declared| !declared.target.as_ref().is_some_and(is_new));
        }
        project.generates(&schema, Request::Next("change")).await;
        let history = project.history();
        if let Err(error) = history.up(db.owner()).await {
            panic!("seed {seed}, release {release}: {error}");
        }
        let rows = (filled..plans.len()).map(|number| {
            format!("r{number} AS (INSERT INTO {} (tenant_id, c0, c1) VALUES (7, 1, 10), (7, 2, 20))", name(number))
        });
        let rows: Vec<_> = rows.chain(["none AS (SELECT)".into()]).collect();
        run(db.service(), &format!("WITH {} SELECT", rows.join(", "))).await;

        let catalog = application(&db).await;
        assert_same(&catalog, &Catalog::snapshot_of(&Project::of(&schema).await.history()).unwrap());
        let report = verify_data(db.service(), &history).await.unwrap();
        assert!(report.is_clean(), "seed {seed}, release {release}: {report}");
        for number in 0..plans.len() {
            let kept = format!("SELECT array_agg((id, tenant_id, c0, c1) ORDER BY id) FROM {}", name(number));
            assert_eq!(value(db.service(), &kept).await, r#"{"(1,7,1,10)","(2,7,2,20)"}"#);
        }
        catalogs.resize(history.steps().unwrap().len(), catalog);
    }
    for earlier in catalogs.iter().rev().skip(1) {
        project.reverts_to(&db, earlier).await;
    }
}

/// `LASTRO_SEEDS` asks for a longer run.
#[tokio::test]
async fn generated_steps_give_the_catalogue_of_a_fresh_build_and_keep_the_rows() {
    let seeds = std::env::var("LASTRO_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        evolve(seed).await;
    }
}
