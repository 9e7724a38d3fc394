use lastro::banking::{self, Sealed, Secret};
use lastro::entity::banking::{bank_assignments, bank_users, banks, credentials};
use lastro::sea_orm::{ConnectionTrait, EntityTrait, QueryOrder};
use lastro::{At, Page, TenantTransaction};

use crate::world::{World, count, not_found, refused};

async fn assert_gapless(w: &World, periods: usize) {
    let all = bank_assignments::Entity::find().order_by_asc(bank_assignments::Column::Id).all(w.db()).await.unwrap();
    assert_eq!(all.len(), periods);
    assert!(all.windows(2).all(|pair| pair[0].ends_at == Some(pair[1].starts_at)));
    assert_eq!(all[periods - 1].ends_at, None);
}

#[tokio::test]
async fn a_report_finds_its_login_by_bank_and_user_name() {
    let w = World::new().await;
    let bank = banking::create_bank(w.db(), "FB", "First Bank").await.unwrap();
    refused(banking::create_bank(w.db(), "fb ", "Again").await, banks::CODE_KEY);
    let login = banking::create_bank_user(w.db(), w.tenant, bank.id, "Acme.01").await.unwrap();
    banking::create_bank_user(w.db(), w.other.tenant, bank.id, "Acme.01").await.unwrap();

    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    refused(banking::create_bank_user(&tx, w.tenant, bank.id, " Acme.01").await, bank_users::USERNAME_KEY);
    assert_eq!(banking::bank_by_code(&tx, "Fb").await.unwrap().as_ref(), Some(&bank));
    assert_eq!(banking::find_bank_user(&tx, w.tenant, bank.id, "Acme.01\r\n").await.unwrap().as_ref(), Some(&login));
    assert_eq!(banking::bank_user(&tx, w.tenant, login.id).await.unwrap(), login);
    assert_eq!(banking::bank_users(&tx, w.tenant, Page::default()).await.unwrap().items, [login]);
    assert_eq!(banking::banks(&tx, Page::default()).await.unwrap().items, [bank]);
}

#[tokio::test]
async fn who_held_a_login_has_one_answer_at_every_instant() {
    let w = World::new().await;
    let (tenant, login, north, south) = (w.tenant, w.bank_login().await, w.broker().await, w.broker().await);
    let bank = banking::bank_user(w.db(), tenant, login).await.unwrap().bank_id;
    let holder = async |at| banking::holder(w.db(), tenant, login, at).await.unwrap().map(|held| held.broker_id);
    let free =
        async |at| banking::free_bank_users(w.db(), tenant, bank, at, Page::default()).await.unwrap().items.len();

    not_found(banking::hand_over(w.db(), tenant, login, south).await, "assignment");
    let first = banking::assign(w.db(), tenant, login, north).await.unwrap();
    refused(banking::assign(w.db(), tenant, login, south).await, bank_assignments::ONE_OPEN_KEY);
    let second = banking::hand_over(w.db(), tenant, login, south).await.unwrap();
    let tick = chrono::Duration::microseconds(1);
    assert_eq!(holder((first.starts_at - tick).into()).await, None);
    assert_eq!(holder((second.starts_at - tick).into()).await, Some(north));
    assert_eq!(holder(second.starts_at.into()).await, Some(south));
    assert_eq!(free(At::Now).await, 0);
    assert_eq!(banking::held_by(w.db(), tenant, south, At::Now, Page::default()).await.unwrap().items, [second]);

    not_found(banking::release(w.db(), w.other.tenant, login).await, "bank user");
    banking::release(w.db(), tenant, login).await.unwrap();
    not_found(banking::release(w.db(), tenant, login).await, "assignment");
    assert_eq!((holder(At::Now).await, free(At::Now).await, free(first.starts_at.into()).await), (None, 1, 0));
}

#[tokio::test]
async fn a_transaction_that_began_before_another_hand_over_leaves_no_gap() {
    let w = World::new().await;
    let (tenant, login, north, south) = (w.tenant, w.bank_login().await, w.broker().await, w.broker().await);
    banking::assign(w.db(), tenant, login, north).await.unwrap();
    let early = TenantTransaction::begin(w.db(), tenant).await.unwrap();
    banking::hand_over(w.db(), tenant, login, south).await.unwrap();
    banking::hand_over(&early, tenant, login, north).await.unwrap();
    early.commit().await.unwrap();
    assert_gapless(&w, 3).await;
}

#[tokio::test]
async fn sixteen_hand_overs_at_once_all_succeed_in_some_order() {
    let w = World::new().await;
    let (login, broker) = (w.bank_login().await, w.broker().await);
    banking::assign(w.db(), w.tenant, login, broker).await.unwrap();
    let hand_overs = (0..16).map(|_| banking::hand_over(w.db(), w.tenant, login, broker));
    futures_util::future::try_join_all(hand_overs).await.unwrap();
    assert_gapless(&w, 17).await;
}

#[tokio::test]
async fn a_hand_over_stays_after_the_start_when_the_clock_went_back() {
    let w = World::new().await;
    let (login, broker) = (w.bank_login().await, w.broker().await);
    banking::assign(w.db(), w.tenant, login, broker).await.unwrap();
    w.db()
        .execute_unprepared("UPDATE lastro.bank_assignments SET starts_at = now() + interval '1 minute'")
        .await
        .unwrap();
    banking::hand_over(w.db(), w.tenant, login, broker).await.unwrap();
    assert_gapless(&w, 2).await;
}

#[tokio::test]
async fn a_credential_has_one_active_version_until_it_is_revoked() {
    let w = World::new().await;
    let (tenant, login) = (w.tenant, w.bank_login().await);
    let secret = |sealed| Secret { sealed, key_id: "2027" };
    let tx = TenantTransaction::begin(w.db(), tenant).await.unwrap();
    let first = banking::create_credential(&tx, tenant, login, "password", secret(b"one")).await.unwrap();
    let credential = first.credential_id;
    refused(banking::create_credential(&tx, tenant, login, "password", secret(b"x")).await, credentials::LIVE_KEY);
    banking::rotate_credential(&tx, tenant, credential, secret(b"two")).await.unwrap();
    let third = banking::rotate_credential(&tx, tenant, credential, secret(b"three")).await.unwrap();
    tx.commit().await.unwrap();

    assert_eq!((first.version, third.version, &third.sealed_secret), (1, 3, &Sealed(b"three".to_vec())));
    assert_eq!(banking::active_version(w.db(), tenant, login, "password").await.unwrap(), Some(third));
    let joined = "lastro.credential_versions a JOIN lastro.credential_versions b ON b.starts_at = a.ends_at";
    assert_eq!(count(w.db(), joined).await, 2);

    banking::revoke_credential(w.db(), tenant, credential).await.unwrap();
    assert_eq!(banking::active_version(w.db(), tenant, login, "password").await.unwrap(), None);
    not_found(banking::rotate_credential(w.db(), tenant, credential, secret(b"late")).await, "credential");
    banking::create_credential(w.db(), tenant, login, "password", secret(b"anew")).await.unwrap();
    assert_eq!(banking::credentials_of(w.db(), tenant, login, Page::default()).await.unwrap().items.len(), 2);
}
