//! The tables and columns that other programs rely on, and what holds for all of them.

use lastro::testing::TestDatabase;

use crate::world::{By, World, texts};

/// `?` marks a nullable column, `=` one with a default and `*` a generated one.
const CONTRACT: &str = "
users: name email?
tenants: slug name status=
memberships: tenant_id user_id access_profile_id access_profile_scope= is_owner= removed_at?
teams: tenant_id name
membership_teams: tenant_id membership_id team_id starts_at= ends_at?
brokers: tenant_id name
membership_brokers: tenant_id membership_id user_id broker_id access_profile_id starts_at= ends_at?
user_logins: tenant_id membership_id user_id kind value normalized_value* retired_at?
permissions: code description=
permission_allowances: permission_id scope reach
access_profiles: tenant_id broker_id? name scope*
access_profile_permissions: tenant_id access_profile_id profile_scope permission_id reach
platform_profiles: name
platform_profile_permissions: platform_profile_id permission_id
platform_grants: user_id platform_profile_id revoked_at?
banks: code name
bank_users: tenant_id bank_id username
bank_assignments: tenant_id bank_user_id broker_id starts_at= ends_at?
credentials: tenant_id bank_user_id kind revoked_at?
credential_versions: tenant_id credential_id version sealed_secret key_id starts_at= ends_at?
events: tenant_id event_key name payload= actor_user_id? correlation_id? caused_by_execution_id? occurred_at=
task_executions: tenant_id task_key name attempt_number= status= event_id? credential_version_id? actor_user_id? \
    correlation_id? input= result? failure_reason? started_at= deadline_at= finished_at?
campuses: tenant_id name
affiliations: tenant_id membership_id user_id type campus_id? email deactivated_at?
notifications: tenant_id membership_id user_id affiliation_id? type data= read_at?
email_messages: tenant_id delivery_key purpose notification_id? subject content_text? content_html?
email_delivery_attempts: tenant_id email_message_id? delivery_key purpose recipient_email requested_by_affiliation_id? \
    attempt_number= status= provider? provider_message_id? queued_at?= sent_at? failed_at? failure_reason? \
    scope_context? updated_at=";

#[tokio::test]
async fn each_table_has_its_agreed_columns_and_demands_no_other() {
    let db = TestDatabase::new().await;
    for (table, agreed) in CONTRACT.lines().filter_map(|line| line.split_once(": ")) {
        let sql = format!(
            "SELECT concat(attname, CASE WHEN NOT attnotnull THEN '?' END,
                           CASE WHEN attgenerated = 's' OR attidentity = 'a' THEN '*' WHEN atthasdef THEN '=' END)
             FROM pg_attribute WHERE attrelid = 'lastro.{table}'::regclass AND attnum > 0"
        );
        let mut columns = texts(db.service(), &sql).await;
        for column in agreed.split_whitespace().chain(["id*", "created_at="]) {
            let found = columns.iter().position(|it| it == column);
            columns.remove(found.unwrap_or_else(|| panic!("{table} lacks {column}")));
        }
        assert!(columns.iter().all(|extra| extra.ends_with(['?', '=', '*'])), "{table}: {columns:?}");
    }
}

#[tokio::test]
async fn the_catalogue_follows_the_conventions() {
    let db = TestDatabase::new().await;
    let tables = "WITH tables AS (SELECT oid FROM pg_class WHERE relnamespace = 'lastro'::regnamespace
                                  AND relkind = 'r' AND relname NOT IN ('migrations', 'roles'))";
    let breaches = [
        (
            "columns have the few agreed types",
            "SELECT attname::text FROM pg_attribute WHERE attrelid IN (TABLE tables) AND attnum > 0
             AND atttypid <> ALL ('{int4,int8,bool,text,timestamptz,jsonb,uuid,bytea}'::regtype[])",
        ),
        (
            "no INSERT trigger fires in replica mode, where restores run",
            "SELECT tgname::text FROM pg_trigger WHERE tgrelid IN (TABLE tables) AND tgtype & 4 > 0 AND tgenabled <> 'O'",
        ),
        (
            "no BEFORE UPDATE row trigger stands beside a generated column in a unique key",
            "SELECT tgname::text FROM pg_trigger JOIN pg_index ON indrelid = tgrelid AND indisunique
             JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey) AND attgenerated <> ''
             WHERE tgrelid IN (TABLE tables) AND tgtype & 19 = 19",
        ),
        (
            "PUBLIC may run no function that has its definer's rights",
            "SELECT proname::text FROM pg_proc WHERE pronamespace = 'lastro'::regnamespace AND prosecdef
             AND has_function_privilege('public', oid, 'EXECUTE')",
        ),
    ];
    for (convention, query) in breaches {
        let found = texts(db.service(), &format!("{tables} {query}")).await;
        assert!(found.is_empty(), "{convention}, but for {found:?}");
    }
}

#[tokio::test]
async fn a_tenant_transaction_cannot_see_the_platform() {
    let world = World::new().await;
    for table in ["platform_profiles", "platform_profile_permissions", "platform_grants"] {
        let read = format!("SELECT count(*) > 0 FROM {table}");
        assert_eq!(world.attempt(By::Service, "", &read).await, Ok(None));
        let denied = world.attempt(By::Tenant, "", &read).await;
        assert_eq!(denied, Ok(Some(format!("{table}_tenant_policy"))));
    }
}
