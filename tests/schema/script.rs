//! Reads SQL files in which each statement follows a `/* mark */`, under `-- rule NAME` headings.

use std::fs;
use std::path::Path;

/// What stands under one heading.
pub struct Section {
    pub rule: String,
    /// Each mark, with its SQL.
    pub parts: Vec<(String, String)>,
}

/// The sections of a file beside this one, or of every file in a folder, however deep.
pub fn read(path: impl AsRef<Path>) -> Vec<Section> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/schema").join(path);
    if path.is_file() {
        return parse(&fs::read_to_string(path).unwrap());
    }
    let entries = fs::read_dir(path).unwrap();
    entries.flat_map(|entry| read(entry.unwrap().path())).collect()
}

fn parse(text: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for line in text.lines() {
        if let Some(rule) = line.strip_prefix("-- rule ") {
            sections.push(Section { rule: rule.trim().into(), parts: Vec::new() });
        } else if !line.is_empty() && !line.starts_with("--") {
            let parts = &mut sections.last_mut().expect("SQL follows a heading").parts;
            match line.strip_prefix("/* ").and_then(|rest| rest.split_once(" */")) {
                Some((mark, sql)) => parts.push((mark.into(), sql.trim().into())),
                None => parts.last_mut().expect("SQL follows a mark").1 += &format!("\n{line}"),
            }
        }
    }
    sections
}
