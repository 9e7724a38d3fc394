//! The permanent trail of events and task runs.

pub mod events;
pub mod task_executions;

pub use events::EventId;
pub use task_executions::ExecutionStatus;
pub use task_executions::TaskExecutionId;

use crate::declare::Domain;

pub(crate) fn domain() -> Domain {
    Domain::new("audit", "The permanent trail of events and task runs.")
        .table(events::Entity)
        .table(task_executions::Entity)
}
