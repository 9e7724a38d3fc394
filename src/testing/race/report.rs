//! What came of a race.

use std::fmt::{self, Display, Formatter};

use sea_orm::{IsolationLevel, sqlx};

use super::{Side, Step};

/// How a transaction ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It committed.
    Committed,
    /// A rule refused it. This is the rule's name, or the message of a trigger that gave none.
    Refused(String),
    /// It failed to serialize, so its caller would run it again.
    Conflicted,
    /// Each waited for the other, and this one was stopped.
    Deadlocked,
}

/// One order of steps at one pair of isolation levels, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The level of each side.
    pub isolation: [IsolationLevel; 2],
    /// The steps, in the order in which they were sent. Those of a blocked side come later than
    /// planned, and those of a side that has failed are left out.
    pub steps: Vec<(Side, Step)>,
    /// How each side ended.
    pub endings: [Ending; 2],
    /// The sides that committed, in that order.
    pub commits: Vec<Side>,
    /// Whether one side had to wait for the other.
    pub blocked: bool,
    /// Whether the invariant was false afterwards.
    pub leaked: bool,
}

impl Display for Run {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ([first, second], [one, other]) = (&self.isolation, &self.endings);
        write!(f, "First ({first}) {one:?}, Second ({second}) {other:?}, after")?;
        self.steps.iter().try_for_each(|(side, step)| write!(f, " {side:?}.{step:?}"))
    }
}

/// Every run of a race. It displays as the totals, and then each leak.
#[derive(Clone, Debug)]
#[must_use = "a leak is no error: assert that there is none"]
#[non_exhaustive]
pub struct RaceReport {
    /// The runs, by pair of isolation levels and then by order.
    pub runs: Vec<Run>,
}

impl RaceReport {
    /// The runs that broke the invariant.
    pub fn leaks(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.leaked)
    }

    /// The runs that ended in a deadlock.
    pub fn deadlocks(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.endings.contains(&Ending::Deadlocked))
    }
}

impl Display for RaceReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let blocked = self.runs.iter().filter(|run| run.blocked).count();
        let (runs, deadlocked, leaked) = (self.runs.len(), self.deadlocks().count(), self.leaks().count());
        write!(f, "{runs} runs: {blocked} blocked, {deadlocked} deadlocked, {leaked} leaked")?;
        self.leaks().try_for_each(|run| write!(f, "\n  {run}"))
    }
}

/// Why a race could not be run. It is made for tests, so it repeats what the server said.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RaceError {
    /// A side has no statement.
    #[error("the {0:?} transaction has no statement: give it one")]
    Empty(Side),
    /// The setup failed.
    #[error("the setup failed; it runs before every run, so it must make fresh rows each time: {0}")]
    Setup(sqlx::Error),
    /// A side fails with no rival.
    #[error("the {0:?} transaction fails even alone, so the race would prove nothing: {1}")]
    FailsAlone(Side, sqlx::Error),
    /// The invariant is no query for one boolean.
    #[error("the invariant must select true or false: {0}")]
    Invariant(sqlx::Error),
    /// The invariant does not hold after the setup.
    #[error("the invariant is false before either transaction has run: correct it or the setup")]
    FalseFromStart,
    /// A step failed, but not by a rule, a conflict or a deadlock.
    #[error("{1:?} of the {0:?} transaction failed, but not by a rule or a conflict: {2}")]
    Step(Side, Step, sqlx::Error),
    /// The database could not be reached.
    #[error("the database did not answer: {0}")]
    Driver(#[from] sqlx::Error),
}
