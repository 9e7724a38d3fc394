//! COPY and TRUNCATE, which row-by-row guards are apt to miss.

use lastro::sea_orm::sqlx;

use crate::world::{By, World, refusing_rule, texts};

const KEY: &str = "00000000-0000-0000-0000-000000000001";

/// Copies rows in as the owner, and gives the rule that refused them, if any.
async fn copy(world: &World, target: &str, rows: &str) -> Option<String> {
    let mut connection = world.owner.get_postgres_connection_pool().acquire().await.unwrap();
    let mut copy = connection.copy_in_raw(&format!("COPY lastro.{target} FROM STDIN (FORMAT csv)")).await.unwrap();
    copy.send(rows.as_bytes()).await.unwrap();
    let error: sqlx::Error = copy.finish().await.err()?;
    Some(refusing_rule(&error).unwrap_or_else(|| panic!("{error}")))
}

#[tokio::test]
async fn copy_meets_each_kind_of_rule() {
    let world = World::new().await;
    let links = "membership_teams (tenant_id, membership_id, team_id, starts_at, ends_at)";
    let runs = "task_executions (tenant_id, task_key, name, status, finished_at)";
    let cases = [
        ("teams_name_check", "teams (tenant_id, name)", "1,New", "1,\" \""),
        ("users_email_key", "users (name, email)", "New,new@example.test", "New,ANA@example.test"),
        ("membership_teams_team_fkey", links, "1,15,11,2021-01-01,", "1,15,21,2021-01-01,"),
        ("membership_teams_live_member_fkey", links, "1,13,11,2019-01-01,2019-02-01", "1,13,11,2021-01-01,"),
        ("membership_teams_live_excl", links, "1,15,12,2021-01-01,2021-03-01", "1,15,12,2021-02-01,"),
        ("tenants_owner_check", "tenants (slug, name, status)", "one,New,suspended", "two,New,active"),
        (
            "credentials_active_version_check",
            "credentials (tenant_id, bank_user_id, kind, revoked_at)",
            "1,12,pin,2021-01-01",
            "1,12,pin,",
        ),
        (
            "task_executions_start_check",
            runs,
            &format!("1,{KEY},a,running,"),
            &format!("2,{KEY},a,succeeded,2999-01-01"),
        ),
    ];
    for (rule, target, accepted, refused) in cases {
        assert_eq!(copy(&world, target, accepted).await, None, "{rule}");
        assert_eq!(copy(&world, target, refused).await.as_deref(), Some(rule));
    }
}

#[tokio::test]
async fn the_service_cannot_copy_into_a_table_that_has_a_row_policy() {
    let world = World::new().await;
    let outcome = world.attempt(By::Service, "", "COPY teams FROM STDIN").await;
    assert!(outcome.unwrap_err().contains("COPY FROM not supported with row-level security"));
}

#[tokio::test]
async fn a_copied_attempt_is_checked_and_enters_the_outbox() {
    let world = World::new().await;
    let key = &texts(&world.service, "SELECT md5('mail 14')").await[0];
    let attempts = "email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)";
    let to = |address| format!("1,14,{key},notification,{address}");
    let refusal = copy(&world, attempts, &to("other@acme.test")).await;
    assert_eq!(refusal.as_deref(), Some("email_delivery_attempts_notified_check"));
    assert_eq!(copy(&world, attempts, &to("bia@acme.test")).await, None);
    let queued = "SELECT a.recipient_email FROM lastro.email_outbox o
                  JOIN lastro.email_delivery_attempts a ON a.id = o.attempt_id WHERE a.email_message_id = 14";
    assert_eq!(texts(&world.service, queued).await, ["bia@acme.test"]);
}

#[tokio::test]
async fn truncate_with_cascade_empties_only_tables_that_no_rule_needs() {
    let world = World::new().await;
    let mut emptied = Vec::new();
    for table in lastro::entity::schema().tables().map(|table| table.name.table.as_str()) {
        let sql = format!("TRUNCATE {table} CASCADE; SELECT true");
        let by_owner = world.attempt(By::Owner, "", &sql).await.unwrap();
        assert_eq!(world.attempt(By::Replica, "", &sql).await.unwrap(), by_owner, "{table}");
        match by_owner {
            Some(rule) => assert!(rule.ends_with("_permanent_check") || rule == "email_outbox_keep_check", "{rule}"),
            None => emptied.push(table),
        }
        for by in [By::Service, By::Tenant] {
            let denied = world.attempt(by, "", &sql).await.unwrap();
            assert_eq!(denied, Some(format!("{table}_tenant_policy")));
        }
    }
    // Neither `memberships` nor `credential_versions` is here, so the two deferred rules hold.
    let free = "teams membership_teams membership_brokers user_logins permissions permission_allowances \
                access_profile_permissions platform_profiles platform_profile_permissions platform_grants bank_assignments";
    assert_eq!(emptied.join(" "), free);
}
