//! Findings that are accepted, each for a stated reason.

use std::str::FromStr;

use super::{Finding, LINTS};
use crate::catalog::text;
use crate::{Error, Result};

/// Lastro's own, which hold in every database that has its tables.
const BACKBONE: &str = include_str!("backbone.txt");

/// Accepted findings. As text, each is a line `LINT OBJECT: REASON`, and a line that starts with `#` is a comment.
///
/// ```
/// let exemptions: lastro_migration::lint::Exemptions =
///     "key-not-identity public.countries: the ISO code is the key".parse()?;
/// # Ok::<(), lastro_migration::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Exemptions(Vec<(&'static str, String)>);

impl FromStr for Exemptions {
    type Err = Error;

    fn from_str(file: &str) -> Result<Self> {
        let lines = (1..).zip(file.trim_start_matches('\u{FEFF}').lines().map(str::trim));
        let exemptions = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(|(number, line)| {
            let refuse = |problem: &str| Error::Refused(format!("line {number} of the exemptions {problem}"));
            let parts = text::split_once(line, ":").filter(|(_, reason)| !reason.trim().is_empty());
            let (lint, object) = parts
                .and_then(|(head, _)| head.trim().split_once(char::is_whitespace))
                .ok_or_else(|| refuse("needs a reason; write it as `LINT OBJECT: REASON`"))?;
            let names = LINTS.map(|(name, _)| name);
            let known = names.into_iter().find(|name| name.eq_ignore_ascii_case(lint));
            Ok((
                known.ok_or_else(|| refuse(&format!("names no lint; they are {}", names.join(", "))))?,
                object.trim().into(),
            ))
        });
        exemptions.collect::<Result<_>>().map(Self)
    }
}

impl Exemptions {
    /// The exemptions that come with Lastro's own tables, and always apply.
    pub fn backbone() -> Self {
        BACKBONE.parse().expect("the backbone's exemptions are well formed")
    }

    /// Takes out the findings that are accepted, and adds one for each exemption that accepted none.
    pub(super) fn apply(&self, findings: &mut Vec<Finding>, was_linted: impl Fn(&str) -> bool) {
        let covers = |(lint, object): &(&str, String), finding: &Finding| {
            finding.lint == *lint && super::is_typed_as(&finding.object, object)
        };
        let stale = self.0.iter().filter(|it| was_linted(&it.1) && !findings.iter().any(|finding| covers(it, finding)));
        let stale: Vec<_> = stale
            .map(|(lint, object)| Finding {
                lint: "stale-exemption",
                object: object.clone(),
                message: format!("{lint} no longer finds it; remove the exemption"),
            })
            .collect();
        let backbone = Self::backbone();
        findings.retain(|finding| !self.0.iter().chain(&backbone.0).any(|it| covers(it, finding)));
        findings.extend(stale);
    }
}
