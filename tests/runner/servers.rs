//! Temporary servers.

use std::os::unix::fs::PermissionsExt;

use lastro::migration::connect;
use lastro::testing::{Server, ServerOptions};

use crate::fixtures::*;

#[tokio::test]
async fn a_server_is_open_to_this_user_alone_and_is_gone_when_dropped() {
    let server = Server::temporary().await.unwrap();
    let db = connect(&server.superuser_url("postgres")).await.unwrap();
    assert_eq!(value::<String>(&db, "SHOW listen_addresses").await, "");
    let folder = server.socket_folder().to_owned();
    assert_eq!(value::<String>(&db, "SHOW unix_socket_directories").await, folder.to_str().unwrap());
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(server.data_folder().starts_with(&folder));

    drop(server);
    assert!(!folder.exists());
    assert!(db.ping().await.is_err());
}

#[tokio::test]
async fn a_durable_server_recovers_from_a_crash_at_the_same_url() {
    let server = ServerOptions::default().durable().start().await.unwrap();
    let url = server.create_database("shop").await.unwrap();
    let db = connect(&url).await.unwrap();
    assert_eq!(value::<String>(&db, "SHOW fsync").await, "on");
    run(&db, "CREATE TABLE kept AS SELECT 1").await;
    server.crash().await.unwrap();
    assert!(connect(&url).await.is_err());
    server.start().await.unwrap();
    assert_says(std::fs::read_to_string(server.log_file()).unwrap(), "automatic recovery in progress");
    server.stop().await.unwrap();
    server.start().await.unwrap();
    assert_eq!(count(&connect(&url).await.unwrap(), "kept").await, 1);
}

#[tokio::test]
async fn a_server_that_will_not_start_shows_its_log() {
    let error = ServerOptions::default().setting("no_such_setting", "1").start().await.unwrap_err();
    assert_says(error, "unrecognized configuration parameter \"no_such_setting\"");
}
