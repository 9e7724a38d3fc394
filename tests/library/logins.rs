use lastro::entity::tenancy::user_logins;
use lastro::tenancy::{self, LoginKind::*};

use crate::world::{World, not_found, refused};

#[tokio::test]
async fn spellings_of_one_login_collide_and_are_found() {
    let w = World::new().await;
    let (first, second) = (w.acme.owner, w.member().await);
    for (kind, stored, typed) in [
        (Email, "ana@example.test", " ANA@example.test "),
        (Username, "jos\u{e9}", "jose\u{301}"),
        (Username, "ÇÃO", "ção\r\n"),
        (Username, "ｆｕｌｌ", "full"),
        (Cpf, "012.345.678-90", "01234567890"),
        (Phone, "+55 (11) 3000-0000", "+551130000000"),
        (Phone, "+1\u{a0}202\u{2011}555\u{2013}0100", "+1.202.555.0100"),
    ] {
        let login = tenancy::add_login(w.db(), w.tenant, first, kind, stored).await.unwrap();
        refused(tenancy::add_login(w.db(), w.tenant, second, kind, typed).await, user_logins::LIVE_KEY);
        assert_eq!(tenancy::find_login(w.db(), w.tenant, kind, typed).await.unwrap(), Some(login), "{typed}");
        assert_eq!(tenancy::find_login(w.db(), w.other.tenant, kind, typed).await.unwrap(), None);
    }
}

#[tokio::test]
async fn a_malformed_login_is_refused_with_its_cause() {
    let w = World::new().await;
    for (kind, value, rule, cause) in [
        (Email, "\u{200f}ana@example.test", user_logins::VISIBLE, "invisible character"),
        (Email, "ana.example.test", user_logins::EMAIL, "`@`"),
        (Username, "\u{430}na", user_logins::LATIN, "Latin-1"),
        (Cpf, "12.345.678-90", user_logins::CPF, "11 digits"),
        (Phone, "11 3000-0000", user_logins::PHONE, "country code"),
    ] {
        let error = tenancy::add_login(w.db(), w.tenant, w.acme.owner, kind, value).await.unwrap_err();
        assert_eq!(error.rule(), Some(rule));
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_retired_login_and_a_suspended_tenant_find_nobody() {
    let w = World::new().await;
    let find = async || tenancy::find_login(w.db(), w.tenant, Username, "ana").await.unwrap().map(|login| login.id);
    let old = tenancy::add_login(w.db(), w.tenant, w.acme.owner, Username, "ana").await.unwrap().id;
    not_found(tenancy::retire_login(w.db(), w.other.tenant, old).await, "login");
    tenancy::retire_login(w.db(), w.tenant, old).await.unwrap();
    assert_eq!(find().await, None);

    let new = tenancy::add_login(w.db(), w.tenant, w.member().await, Username, "ana").await.unwrap().id;
    assert_eq!(find().await, Some(new));
    tenancy::suspend_tenant(w.db(), w.tenant).await.unwrap();
    assert_eq!(find().await, None);
}
