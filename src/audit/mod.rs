//! The permanent trail: events, and the runs of the application's tasks.
//!
//! ```no_run
//! use lastro::audit::{self, NewEvent, NewTask};
//! # use lastro::{TenantId, sea_orm::DatabaseConnection, uuid::Uuid};
//!
//! # async fn demo(db: &DatabaseConnection, tenant: TenantId) -> Result<(), Box<dyn std::error::Error>> {
//! let event = audit::record_event(db, tenant, NewEvent::new(Uuid::new_v4(), "statement.requested")).await?;
//!
//! let task = NewTask { event: Some(event.id), ..NewTask::new(Uuid::new_v4(), "statement.fetch") };
//! let lines = audit::run_task(db, tenant, task, |_run| async { Ok::<_, lastro::Error>(42) }).await?;
//! # Ok(()) }
//! ```

mod events;
mod executions;
mod outcome;
mod task;
mod trail;

pub use events::{NewEvent, record_event};
pub use executions::{NewTask, abandon_overdue};
pub use lastro_entity::audit::{EventId, ExecutionStatus, TaskExecutionId};
pub use outcome::Failure;
pub use task::{TaskError, run_task};
pub use trail::{EventFilter, ExecutionFilter, Moment, event, events, execution, executions};
