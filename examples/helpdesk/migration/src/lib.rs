//! The helpdesk's steps, which run after Lastro's.

/// The steps in `steps/` and `../sql/`, and the entities that they were written from.
pub fn history() -> lastro::migration::History {
    lastro::migration::history!("helpdesk", entity::schema)
}
