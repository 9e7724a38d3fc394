//! Logins at banks' portals: who holds each one when, and its sealed secrets.
//!
//! ```no_run
//! use lastro::{At, banking};
//! # use lastro::{TenantId, tenancy::BrokerId};
//!
//! # async fn demo(db: &dyn lastro::Db, tenant: TenantId, north: BrokerId, south: BrokerId) -> lastro::Result<()> {
//! let bank = banking::create_bank(db, "001", "First Bank").await?;
//! let login = banking::create_bank_user(db, tenant, bank.id, "acme.01").await?;
//! let first = banking::assign(db, tenant, login.id, north).await?;
//! banking::hand_over(db, tenant, login.id, south).await?;
//!
//! let then = banking::holder(db, tenant, login.id, At::Instant(first.starts_at)).await?;
//! assert_eq!(then.map(|held| held.broker_id), Some(north));
//! # Ok(()) }
//! ```

mod assignments;
mod banks;
mod credentials;

pub use assignments::{assign, free_bank_users, hand_over, held_by, holder, release};
pub use banks::{bank_by_code, bank_user, bank_users, banks, create_bank, create_bank_user, find_bank_user};
pub use credentials::{
    Secret, active_version, create_credential, credentials_of, revoke_credential, rotate_credential,
};
pub use lastro_entity::banking::{BankAssignmentId, BankId, BankUserId, CredentialId, CredentialVersionId, Sealed};
