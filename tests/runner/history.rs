//! Reading a history's files.

use std::fs;

use lastro::migration::History;

use crate::fixtures::{NOTES, assert_says, notes};

fn checksums(history: &History) -> Vec<String> {
    history.steps().unwrap().iter().map(|step| step.checksum().to_owned()).collect()
}

#[test]
fn a_checkout_with_crlf_and_a_byte_order_mark_has_the_same_checksums() {
    let saved = NOTES.map(|(path, text)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    assert_eq!(checksums(&History::new("notes", saved)), checksums(&notes(&[])));
}

#[test]
fn a_checksum_covers_the_sidecar_but_not_the_way_down() {
    let original = checksums(&notes(&[]));
    assert_ne!(checksums(&notes(&[("sql/0001_notes/policies.sql", "")]))[0], original[0]);
    assert_eq!(checksums(&notes(&[("steps/0001_notes/down.sql", "")])), original);
}

#[test]
fn sidecar_files_run_in_the_order_of_their_kinds() {
    let history = notes(&[("sql/0001_notes/procedures.sql", ""), ("sql/0001_notes/exclusions.sql", "")]);
    let sidecar = history.steps().unwrap()[0].sidecar();
    let files: Vec<_> = sidecar.iter().map(|file| &file.path()["sql/0001_notes/".len()..]).collect();
    assert_eq!(files, ["procedures.sql", "exclusions.sql", "triggers.sql", "policies.sql"]);
}

#[test]
fn a_file_that_would_not_run_as_meant_is_refused_by_name() {
    for (path, text, expected) in [
        ("sql/0001_notes/trigger.sql", "", "sql/0001_notes/trigger.sql would never run"),
        ("sql/0002_tag/triggers.sql", "", "sql/0002_tag would never run"),
        ("steps/3_late/up.sql", "", "four digits"),
        ("steps/0002_other/up.sql", "", "0002_other and 0002_tags have the same number"),
        ("steps/0003_half/down.sql", "", "steps/0003_half has no up.sql"),
        ("steps/0003_own/up.sql", "SELECT 1;\ncommit;", "up.sql:2: a step may not begin or end"),
        ("steps/0003_latin/up.sql", "-- caf\u{fffd}", "is not UTF-8"),
    ] {
        assert_says(notes(&[(path, text)]).steps().unwrap_err(), expected);
    }
}

#[test]
fn a_sidecar_past_the_last_step_waits_for_its_step() {
    assert_eq!(checksums(&notes(&[("sql/0003_next/triggers.sql", "")])), checksums(&notes(&[])));
}

#[test]
fn the_embedded_backbone_is_what_is_on_disk() {
    let history = History::lastro();
    let on_disk = history.reread().unwrap();
    assert!(history.files().eq(on_disk.files()));
    assert!(!history.steps().unwrap().is_empty());
}

#[test]
fn hidden_files_and_a_sql_crates_sources_are_no_part_of_a_history() {
    let project = tempfile::tempdir().unwrap();
    let others = [("sql/src/lib.rs", ""), ("sql/Cargo.toml", ""), ("steps/0001_notes/.DS_Store", "")];
    for (path, text) in NOTES.into_iter().chain(others) {
        let path = project.path().join(path.replace("steps/", "migration/steps/"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let read = notes(&[]).with_folder(project.path().join("migration")).reread().unwrap();
    assert!(read.files().eq(notes(&[]).files()));
}
