//! Ways round the guards that leave every definition as it was.

use lastro_migration::local::Server;
use lastro_migration::testing::TestDatabase;
use lastro_migration::verify::verify;
use lastro_migration::{History, connect};

use crate::project::{run, value};

/// `web` is a login of the service, and `staff` a group that it is in.
const PEOPLE: &str = "CREATE ROLE web LOGIN IN ROLE shop_service; CREATE ROLE staff ROLE shop_service;
    CREATE ROLE stranger; CREATE ROLE deployer IN ROLE lastro_owner";

/// Each damage, and the object that a finding must have.
const DAMAGES: [(&str, &str); 18] = [
    ("GRANT pg_write_all_data TO shop_service", "role shop_service"),
    (
        "GRANT SELECT ON lastro.users TO shop_service WITH GRANT OPTION",
        "grant option of shop_service on table lastro.users",
    ),
    ("GRANT UPDATE ON lastro.users_id_seq TO web", "grant of UPDATE to web on sequence lastro.users_id_seq"),
    ("ALTER DATABASE shop SET lastro.tenant_id = 1", "lastro.tenant_id of database shop"),
    ("GRANT postgres TO shop_service", "role shop_service"),
    ("ALTER ROLE web SET session_replication_role = replica", "session_replication_role of role web"),
    (
        "GRANT SET ON PARAMETER session_replication_role TO web",
        "grant of SET to web on parameter session_replication_role",
    ),
    (
        "GRANT SET ON PARAMETER session_replication_role TO PUBLIC",
        "grant of SET to PUBLIC on parameter session_replication_role",
    ),
    ("GRANT ALL ON lastro.users TO web", "grant of TRIGGER to web on table lastro.users"),
    ("GRANT TRUNCATE ON lastro.users TO staff", "grant of TRUNCATE to staff on table lastro.users"),
    (
        "GRANT EXECUTE ON FUNCTION lastro.fill_outbox() TO shop_service",
        "grant of EXECUTE to shop_service on routine lastro.fill_outbox()",
    ),
    ("ALTER FUNCTION lastro.check_owner() OWNER TO stranger", "owner of lastro.check_owner()"),
    ("ALTER TABLE lastro.teams OWNER TO web", "owner of lastro.teams"),
    ("ALTER TABLE lastro.roles OWNER TO shop_service", "owner of lastro.roles"),
    ("ALTER SCHEMA lastro OWNER TO shop_service", "owner of lastro"),
    ("ALTER SCHEMA lastro OWNER TO web", "owner of lastro"),
    ("ALTER TABLE lastro.users ALTER id SET CYCLE", "column id of lastro.users"),
    // From 16 on, whoever makes a role is a member of it, and membership cannot be mutual.
    ("REVOKE shop_service FROM lastro_owner; GRANT deployer TO staff", "role shop_service"),
];

/// Roles and parameters belong to the cluster, so this has a server to itself.
#[tokio::test]
async fn what_the_service_gains_through_a_login_a_group_or_an_owner_is_named_and_mended() {
    let (server, history) = (Server::temporary().await.unwrap(), History::lastro());
    let owner = connect(&server.create_database("shop").await.unwrap()).await.unwrap();
    history.up(&owner).await.unwrap();
    let admin = connect(&server.superuser_url("shop")).await.unwrap();
    run(&admin, PEOPLE).await;
    let web = connect(&server.url("web", "shop")).await.unwrap();

    let harmless = "GRANT ALL ON lastro.users TO stranger; GRANT SELECT ON lastro.users TO staff;
        ALTER ROLE stranger SET session_replication_role = replica;
        ALTER TABLE lastro.banks OWNER TO deployer; ALTER FUNCTION lastro.refuse() OWNER TO postgres";
    run(&admin, harmless).await;
    assert_eq!(verify(&web, &history).await.unwrap().findings, []);

    for (damage, object) in DAMAGES {
        run(&admin, damage).await;
        let found = verify(&web, &history).await.unwrap();
        assert!(found.findings.iter().any(|it| it.object == object), "{damage}: {found}");
        run(&admin, &found.repair()).await;
        assert_eq!(verify(&web, &history).await.unwrap().findings, [], "{damage}");
    }
}

#[tokio::test]
async fn the_owners_default_privileges_change_nothing_in_a_step_and_outlast_it() {
    let (db, history) = (TestDatabase::empty().await, History::lastro());
    run(
        db.owner(),
        "ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
        ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC",
    )
    .await;
    history.up(db.owner()).await.unwrap();
    assert_eq!(verify(db.owner(), &history).await.unwrap().findings, []);
    run(db.owner(), "CREATE FUNCTION later() RETURNS int RETURN 1").await;
    let is_open = "has_function_privilege('public', 'later()', 'EXECUTE')";
    assert_eq!(value(db.owner(), is_open).await, "false");
}
