//! The commands, as a user runs them.

use std::process::Command;

use lastro_migration::testing::TestDatabase;
use serde_json::Value;
use tempfile::TempDir;

use crate::project::{assert_holds, run};

/// The exit status, and all that was printed.
fn lastro(arguments: &[&str]) -> (i32, String) {
    let mut program = Command::new(env!("CARGO_BIN_EXE_lastro-migration"));
    let output = program.args(arguments).env("DATABASE_URL", "").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn json(arguments: &[&str]) -> (i32, Value) {
    let (status, text) = lastro(&[arguments, &["--json"]].concat());
    (status, serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}")))
}

#[tokio::test]
async fn verify_lint_and_census_exit_with_0_when_fine_and_1_on_findings() {
    let db = TestDatabase::new().await;
    let url = db.service_url();
    for command in [&["verify"][..], &["verify", "--data"], &["lint"], &["census"]] {
        let (status, text) = lastro(&[command, &["-u", url]].concat());
        assert_eq!(status, 0, "{text}");
    }
    let exclusions = || json(&["census", "-u", url]).1["exclusions"].as_u64().unwrap();
    let before = exclusions();
    run(db.owner(), "ALTER TABLE lastro.membership_teams DROP CONSTRAINT membership_teams_live_excl").await;
    assert_eq!(exclusions(), before - 1);
    let (status, report) = json(&["verify", "-u", url]);
    assert_eq!((status, report["findings"][0]["problem"].as_str()), (1, Some("missing")));
    let (status, report) = json(&["lint", "-u", url]);
    assert_eq!((status, report["findings"][0]["lint"].as_str()), (1, Some("period-can-overlap")));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "period-can-overlap lastro.membership_teams.starts_at: being rebuilt").unwrap();
    assert_eq!(lastro(&["lint", "-u", url, "--exemptions", file.path().to_str().unwrap()]).0, 0);
}

#[test]
fn without_a_database_they_say_so_and_exit_with_2() {
    for command in ["verify", "lint", "census"] {
        let (status, text) = lastro(&[command]);
        assert_eq!(status, 2);
        assert_holds(&text, &["set DATABASE_URL"]);
    }
}

#[test]
fn generate_starts_a_server_of_its_own() {
    let (status, report) = json(&["generate", "--check"]);
    assert_eq!((status, report["findings"].as_array()), (0, Some(&Vec::new())));
}

#[test]
fn docs_needs_no_database_and_replaces_or_removes_only_its_own_pages() {
    let folder = TempDir::new().unwrap();
    let (out, page) = (folder.path().to_str().unwrap(), |name: &str| folder.path().join(name));
    assert_eq!(lastro(&["docs", "--out", out, "--check"]).0, 1);
    assert_eq!(lastro(&["docs", "--out", out]).0, 0);
    assert_eq!(lastro(&["docs", "--out", out, "--check"]).0, 0);
    let tenancy = std::fs::read_to_string(page("tenancy.md")).unwrap();
    assert_holds(
        &tenancy,
        &["```mermaid", "| `memberships_live_key` | unique | a user has one live membership in a tenant |"],
    );
    assert_holds(tenancy.split_once("## Left to the application").unwrap().1, &["memberships_owner_rule"]);

    std::fs::rename(page("tenancy.md"), page("former.md")).unwrap();
    assert_eq!(lastro(&["docs", "--out", out]).0, 0);
    assert!(page("tenancy.md").exists() && !page("former.md").exists());
    std::fs::write(page("README.md"), "Mine.").unwrap();
    assert_eq!(lastro(&["docs", "--out", out]).0, 2);
    assert_eq!(std::fs::read_to_string(page("README.md")).unwrap(), "Mine.");
}
