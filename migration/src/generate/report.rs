//! What `generate` did, and what it leaves to the author.

use std::fmt;

use lastro_entity::declare::Schema;
use serde::Serialize;

use super::project::Files;
use super::rules;
use crate::catalog::Catalog;

/// What `generate` did, and what it leaves to the author.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Generated {
    /// The files that it wrote or removed.
    pub files: Vec<String>,
    /// The statements of the new step that lock or scan a table, or fail on some rows.
    pub cautions: Vec<String>,
    /// What is still owed, refused or out of date, each with what to do.
    pub findings: Vec<String>,
}

impl Generated {
    /// Whether the entities, the steps and the snapshot now agree.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    pub(super) fn hold_rules(&mut self, schema: &Schema, catalog: &Catalog, files: &Files) {
        let last =
            files.keys().rev().find_map(|path| path.strip_prefix("steps/")?.split('/').next()).unwrap_or_default();
        for (rule, file) in rules::unwritten(schema, catalog) {
            self.findings.push(format!(
                "`{rule}` is declared, but no step enforces it: write it in sql/{last}/{file} and run `generate`, \
                 or, if that step was deployed, start another with `generate NAME`"
            ));
        }
        for key in rules::undeclared(schema, catalog) {
            self.findings
                .push(format!("{key} belongs to no declared rule: declare it in its entity, or drop it in a step"));
        }
    }
}

impl fmt::Display for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, lines) in [("wrote", &self.files), ("caution:", &self.cautions), ("error:", &self.findings)] {
            lines.iter().try_for_each(|line| writeln!(f, "{label} {line}"))?;
        }
        if self.files.is_empty() && self.is_clean() {
            writeln!(f, "the entities, the steps and the snapshot agree")?;
        }
        Ok(())
    }
}
