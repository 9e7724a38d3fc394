//! What a profile can be granted. Each tenant decides who gets what, and how far it reaches.

use lastro::access::{Permission, Reach, Scope};

pub const READ: Permission = permission("tickets.read", "see a ticket");
pub const WRITE: Permission = permission("tickets.write", "open or reply to a ticket");
pub const CLOSE: Permission = permission("tickets.close", "close a ticket");

pub const CATALOGUE: [Permission; 3] = [READ, WRITE, CLOSE];

const fn permission(code: &'static str, description: &'static str) -> Permission<'static> {
    Permission { code, description, ceilings: &[(Scope::Tenant, Reach::Tenant)] }
}
