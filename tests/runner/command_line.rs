//! The commands that take a database.

use lastro::testing::TestDatabase;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::fixtures::*;

#[tokio::test]
async fn the_commands_take_the_arguments_that_sea_orm_cli_passes() {
    let (db, all) = (TestDatabase::empty().await, backbone_steps().len());
    for (arguments, reverted, applied) in [
        (&["up", "-n", "2", "-v"][..], 0, 2),
        (&["down", "-n", "1"], 1, 0),
        (&["up"], 0, all - 1),
        (&["refresh"], all, all),
        (&["fresh"], all, all),
        (&["reset"], all, 0),
    ] {
        let mut command = lastro(arguments);
        let report = json(command.env("DATABASE_URL", db.owner_url()).env("DATABASE_SCHEMA", "public")).await;
        let length = |key: &str| report[key].as_array().unwrap().len();
        assert_eq!((length("reverted"), length("applied")), (reverted, applied), "{arguments:?}");
    }
    assert_says(succeed(&mut lastro(&["-u", db.owner_url(), "status"])).await, "pending  lastro 0001_tenancy");
}

#[tokio::test]
async fn an_edited_step_is_a_finding_for_status_and_stops_up() {
    let db = TestDatabase::new().await;
    run(db.owner(), "UPDATE lastro.migrations SET checksum = '' WHERE step = '0002_access'").await;
    let status = finish(&mut lastro(&["status", "-u", db.service_url()])).await;
    assert_eq!(status.status, 1);
    assert_says(status.out, "edited   lastro 0002_access");
    let up = finish(&mut lastro(&["up", "-u", db.owner_url()])).await;
    assert_eq!(up.status, 2);
    assert_says(up.err, "step 0002_access of lastro was edited");
}

#[tokio::test]
async fn lastro_destroy_must_name_the_database() {
    let db = TestDatabase::new().await;
    run(db.service(), "INSERT INTO lastro.users (name) VALUES ('Ana')").await;
    let mut fresh = lastro(&["fresh", "-u", db.owner_url()]);
    assert_eq!(finish(fresh.env("LASTRO_DESTROY", "1")).await.status, 2);
    assert_eq!(count(db.owner(), "lastro.users").await, 1);
    succeed(fresh.env("LASTRO_DESTROY", db.name())).await;
    assert_eq!(count(db.owner(), "lastro.users").await, 0);
}

#[tokio::test]
async fn a_command_that_cannot_run_says_what_to_do() {
    for (arguments, expected) in [
        (&["up"][..], "set DATABASE_URL or pass -u URL"),
        (&["roles", "-u", " "], "set DATABASE_URL or pass -u URL"),
        (&["status", "-u", "shop"], "write postgres://"),
        (&["up", "-s", "other"], "leave out -s"),
        (&["generate", "tickets"], "migration/Cargo.toml -- generate tickets"),
        (&[], "Usage"),
    ] {
        let ended = finish(&mut lastro(arguments)).await;
        assert_eq!((ended.status, &*ended.out), (2, ""), "{arguments:?}");
        assert_says(ended.err, expected);
    }
}

#[tokio::test]
async fn the_url_may_come_from_a_dotenv_file_saved_on_windows() {
    let (db, folder) = (TestDatabase::new().await, tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join(".env"), format!("\u{feff}DATABASE_URL='{}'\r\n", db.service_url())).unwrap();
    let status = json(lastro(&["status"]).current_dir(&folder)).await;
    assert_eq!(status["steps"][0]["state"], "applied");
}

#[tokio::test]
async fn no_output_repeats_a_password() {
    // It declines TLS and hangs up, so that connecting fails at once.
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            client.read_exact(&mut [0; 8]).await.unwrap();
            client.write_all(b"N").await.unwrap();
        }
    });
    for url in [
        format!("postgres://ana:hunter2@{address}/shop"),
        format!("postgres://{address}/shop?password=hunter2&colour=hunter2"),
        format!("postgres://ana:hunter2@{address}/shop?sslmode=nonsense"),
        format!("mysql://ana:hunter2@{address}/shop"),
        format!("postgres://ana:x/hunter2@{address}/shop"),
        format!("host={} password=hunter2", address.ip()),
    ] {
        let url = &*url;
        for arguments in
            [&["up", "-v", "-u", url][..], &["up", url], &["up", "-n", url], &[url], &["status"], &["--help"]]
        {
            let ended = finish(lastro(arguments).env("DATABASE_URL", url)).await;
            assert!(!format!("{ended:?}").contains("hunter2"), "{ended:?}");
            assert_eq!(ended.status, if arguments == ["--help"] { 0 } else { 2 }, "{ended:?}");
        }
    }
}

#[tokio::test]
async fn a_local_server_that_is_not_running_is_named_by_its_socket() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().display();
    let url = format!("postgres:///shop?host={folder}");
    let ended = finish(&mut lastro(&["status", "-u", &url])).await;
    assert_says(ended.err, &format!("no PostgreSQL answered at the socket in {folder}"));
}

#[tokio::test]
async fn the_exit_status_is_the_same_when_nobody_reads_the_output() {
    for (arguments, expected) in [(["status"], 2), (["--help"], 0)] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = lastro(&arguments);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().await.unwrap().code(), Some(expected));
    }
}
