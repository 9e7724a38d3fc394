//! Every trigger, function, policy and grant of the backbone damaged, and every table added to.

use lastro_migration::catalog::{Catalog, Key, Kind, State};
use lastro_migration::testing::TestDatabase;
use lastro_migration::{History, roles};

use crate::damage::{Damage, all, each};

/// Damages each table with each pair of the object to be named and the SQL, in which `{table}`, `{name}`, `{service}`
/// and `{tenant}` are filled in.
async fn each_table(ways: &[(&str, &str)], applies: impl Fn(&Catalog, &str) -> bool) {
    let db = TestDatabase::new().await;
    let roles = roles::review(db.owner()).await.unwrap().roles;
    let backbone = Catalog::expected_by(&History::lastro()).unwrap();
    let damages = backbone.tables().filter(|table| applies(&backbone, table)).flat_map(|table| {
        let name = table.trim_start_matches("lastro.");
        let parts = [("{table}", table), ("{name}", name), ("{service}", &roles.service), ("{tenant}", &roles.tenant)];
        let fill = move |text: &str| parts.iter().fold(text.to_owned(), |text, (mark, part)| text.replace(mark, part));
        ways.iter().map(move |(named, sql)| Damage { table: table.into(), named: fill(named), sql: fill(sql) })
    });
    all(&db, damages.collect()).await;
}

#[tokio::test]
async fn a_damaged_trigger_is_named_and_mended() {
    each(&[Kind::Trigger], |Key { parent, name, .. }, trigger, _| {
        let other = if trigger.state == Some(State::Always) { "ENABLE" } else { "ENABLE ALWAYS" };
        let switched =
            ["DISABLE", "ENABLE REPLICA", other].map(|it| format!("ALTER TABLE {parent} {it} TRIGGER {name}"));
        let drop = format!("DROP TRIGGER {name} ON {parent}");
        let (head, call) = trigger.definition.split_once(" EXECUTE FUNCTION ").unwrap();
        let harmless = format!("{drop}; {head} EXECUTE FUNCTION suppress_redundant_updates_trigger()");
        let never = format!("{drop}; {} WHEN (false) EXECUTE FUNCTION {call}", head.split(" WHEN ").next().unwrap());
        switched.into_iter().chain([drop, harmless, never]).collect()
    })
    .await;
}

#[tokio::test]
async fn a_damaged_function_is_named_and_mended() {
    each(&[Kind::Function], |Key { parent, .. }, function, _| {
        let sql = &function.definition;
        let security = if sql.contains("SECURITY DEFINER") { "INVOKER" } else { "DEFINER" };
        vec![
            format!("DROP ROUTINE {parent} CASCADE"),
            format!("UPDATE pg_proc SET prosrc = 'BEGIN END', prosqlbody = NULL WHERE oid = '{parent}'::regprocedure"),
            format!("ALTER ROUTINE {parent} SET search_path = public"),
            format!("ALTER ROUTINE {parent} SECURITY {security}"),
            match function.state {
                Some(_) => format!("GRANT EXECUTE ON ROUTINE {parent} TO PUBLIC"),
                None => format!("REVOKE EXECUTE ON ROUTINE {parent} FROM PUBLIC"),
            },
        ]
    })
    .await;
}

#[tokio::test]
async fn a_damaged_policy_is_named_and_mended() {
    const TENANTS: &str = "policy lastro_tenant of {table}";
    const SERVICE: &str = "policy lastro_service on {table}";
    let ways = [
        (TENANTS, "DROP POLICY lastro_tenant ON {table}"),
        (TENANTS, "ALTER POLICY lastro_tenant ON {table} USING (1 = 1)"),
        (TENANTS, "ALTER POLICY lastro_tenant ON {table} TO {service}"),
        (TENANTS, "DROP POLICY lastro_tenant ON {table}; CREATE POLICY lastro_tenant ON {table} WITH CHECK (true)"),
        (SERVICE, "DROP POLICY lastro_service ON {table}"),
        (SERVICE, "ALTER POLICY lastro_service ON {table} TO PUBLIC"),
        ("row security of {table}", "ALTER TABLE {table} DISABLE ROW LEVEL SECURITY"),
        ("row security of {table}", "ALTER TABLE {table} FORCE ROW LEVEL SECURITY"),
    ];
    each_table(&ways, |backbone, table| backbone.contains(&Key::new(table, Kind::RowSecurity, ""))).await;
}

#[tokio::test]
async fn a_missing_or_excess_grant_is_named_and_mended() {
    let ways = [
        ("grants to {service} on table {table}", "REVOKE INSERT ON {table} FROM {service}"),
        ("grants to {service} on table {table}", "GRANT TRIGGER, TRUNCATE ON {table} TO {service}"),
        ("grants to {tenant} on table {table}", "GRANT ALL ON {table} TO {tenant}"),
        ("grants to PUBLIC on table {table}", "GRANT SELECT ON {table} TO PUBLIC"),
        ("owner of {table}", "ALTER TABLE {table} OWNER TO {service}"),
    ];
    each_table(&ways, |_, _| true).await;
}

#[tokio::test]
async fn a_harmful_addition_is_named_and_mended() {
    let ways = [
        ("policy open of {table}", "CREATE POLICY open ON {table} USING (true)"),
        ("column extra of {table}", "ALTER TABLE {table} ADD extra text NOT NULL"),
        ("check never of {table}", "ALTER TABLE {table} ADD CONSTRAINT never CHECK (false)"),
        ("index {name}_one of {table}", "CREATE UNIQUE INDEX {name}_one ON {table} ((true))"),
        ("rewrite rule swallow of {table}", "CREATE RULE swallow AS ON INSERT TO {table} DO INSTEAD NOTHING"),
        ("inheritance public.{name}_heir of {table}", "CREATE TABLE public.{name}_heir () INHERITS ({table})"),
        (
            "trigger skip of {table}",
            "CREATE TRIGGER skip BEFORE UPDATE ON {table} FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
        ),
    ];
    each_table(&ways, |_, _| true).await;
}
