//! What `verify` found.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What `verify` found. It holds no value of any row.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What is wrong, in the order in which to repair it.
    pub findings: Vec<Finding>,
    /// What a reader of the findings should know, and is no fault itself.
    pub notes: Vec<String>,
}

/// One way in which a database falls short.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of fault it is.
    pub problem: Problem,
    /// What it concerns, such as `check users_name_check of lastro.users`.
    pub object: String,
    /// What should be there.
    pub expected: String,
    /// What is there.
    pub found: String,
    /// The SQL that repairs it, once the repairs before it have run. Where a person must decide, it is a comment.
    pub repair: String,
}

/// The sorts of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    /// It is not there.
    Missing,
    /// It is there, but defined otherwise.
    Changed,
    /// It is defined as it should be, but switched off, left unchecked or opened up.
    Weakened,
    /// It should not be there, and can refuse, alter or expose rows.
    Unexpected,
    /// Rows break it.
    Broken,
}

impl Finding {
    pub(super) fn new(
        problem: Problem,
        object: impl ToString,
        expected: impl ToString,
        found: impl ToString,
        repair: impl ToString,
    ) -> Self {
        Self {
            problem,
            object: object.to_string(),
            expected: expected.to_string(),
            found: found.to_string(),
            repair: repair.to_string(),
        }
    }
}

impl Report {
    /// Whether nothing is wrong.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    /// Every repair, as one script.
    pub fn repair(&self) -> String {
        self.findings.iter().map(|finding| format!("{}\n", finding.repair)).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { problem, object, expected, found, repair } in &self.findings {
            writeln!(f, "{}: {object}", format!("{problem:?}").to_lowercase())?;
            // The repair is not indented: pasted, that would change the body of a function.
            let indented = |text: &str| text.replace('\n', "\n    ");
            writeln!(f, "  expected: {}\n  found:    {}\n  repair:\n{repair}\n", indented(expected), indented(found))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        match self.findings.len() {
            0 => writeln!(f, "the database enforces everything in the snapshot"),
            1 => writeln!(f, "1 finding"),
            count => writeln!(f, "{count} findings"),
        }
    }
}
