//! The mix. Each operation gives the facts that must outlive its acknowledgement.

mod mail;
mod members;

use lastro::access::{self, Reach, Record, Scope};
use lastro::audit::{self, NewEvent, NewTask, TaskError};
use lastro::banking::{self, Secret};
use lastro::mail::abandon_queued;
use lastro::tenancy::{self, AccountChange, Editor};
use lastro::{Actor, At, Db, Error, Result};
use uuid::Uuid;

use crate::client::Client;
use crate::ledger::Fact;
use crate::stage::{PERMISSIONS, Tenant};

fn any<T: Copy>(choices: &[T]) -> T {
    choices[fastrand::usize(..choices.len())]
}

fn address() -> String {
    format!("{}@example.test", Uuid::new_v4().simple())
}

fn actor(t: &Tenant) -> Result<Actor> {
    Ok(any(&[Actor::System, Actor::System, Actor::Member(t.members.any()?)]))
}

/// A read leaves none, nor does a write that a later one may undo.
fn no_fact<T>(_: T) -> Vec<Fact> {
    Vec::new()
}

impl Client {
    /// What a tenant transaction may not do, or what commits on its own.
    pub async fn globally(&self, t: &Tenant) -> Result<Vec<Fact>> {
        let (db, user, code) = (&self.db, self.stage.users.any()?, any(&PERMISSIONS).code);
        Ok(match fastrand::u8(..24) {
            0..=3 => {
                let row = tenancy::create_account(db, "Guest", Some(&address())).await?;
                self.stage.users.add(row.id);
                vec![Fact::row("users", row.id, "created_at", row.created_at).unless("users", row.id)]
            }
            4..=6 => {
                vec![self.ledger.deleting("users", user.0, tenancy::delete_account(db, Editor::Platform, user)).await?]
            }
            7 => {
                let email = address();
                let change = AccountChange { name: None, email: Some(Some(&email)) };
                no_fact(tenancy::change_account(db, Editor::Platform, user, change).await?)
            }
            8 if fastrand::u8(..4) == 0 => no_fact(tenancy::suspend_tenant(db, t.id).await?),
            8..=11 => no_fact(tenancy::resume_tenant(db, t.id).await?),
            12 => no_fact(access::sync_permissions(db, &PERMISSIONS).await?),
            13 => no_fact(access::lower_ceiling(db, code, Scope::Tenant, Some(Reach::Team)).await?),
            14 => no_fact(access::grant_platform_profile(db, user, self.stage.platform_profile).await?),
            15 => no_fact(access::revoke_platform_profile(db, user).await?),
            16 => no_fact(audit::abandon_overdue(db).await?),
            17 if fastrand::u8(..4) == 0 => no_fact(abandon_queued(db, Some(t.id)).await?),
            17..=19 => no_fact(self.mailer.send(t.id, t.attempts.any()?).await?),
            _ => {
                let deadline = std::time::Duration::from_millis(any(&[1, 1_000]));
                let task = NewTask { deadline, ..NewTask::new(Uuid::from_u128(fastrand::u128(..3)), "fetch") };
                match audit::run_task(db, t.id, task, async |run| Ok::<_, Error>(run)).await {
                    Ok(run) => vec![Fact::exists("task_executions", format!("id = {run} AND result = '{run}'"))],
                    Err(
                        TaskError::NotStarted(error) | TaskError::Failed(error) | TaskError::NotRecorded { error, .. },
                    ) => return Err(error),
                }
            }
        })
    }

    pub async fn in_tenant(&self, db: &dyn Db, t: &Tenant) -> Result<Vec<Fact>> {
        match fastrand::u8(..10) {
            0..=2 => self.on_members(db, t).await,
            3 => on_access(db, t).await,
            4 => on_banking(db, t).await,
            5 | 6 => self.on_affiliations(db, t).await,
            _ => mail::on_mail(db, t).await,
        }
    }
}

async fn on_access(db: &dyn Db, t: &Tenant) -> Result<Vec<Fact>> {
    let (member, code, reach) =
        (t.members.any()?, any(&PERMISSIONS).code, any(&[Reach::Own, Reach::Team, Reach::Tenant]));
    Ok(match fastrand::u8(..8) {
        0 => {
            let row = access::create_profile(db, t.id, None, &address()).await?;
            t.profiles.add(row.id);
            Vec::new()
        }
        1 => no_fact(access::delete_profile(db, t.id, t.profiles.any()?).await?),
        2 | 3 => no_fact(access::grant(db, t.id, actor(t)?, any(&[t.profile, t.profiles.any()?]), code, reach).await?),
        4 => no_fact(access::revoke(db, t.id, any(&[t.profile, t.profiles.any()?]), code).await?),
        5 => no_fact(access::can(db, t.id, member, code, Record::default()).await?),
        6 => no_fact(access::grants_of(db, t.id, member).await?),
        _ => {
            // All clients give the same key during one tenth of a second.
            let key = Uuid::from_u128(lastro::chrono::Utc::now().timestamp_millis() as u128 / 100);
            let row = audit::record_event(db, t.id, NewEvent::new(key, "ticked")).await?;
            vec![Fact::row("events", row.id, "created_at", row.created_at)]
        }
    })
}

async fn on_banking(db: &dyn Db, t: &Tenant) -> Result<Vec<Fact>> {
    let (login, (broker, _), secret) =
        (t.bank_users.any()?, t.brokers.any()?, Secret { sealed: b"sealed", key_id: "key" });
    let choice = fastrand::u8(..11);
    Ok(match choice {
        0..=3 => {
            let row = match choice {
                0 => banking::assign(db, t.id, login, broker).await?,
                _ => banking::hand_over(db, t.id, login, broker).await?,
            };
            vec![Fact::row("bank_assignments", row.id, "starts_at", row.starts_at)]
        }
        4 => no_fact(banking::release(db, t.id, login).await?),
        5 => no_fact(banking::holder(db, t.id, login, At::Now).await?),
        6 => {
            let row = banking::revoke_credential(db, t.id, t.credentials.any()?).await?;
            vec![Fact::row("credentials", row.id, "revoked_at", row.revoked_at)]
        }
        _ => {
            let row = match choice {
                7 => banking::create_credential(db, t.id, login, any(&["password", "token"]), secret).await?,
                _ => banking::rotate_credential(db, t.id, t.credentials.any()?, secret).await?,
            };
            t.credentials.add(row.credential_id);
            vec![Fact::row("credential_versions", row.id, "starts_at", row.starts_at)]
        }
    })
}
