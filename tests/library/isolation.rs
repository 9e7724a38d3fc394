use lastro::access::{self, Reach};
use lastro::audit::{self, NewEvent, NewTask};
use lastro::banking::{self, Secret};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection, TransactionTrait};
use lastro::tenancy::{self, Founded, LoginKind};
use lastro::{Actor, Error, ROLE_LIMITS, TenantTransaction};
use uuid::Uuid;

use crate::world::{READ, SUPPORT, World, column, count};

/// Gives a tenant a row in every table.
async fn fill(db: &DatabaseConnection, Founded { tenant, profile, owner }: Founded) -> lastro::Result<()> {
    let team = tenancy::create_team(db, tenant, "Sales").await?.id;
    tenancy::join_team(db, tenant, owner, team).await?;
    let broker = tenancy::create_broker(db, tenant, "North").await?.id;
    let agents = access::create_profile(db, tenant, Some(broker), "Agents").await?.id;
    tenancy::link_broker(db, tenant, Actor::System, owner, broker, agents).await?;
    let user = tenancy::add_login(db, tenant, owner, LoginKind::Username, "owner").await?.user_id;
    access::grant(db, tenant, Actor::System, profile, READ, Reach::Own).await?;
    let staff = access::create_platform_profile(db, &tenant.to_string()).await?.id;
    access::allow_on_platform(db, staff, SUPPORT).await?;
    access::grant_platform_profile(db, user, staff).await?;
    let bank = banking::create_bank(db, &tenant.to_string(), "Bank").await?.id;
    let login = banking::create_bank_user(db, tenant, bank, "login").await?.id;
    banking::assign(db, tenant, login, broker).await?;
    banking::create_credential(db, tenant, login, "password", Secret { sealed: b"x", key_id: "k" }).await?;
    audit::record_event(db, tenant, NewEvent::new(Uuid::new_v4(), "filled")).await?;
    let task = NewTask::new(Uuid::new_v4(), "fill");
    audit::run_task(db, tenant, task, |_| async { Ok::<_, Error>(()) }).await.unwrap();
    db.execute_unprepared(&format!(
        "INSERT INTO lastro.campuses (tenant_id, name) VALUES ({tenant}, 'North');
         INSERT INTO lastro.affiliations (tenant_id, membership_id, user_id, type, email)
         VALUES ({tenant}, {owner}, {user}, 'student', 'owner@example.test');
         INSERT INTO lastro.notifications (tenant_id, membership_id, user_id, type) VALUES ({tenant}, {owner}, {user}, 'hello');
         WITH message AS (
             INSERT INTO lastro.email_messages (tenant_id, delivery_key, purpose, subject, content_text)
             VALUES ({tenant}, gen_random_uuid(), 'notification', 'Hello', 'Hello') RETURNING *)
         INSERT INTO lastro.email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
         SELECT tenant_id, id, delivery_key, purpose, 'owner@example.test' FROM message"
    ))
    .await?;
    Ok(())
}

/// The rows of `table` that Acme may read, if it may read the table, and those that it may write.
fn acmes_rows(w: &World, table: &str, has_tenant: bool) -> (Option<String>, String) {
    let readable = match table {
        _ if has_tenant => Some(format!("tenant_id = {}", w.tenant)),
        "tenants" => Some(format!("id = {}", w.tenant)),
        "users" => Some(format!("id IN (SELECT user_id FROM lastro.memberships WHERE tenant_id = {})", w.tenant)),
        "permissions" | "permission_allowances" | "banks" | "roles" => Some("true".to_owned()),
        _ => None,
    };
    (readable.clone(), readable.filter(|_| has_tenant).unwrap_or_else(|| "false".to_owned()))
}

#[tokio::test]
async fn unfiltered_statements_touch_nothing_of_another_tenant_whoever_the_pool_logs_in_as() {
    let w = World::new().await;
    fill(w.db(), w.acme).await.unwrap();
    fill(w.db(), w.other).await.unwrap();
    let all = w.database.superuser();
    let tables: Vec<String> = column(all, "SELECT tablename::text FROM pg_tables WHERE schemaname = 'lastro'").await;
    assert!(tables.len() > lastro::entity::schema().tables().count());

    for table in &tables {
        let columns = format!(
            "SELECT attname::text FROM pg_attribute WHERE attrelid = 'lastro.{table}'::regclass
             AND attnum > 0 AND attidentity = '' AND attgenerated = '' ORDER BY attnum"
        );
        let columns: Vec<String> = column(all, &columns).await;
        let (readable, writable) = acmes_rows(&w, table, columns.iter().any(|name| name == "tenant_id"));
        let rows = |condition: &str| format!("SELECT r::text FROM lastro.{table} r WHERE {condition} ORDER BY 1");
        let theirs = format!("SELECT xmin || r::text FROM lastro.{table} r WHERE NOT ({writable}) ORDER BY 1");
        let before: Vec<String> = column(all, &theirs).await;
        assert!(!before.is_empty(), "{table} needs a row that is not Acme's");

        for pool in [w.db(), w.database.owner(), all] {
            let tx = TenantTransaction::begin(pool, w.tenant).await.unwrap();
            match &readable {
                Some(own) => assert_eq!(
                    column::<String>(&tx, &rows("true")).await,
                    column::<String>(all, &rows(own)).await,
                    "{table}"
                ),
                None => assert_eq!(
                    Error::from(tx.execute_unprepared(&rows("true")).await.unwrap_err()).rule(),
                    Some(ROLE_LIMITS)
                ),
            }
            tx.rollback().await.unwrap();

            let own = count(all, &format!("lastro.{table} WHERE {writable}")).await.unsigned_abs();
            let last = &columns[columns.len() - 1];
            for write in [format!("UPDATE lastro.{table} SET {last} = {last}"), format!("DELETE FROM lastro.{table}")] {
                let tx = TenantTransaction::begin(pool, w.tenant).await.unwrap();
                let savepoint = TransactionTrait::begin(&tx).await.unwrap();
                match savepoint.execute_unprepared(&write).await.map_err(Error::from) {
                    Ok(done) => {
                        assert_eq!(done.rows_affected(), own, "{write}");
                        savepoint.commit().await.unwrap();
                    }
                    Err(error) => {
                        assert!(
                            if own == 0 { error.rule() == Some(ROLE_LIMITS) } else { error.is_refusal() },
                            "{write}: {error}"
                        );
                        savepoint.rollback().await.unwrap();
                    }
                }
                // Leaving the role shows what the statement did to the rows that it could not see.
                tx.execute_unprepared("RESET ROLE").await.unwrap();
                assert_eq!(column::<String>(&tx, &theirs).await, before, "{write}");
                tx.rollback().await.unwrap();
            }
        }
    }
}
