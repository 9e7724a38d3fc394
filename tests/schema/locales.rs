//! Folding and the text rules give the same answers whatever the database's locale.

use lastro::entity::tenancy::{LoginKind, MembershipId};
use lastro::migration::{History, connect};
use lastro::sea_orm::ConnectionTrait;
use lastro::testing::Server;
use lastro::{TenantId, tenancy};

use crate::case::{check, read};
use crate::routine;
use crate::world::{ROWS, World, texts};

/// A digest of what the column's own expression makes of each character up to U+3000.
const NORMALIZED: &str = "SELECT md5(string_agg({}, ',' ORDER BY n))
    FROM generate_series(1, 12288) n, chr(n) AS value, lower('username') AS kind";

async fn world_in(server: &Server, name: &str, locale: &str) -> World {
    let owner = connect(&server.create_database("first").await.unwrap()).await.unwrap();
    let role = &texts(&owner, "SELECT current_user::text").await[0];
    let superuser = connect(&server.superuser_url("first")).await.unwrap();
    let create = format!("CREATE DATABASE {name} OWNER {role} TEMPLATE template0 {locale}");
    superuser.execute_unprepared(&create).await.unwrap();
    let owner = connect(&server.url(role, name)).await.unwrap();
    History::lastro().up(&owner).await.unwrap();
    owner.execute_unprepared(ROWS).await.unwrap();
    World::on(server, name).await
}

#[tokio::test]
async fn logins_are_normalised_alike_under_the_c_and_a_turkish_locale() {
    let server = Server::temporary().await.unwrap();
    let plain = world_in(&server, "plain", "LOCALE 'C'").await;
    let turkish = world_in(&server, "turkish", "LOCALE_PROVIDER icu ICU_LOCALE 'tr-TR'").await;
    assert_eq!(texts(&turkish.service, "SELECT lower('I')").await, ["ı"]);

    let expression =
        "SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                      WHERE attname = 'normalized_value'";
    let mut digests = Vec::new();
    for world in [&plain, &turkish] {
        let (db, tenant, kind) = (&world.service, TenantId(1), LoginKind::Username);
        let login = tenancy::add_login(db, tenant, MembershipId(11), kind, " IRÍS.Í ").await.unwrap();
        assert_eq!(login.normalized_value, "irís.í");
        let found = tenancy::find_login(db, tenant, kind, "IrÍs.í").await.unwrap();
        assert_eq!(found, Some(login));
        assert_eq!(tenancy::find_login(db, tenant, kind, "ırís.í").await.unwrap(), None);

        let normalized = &texts(db, expression).await[0];
        digests.push(texts(db, &NORMALIZED.replace("{}", normalized)).await);
    }
    assert_eq!(digests[0], digests[1]);

    let mut cases = [read("tenancy"), routine::cases()].concat();
    cases.retain(|case| case.rule.ends_with("_check") || case.rule.ends_with("live_key"));
    check(&turkish, &cases).await;
}
