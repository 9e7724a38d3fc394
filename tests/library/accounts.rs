use lastro::access::{self, Reach};
use lastro::entity::tenancy::{tenants, users};
use lastro::sea_orm::TransactionTrait;
use lastro::tenancy::{self, AccountChange, Editor, LoginKind, NewMember, NewTenant, TenantStatus};
use lastro::{Actor, Page, ROLE_LIMITS, TenantTransaction};

use crate::world::{World, count, not_found, refused, violation};

#[tokio::test]
async fn a_tenant_is_created_with_its_profile_and_owner_or_not_at_all() {
    let w = World::new().await;
    let new = NewTenant { slug: " Beta\r\n", name: " Beta ", profile_name: "All", owner: w.account().await };
    let beta = tenancy::create_tenant(w.db(), new).await.unwrap();

    let found = tenancy::tenant_by_slug(w.db(), "BETA ").await.unwrap().unwrap();
    assert_eq!((found.id, found.slug.as_str(), found.name.as_str()), (beta.tenant, "beta", "Beta"));
    let owner = tenancy::member(w.db(), beta.tenant, beta.owner).await.unwrap();
    assert!(owner.is_owner && owner.access_profile_id == beta.profile && owner.user_id == new.owner);

    refused(tenancy::create_tenant(w.db(), new).await, tenants::SLUG_KEY);
    let blank = tenancy::create_tenant(w.db(), NewTenant { slug: "gamma", profile_name: " ", ..new }).await;
    assert_eq!(violation(blank).table(), "access_profiles");
    assert_eq!(tenancy::tenant_by_slug(w.db(), "gamma").await.unwrap(), None);
}

#[tokio::test]
async fn a_tenant_with_no_owner_cannot_resume() {
    let w = World::new().await;
    assert_eq!(tenancy::suspend_tenant(w.db(), w.tenant).await.unwrap().status, TenantStatus::Suspended);
    tenancy::set_owner(w.db(), w.tenant, Actor::System, w.acme.owner, false).await.unwrap();

    let tx = w.db().begin().await.unwrap();
    refused(tenancy::resume_tenant(&tx, w.tenant).await, tenants::HAS_OWNER);
    tenancy::set_owner(&tx, w.tenant, Actor::System, w.acme.owner, true).await.unwrap();
    tenancy::resume_tenant(&tx, w.tenant).await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(tenancy::tenant(w.db(), w.tenant).await.unwrap().status, TenantStatus::Active);
}

#[tokio::test]
async fn an_address_is_one_account_however_it_is_typed() {
    let w = World::new().await;
    let ana = tenancy::create_account(w.db(), "Ana", Some("ana@example.test")).await.unwrap();
    refused(tenancy::create_account(w.db(), "Ana", Some(" ANA@example.test ")).await, users::EMAIL_KEY);
    assert_eq!(tenancy::account_by_email(w.db(), " ANA@example.test\r\n").await.unwrap(), Some(ana));

    let hidden = tenancy::create_account(w.db(), "Bia", Some("\u{200f}bia@example.test")).await;
    assert!(hidden.unwrap_err().to_string().contains("invisible character"));
}

#[tokio::test]
async fn only_the_user_or_the_platform_changes_an_account() {
    let w = World::new().await;
    let (user, stranger) = (w.user_of(w.acme.owner).await, w.account().await);
    let change = AccountChange { name: None, email: Some(Some("new@example.test")) };

    refused(tenancy::change_account(w.db(), Editor::User(stranger), user, change).await, users::OWN_EMAIL);
    refused(tenancy::delete_account(w.db(), Editor::User(user), stranger).await, users::OWN_EMAIL);
    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    refused(tenancy::change_account(&tx, Editor::Platform, user, change).await, ROLE_LIMITS);
    tx.commit().await.unwrap();

    tenancy::change_account(w.db(), Editor::User(user), user, change).await.unwrap();
    let rename = AccountChange { name: Some("Ana"), email: None };
    let renamed = tenancy::change_account(w.db(), Editor::Platform, user, rename).await.unwrap();
    assert_eq!((renamed.name.as_str(), renamed.email.as_deref()), ("Ana", Some("new@example.test")));
    let clear = AccountChange { name: None, email: Some(None) };
    assert_eq!(tenancy::change_account(w.db(), Editor::Platform, user, clear).await.unwrap().email, None);
}

#[tokio::test]
async fn deleting_an_account_takes_all_that_hangs_from_it_in_every_tenant() {
    let w = World::new().await;
    let member = w.member().await;
    let user = w.user_of(member).await;
    let elsewhere = NewMember { user, profile: w.other.profile, is_owner: true };
    tenancy::add_member(w.db(), w.other.tenant, Actor::System, elsewhere).await.unwrap();
    let team = tenancy::create_team(w.db(), w.tenant, "Sales").await.unwrap().id;
    tenancy::join_team(w.db(), w.tenant, member, team).await.unwrap();
    w.link(member, w.broker().await, Reach::Own).await;
    tenancy::add_login(w.db(), w.tenant, member, LoginKind::Username, "ana").await.unwrap();
    let staff = access::create_platform_profile(w.db(), "Staff").await.unwrap().id;
    access::grant_platform_profile(w.db(), user, staff).await.unwrap();
    let tenants = tenancy::tenants_of(w.db(), user, Page::default()).await.unwrap().items;
    assert_eq!(tenants.iter().map(|tenant| tenant.id).collect::<Vec<_>>(), [w.tenant, w.other.tenant]);

    tenancy::delete_account(w.db(), Editor::User(user), user).await.unwrap();
    not_found(tenancy::account(w.db(), user).await, "account");
    not_found(tenancy::delete_account(w.db(), Editor::Platform, user).await, "account");
    assert_eq!(count(w.db(), "lastro.memberships").await, 2);
}

#[tokio::test]
async fn the_last_owners_account_cannot_be_deleted() {
    let w = World::new().await;
    let user = w.user_of(w.acme.owner).await;
    refused(tenancy::delete_account(w.db(), Editor::Platform, user).await, tenants::HAS_OWNER);
    assert_eq!(tenancy::account(w.db(), user).await.unwrap().id, user);
}
