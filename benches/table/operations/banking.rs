//! The calls of `lastro::banking`.

use lastro::At;
use lastro::banking::*;
use lastro::tenancy::BrokerId;

use super::probe::{Probe, call};
use super::{fresh, page};
use crate::harness::Result;
use crate::world::Member;

fn bank_of(member: Member) -> BankId {
    BankId(member.group % 20 + 1)
}

pub async fn read(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let (own, login) = (it.tenant, BankUserId(it.group));
    call!(probe, banks(page()));
    call!(probe, bank_by_code("bank-1")).ok_or("no bank")?;
    call!(probe, bank_user(own, login));
    call!(probe, bank_users(own, page()));
    call!(probe, find_bank_user(own, bank_of(it), &format!("login{login}"))).ok_or("no login")?;
    call!(probe, free_bank_users(own, bank_of(it), At::Now, lastro::Page::first(1)));
    call!(probe, holder(own, login, "2024-06-01T00:00:00Z".parse().map(At::Instant)?)).ok_or("no holder")?;
    call!(probe, held_by(own, BrokerId(it.group), At::Now, page()));
    call!(probe, credentials_of(own, login, page()));
    call!(probe, active_version(own, login, "password")).ok_or("no version")?;
    Ok(())
}

pub async fn write(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let (own, broker) = (it.tenant, BrokerId(it.group));
    let login = call!(probe, create_bank_user(own, bank_of(it), &fresh())).id;
    call!(probe, assign(own, login, broker));
    call!(probe, hand_over(own, login, broker));
    call!(probe, release(own, login));
    let secret = Secret { sealed: &[7; 48], key_id: "key-1" };
    let credential = call!(probe, create_credential(own, login, "password", secret)).credential_id;
    call!(probe, rotate_credential(own, credential, secret));
    call!(probe, revoke_credential(own, credential));
    Ok(())
}

pub async fn on_platform(probe: &mut Probe<'_>) -> Result<()> {
    call!(probe, create_bank(&fresh(), "New"));
    Ok(())
}
