//! `dev` and `dev stop`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use lastro::migration::connect;
use tempfile::TempDir;

use crate::fixtures::*;

/// A deep folder that no other account can walk to. Its server is stopped even if a test fails.
struct Project {
    path: PathBuf,
    _root: TempDir,
}

impl Project {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::set_permissions(&root, fs::Permissions::from_mode(0o700)).unwrap();
        let path = root.path().join("a deep, it's \"odd\" pasta é/".repeat(8));
        fs::create_dir_all(path.join("src")).unwrap();
        fs::create_dir(path.join(".git")).unwrap();
        Self { path, _root: root }
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        lastro(&["dev", "stop"]).current_dir(&self.path).as_std_mut().output().unwrap();
    }
}

async fn dev(folder: &Path) -> serde_json::Value {
    json(lastro(&["dev"]).current_dir(folder)).await
}

#[tokio::test]
async fn dev_migrates_a_server_that_outlives_it_and_keeps_its_data_and_url_across_a_stop() {
    let project = Project::new();
    let (first, twin) = tokio::join!(dev(&project.path), dev(&project.path));
    assert_eq!(first["url"], twin["url"]);
    let service_url = first["service_url"].as_str().unwrap();
    run(&connect(service_url).await.unwrap(), "INSERT INTO lastro.users (name) VALUES ('Ana')").await;
    assert!(project.path.join(".lastro/data/PG_VERSION").is_file());

    for was_running in [true, false] {
        let stopped = json(lastro(&["dev", "stop"]).current_dir(project.path.join("src"))).await;
        assert_eq!(stopped["was_running"], was_running);
    }
    assert!(connect(service_url).await.is_err());
    let text = succeed(lastro(&["dev"]).current_dir(&project.path).env("DATABASE_URL", "unused")).await;
    assert_says(text, &format!("DATABASE_URL={}", first["url"].as_str().unwrap()));
    assert_eq!(count(&connect(service_url).await.unwrap(), "lastro.users").await, 1);
}

#[tokio::test]
async fn removing_the_folder_of_a_running_server_starts_afresh() {
    let project = Project::new();
    dev(&project.path).await;
    fs::remove_dir_all(project.path.join(".lastro")).unwrap();
    assert_eq!(dev(&project.path).await["applied"].as_array().unwrap().len(), backbone_steps().len());
}

#[tokio::test]
async fn programs_that_are_missing_or_of_another_version_than_the_data_are_explained() {
    let project = Project::new();
    let ended = finish(lastro(&["dev"]).current_dir(&project.path).env("LASTRO_PG_BIN", &project.path)).await;
    assert_eq!(ended.status, 2);
    assert_says(ended.err, "name the bin folder of PostgreSQL 15 or later");

    fs::create_dir_all(project.path.join(".lastro/data")).unwrap();
    fs::write(project.path.join(".lastro/data/PG_VERSION"), "99\n").unwrap();
    assert_says(finish(lastro(&["dev"]).current_dir(&project.path)).await.err, "was made by PostgreSQL 99");
}
