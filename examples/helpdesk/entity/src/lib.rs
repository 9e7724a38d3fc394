//! The helpdesk's own tables.

use std::sync::LazyLock;

use lastro::entity::declare::{Domain, Schema};

pub mod replies;
pub mod tickets;

/// Their declarations, on top of Lastro's.
pub fn schema() -> &'static Schema {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
        let support = Domain::new("support", "What members ask for, and the answers.")
            .table(tickets::Entity)
            .table(replies::Entity);
        Schema::on(lastro::entity::schema(), [support]).expect("the declarations are right")
    });
    &SCHEMA
}
