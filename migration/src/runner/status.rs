//! What the runner reports: where a database stands, and what a run changed.

use std::fmt::{self, Display, Formatter};

use sea_orm::ConnectionTrait;
use serde::Serialize;

use super::Ledger;
use crate::{History, Result};

/// Where a database stands, step by step.
#[derive(Debug, Clone, Serialize)]
pub struct Status {
    /// Lastro's steps and then the application's, in order.
    pub steps: Vec<StepStatus>,
}

/// Where one step stands.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StepStatus {
    /// The history's name.
    pub history: String,
    /// The step's name.
    pub step: String,
    /// How the database and the program compare.
    pub state: State,
    /// When it was applied, in RFC 3339.
    pub applied_at: Option<String>,
}

/// How the database and the program compare on one step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Applied, as the program has it.
    Applied,
    /// Not yet applied.
    Pending,
    /// Applied, but the program's copy has changed since.
    Edited,
    /// Applied by a newer program, after this one's last step. That is no error.
    Newer,
    /// Applied, in a place where the program has another step.
    Diverged,
}

impl History {
    /// Compares a database with this history and its base. It writes nothing and takes no lock.
    pub async fn status(&self, db: &impl ConnectionTrait) -> Result<Status> {
        let ledger = Ledger::read(db).await?;
        let mut steps = Vec::new();
        for layer in self.layers() {
            let (ours, applied) = (layer.steps()?, ledger.of(layer));
            let line = |step: &str, state, applied_at| StepStatus {
                history: layer.name().into(),
                step: step.into(),
                state,
                applied_at,
            };
            for (place, theirs) in applied.iter().enumerate() {
                let state = match ours.get(place) {
                    None => State::Newer,
                    Some(step) if step.name() != theirs.step => State::Diverged,
                    Some(step) if step.checksum() != theirs.checksum => State::Edited,
                    Some(_) => State::Applied,
                };
                steps.push(line(&theirs.step, state, Some(theirs.applied_at.clone())));
            }
            let pending = ours.iter().filter(|step| applied.iter().all(|it| it.step != step.name()));
            steps.extend(pending.map(|step| line(step.name(), State::Pending, None)));
        }
        Ok(Status { steps })
    }
}

impl Status {
    /// Whether `up` would refuse this database, for an edited or a diverged step.
    pub fn has_conflict(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.state, State::Edited | State::Diverged))
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for StepStatus { history, step, state, .. } in &self.steps {
            let (word, remark) = match state {
                State::Applied => ("applied", ""),
                State::Pending => ("pending", ""),
                State::Edited => ("edited", " (changed since it was applied; restore its files)"),
                State::Newer => ("newer", " (applied by a newer program)"),
                State::Diverged => ("diverged", " (this program has another step in its place)"),
            };
            writeln!(f, "{word:<9}{history} {step}{remark}")?;
        }
        Ok(())
    }
}

/// What one run did, in the order in which it did it.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Changes {
    /// The steps that it reverted.
    pub reverted: Vec<Change>,
    /// The steps that it applied. Those that another run got to first are not among them.
    pub applied: Vec<Change>,
}

/// A step that was applied or reverted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The history's name.
    pub history: String,
    /// The step's name.
    pub step: String,
}

impl Changes {
    pub(super) fn add_applied(&mut self, history: &History, step: &str) {
        tracing::debug!(history = history.name(), step, "applied");
        self.applied.push(Change { history: history.name().into(), step: step.into() });
    }

    pub(super) fn add_reverted(&mut self, history: &History, step: &str) {
        self.reverted.push(Change { history: history.name().into(), step: step.into() });
    }
}

impl Display for Changes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.reverted.is_empty() && self.applied.is_empty() {
            return writeln!(f, "no step to run");
        }
        for (word, changes) in [("reverted", &self.reverted), ("applied", &self.applied)] {
            for Change { history, step } in changes {
                writeln!(f, "{word:<9}{history} {step}")?;
            }
        }
        Ok(())
    }
}
