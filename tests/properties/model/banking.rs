//! Banks, their logins, who holds those, and their credentials.

use lastro::Db;
use lastro::banking::{self, BankId, BankUserId, Secret};
use lastro::tenancy::BrokerId;

use super::run::Run;

#[derive(Clone, Copy)]
pub struct Assignment {
    login: BankUserId,
    broker: BrokerId,
}

#[derive(Clone)]
pub struct Credential {
    login: BankUserId,
    kind: String,
    /// The number and secret of the active version, until it is revoked.
    active: Option<(i32, Vec<u8>)>,
}

fn any_bank(run: &mut Run) -> BankId {
    run.among(run.world.banks.keys().copied().collect::<Vec<_>>())
}

pub async fn bank(run: &mut Run, db: &dyn Db) {
    let (code, name) = (run.code(), run.name());
    let known = run.world.banks.iter().find(|(_, other)| **other == code.clean).map(|(id, _)| *id);
    run.agree("bank_by_code", banking::bank_by_code(db, &code.text).await.map(|row| row.map(|row| row.id)), known);
    let grounds = [
        run.global(),
        (code.bad, "banks_code_check"),
        (name.bad, "banks_name_check"),
        (known.is_some(), "banks_code_key"),
    ];
    let row = run.judge("create_bank", banking::create_bank(db, &code.text, &name.text).await, &grounds);
    run.world.banks.extend(row.map(|row| (row.id, code.clean)));
    let expected = run.world.banks.clone();
    run.agree_on_list("banks", async |page| banking::banks(db, page).await, |row| (row.id, row.code), expected).await;
}

pub async fn login(run: &mut Run, db: &dyn Db) {
    let (tenant, bank, name) = (run.tenant, any_bank(run), run.name());
    let key = (bank, name.clean);
    let known = run.here().bank_users.iter().find(|(_, other)| **other == key).map(|(id, _)| *id);
    let found = banking::find_bank_user(db, tenant, bank, &name.text).await;
    run.agree("find_bank_user", found.map(|row| row.map(|row| row.id)), known);
    let grounds = [
        (name.bad, "bank_users_username_check"),
        (!run.world.banks.contains_key(&bank), "bank_users_bank_fkey"),
        (known.is_some(), "bank_users_username_key"),
    ];
    let row = run.judge("create_bank_user", banking::create_bank_user(db, tenant, bank, &name.text).await, &grounds);
    run.here().bank_users.extend(row.map(|row| (row.id, key)));
}

pub async fn lend(run: &mut Run, db: &dyn Db) {
    let (tenant, login, broker) = (run.tenant, run.id(|t| &t.bank_users), run.id(|t| &t.brokers));
    let t = run.here();
    let held = t.assignments.iter().any(|assignment| assignment.login == login);
    let unknown = (!t.bank_users.contains_key(&login), "no bank user");
    let foreign = (!t.brokers.contains_key(&broker), "bank_assignments_broker_fkey");
    let free = (!held, "no assignment");
    let opened = match run.rng.u8(..3) {
        0 => {
            let grounds = [unknown, foreign, (held, "bank_assignments_one_open_key")];
            run.judge("assign", banking::assign(db, tenant, login, broker).await, &grounds).map(Some)
        }
        1 => {
            let row =
                run.judge("hand_over", banking::hand_over(db, tenant, login, broker).await, &[unknown, foreign, free]);
            if let Some(row) = &row {
                let just_before = row.starts_at - chrono::Duration::microseconds(1);
                let last = banking::holder(db, tenant, login, just_before.into()).await.unwrap();
                assert_eq!(last.unwrap().ends_at, Some(row.starts_at), "a hand-over leaves no gap");
            }
            row.map(Some)
        }
        _ => run.judge("release", banking::release(db, tenant, login).await, &[unknown, free]).map(|()| None),
    };
    if let Some(opened) = opened {
        run.here().assignments.retain(|assignment| assignment.login != login);
        run.here().assignments.extend(opened.map(|_| Assignment { login, broker }));
    }
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (tenant, bank, login, broker) = (run.tenant, any_bank(run), run.id(|t| &t.bank_users), run.id(|t| &t.brokers));
    let (t, (at, then)) = (run.here().clone(), run.moment());
    let holder = |login| then.assignments.iter().find(|held| held.login == login).map(|held| held.broker);

    let found = banking::bank_user(db, tenant, login).await.map(|row| (row.bank_id, row.username));
    run.agree_on_row("bank_user", found, t.bank_users.get(&login).cloned(), "no bank user");
    let list = async |page| banking::bank_users(db, tenant, page).await;
    run.agree_on_list("bank_users", list, |row| row.id, t.bank_users.keys().copied()).await;

    let found = banking::holder(db, tenant, login, at).await.map(|row| row.map(|row| row.broker_id));
    run.agree("holder", found, holder(login));
    let list = async |page| banking::held_by(db, tenant, broker, at, page).await;
    let expected = then.assignments.iter().filter(|held| held.broker == broker).map(|held| held.login);
    run.agree_on_list("held_by", list, |row| row.bank_user_id, expected).await;
    let list = async |page| banking::free_bank_users(db, tenant, bank, at, page).await;
    let free = t.bank_users.iter().filter(|(id, (of, _))| *of == bank && holder(**id).is_none());
    run.agree_on_list("free_bank_users", list, |row| row.id, free.map(|(id, _)| *id)).await;

    let list = async |page| banking::credentials_of(db, tenant, login, page).await;
    let own = t.credentials.iter().filter(|(_, credential)| credential.login == login);
    let expected = own.map(|(id, credential)| (*id, credential.active.is_none()));
    run.agree_on_list("credentials_of", list, |row| (row.id, row.revoked_at.is_some()), expected).await;
}

pub async fn credential(run: &mut Run, db: &dyn Db) {
    let (tenant, login, kind, sealed) = (run.tenant, run.id(|t| &t.bank_users), run.code(), run.steps.to_be_bytes());
    let own = run.here().credentials.values().filter(|other| other.login == login && other.kind == kind.clean);
    let active = own.filter_map(|credential| credential.active.clone()).next_back();
    let found = banking::active_version(db, tenant, login, &kind.text).await;
    run.agree("active_version", found.map(|row| row.map(|row| (row.version, row.sealed_secret.0))), active.clone());

    let result =
        banking::create_credential(db, tenant, login, &kind.text, Secret { sealed: &sealed, key_id: "key" }).await;
    let grounds = [
        (kind.bad, "credentials_kind_check"),
        (!run.here().bank_users.contains_key(&login), "credentials_bank_user_fkey"),
        (active.is_some(), "credentials_live_key"),
    ];
    if let Some(row) = run.judge("create_credential", result, &grounds) {
        let credential = Credential { login, kind: kind.clean, active: Some((1, sealed.into())) };
        run.here().credentials.insert(row.credential_id, credential);
    }
}

pub async fn change_credential(run: &mut Run, db: &dyn Db) {
    let (tenant, sealed) = (run.tenant, run.steps.to_be_bytes());
    let id = run.id_where(|t| &t.credentials, |credential| credential.active.is_some());
    let active = run.here().credentials.get(&id).and_then(|credential| credential.active.clone());
    let grounds = [(active.is_none(), "no credential")];
    let next = if run.odds(4) {
        run.judge("revoke_credential", banking::revoke_credential(db, tenant, id).await, &grounds).map(|_| None)
    } else {
        let result = banking::rotate_credential(db, tenant, id, Secret { sealed: &sealed, key_id: "key" }).await;
        run.judge("rotate_credential", result, &grounds).map(|row| {
            assert_eq!(row.version, active.unwrap().0 + 1);
            Some((row.version, sealed.into()))
        })
    };
    if let Some(next) = next {
        run.here().credentials.get_mut(&id).unwrap().active = next;
    }
}
