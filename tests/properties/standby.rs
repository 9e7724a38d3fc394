//! What only reads works on a hot standby.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use lastro::migration::local::Server;
use lastro::migration::{History, verify::verify_data};
use lastro::{Error, TenantTransaction};
use sea_orm::ConnectionTrait;

use crate::calls::{READS, WRITES};
use crate::draw::{Draw, Plan};
use crate::fixture::Fixture;

#[tokio::test]
async fn every_read_and_verify_work_on_a_hot_standby_and_every_write_is_turned_away() {
    let server = Server::temporary().await.unwrap();
    let owner = lastro::connect(&server.create_database("shop").await.unwrap()).await.unwrap();
    History::lastro().up(&owner).await.unwrap();
    let f = Fixture::new(&owner).await.unwrap();
    owner.execute_unprepared("CREATE ROLE web LOGIN IN ROLE shop_service").await.unwrap();
    server.stop().await.unwrap();
    fs::write(server.data_folder().join("standby.signal"), "").unwrap();
    fs::set_permissions(server.data_folder().join("standby.signal"), Permissions::from_mode(0o666)).unwrap();
    server.start().await.unwrap();

    let (db, good) = (lastro::connect(&server.url("web", "shop")).await.unwrap(), Draw::new(Plan::None));
    lastro::check_migrated(&db).await.unwrap();
    assert!(verify_data(&db, &History::lastro()).await.unwrap().is_clean());
    let tx = TenantTransaction::begin(&db, f.tenant).await.unwrap();
    for call in READS {
        (call.run)(&db, &f, &good).await.unwrap_or_else(|error| panic!("{}: {error}", call.name));
        let confined = (call.run)(&tx, &f, &good).await;
        assert_eq!(confined.is_ok(), call.name != "platform_can", "{}: {confined:?}", call.name);
    }
    for call in WRITES {
        let result = (call.run)(&db, &f, &good).await;
        let is_read_only = matches!(&result, Err(Error::Driver(fault)) if fault.sqlstate() == Some("25006"));
        assert!(is_read_only, "{}: {result:?}", call.name);
    }
}
