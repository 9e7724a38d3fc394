//! One call of each operation that runs on any connection. With good arguments, each succeeds on
//! the fixture.

use futures_util::future::LocalBoxFuture;
use lastro::access::{Permission, Reach, Record, Scope};
use lastro::audit::{EventFilter, ExecutionFilter, NewEvent};
use lastro::banking::Secret;
use lastro::mail::{
    About, ActingAs, Content, Filter, MAX_BATCH, NewAffiliation, NewNotification, OldAttempt, OldDelivery, OldOutcome,
    Purpose, Request, Requester, ScopeContext, Show,
};
use lastro::tenancy::{AccountChange, Editor, LoginKind, NewMember, NewTenant};
use lastro::{Actor, Db, limits};
use uuid::Uuid;

use crate::draw::Draw;
use crate::fixture::{ADDRESS, Fixture, HELD, UNUSED};

pub struct Call {
    pub name: &'static str,
    pub run: for<'a> fn(&'a dyn Db, &'a Fixture, &'a Draw) -> LocalBoxFuture<'a, lastro::Result<()>>,
}

/// The arguments leave out the connection. They may use the fixture, the draw and the tenant, under
/// the three names given first.
macro_rules! calls {
    ($f:ident, $d:ident, $t:ident; $($domain:ident::$operation:ident($($argument:expr),*);)+) => {
        &[$(Call {
            name: stringify!($operation),
            #[allow(unused_variables)]
            run: |db, $f, $d| Box::pin(async move {
                let $t = || $d.id($f.tenant);
                lastro::$domain::$operation(db, $($argument),*).await.map(drop)
            }),
        }),+]
    };
}

pub const READS: &[Call] = calls! { f, d, t;
    tenancy::account(d.id(f.user));
    tenancy::account_by_email(d.text(ADDRESS));
    tenancy::tenant(t());
    tenancy::tenant_by_slug(d.text("acme"));
    tenancy::tenants_of(d.id(f.user), d.page());
    tenancy::member(t(), d.id(f.member));
    tenancy::members(t(), d.page());
    tenancy::membership_of(t(), d.id(f.user));
    tenancy::team(t(), d.id(f.team));
    tenancy::teams(t(), d.page());
    tenancy::team_members(t(), d.id(f.team), d.at(), d.page());
    tenancy::teams_of(t(), d.id(f.member), d.at(), d.page());
    tenancy::broker(t(), d.id(f.broker));
    tenancy::brokers(t(), d.page());
    tenancy::broker_members(t(), d.id(f.broker), d.at(), d.page());
    tenancy::brokers_of(t(), d.id(f.member), d.at(), d.page());
    tenancy::find_login(t(), LoginKind::Email, d.text(ADDRESS));
    tenancy::find_login(f.tenant, LoginKind::Cpf, d.text("01234567890"));
    tenancy::logins_of(t(), d.id(f.member), d.page());

    access::can(t(), d.id(f.member), d.text(HELD),
        Record { owner: Some(d.id(f.admin.member)), team: Some(d.id(f.team)), broker: Some(d.id(f.broker)) });
    access::grants_of(t(), d.id(f.member));
    access::permissions(d.page());
    access::platform_can(d.id(f.user), d.text(HELD));
    access::profile(t(), d.id(f.profile));
    access::profiles(t(), d.page());
    access::profile_grants(t(), d.id(f.profile), d.page());

    banking::bank_by_code(d.text("001"));
    banking::banks(d.page());
    banking::bank_user(t(), d.id(f.bank_user));
    banking::bank_users(t(), d.page());
    banking::find_bank_user(t(), d.id(f.bank), d.text("one"));
    banking::free_bank_users(t(), d.id(f.bank), d.at(), d.page());
    banking::held_by(t(), d.id(f.broker), d.at(), d.page());
    banking::holder(t(), d.id(f.bank_user), d.at());
    banking::active_version(t(), d.id(f.bank_user), d.text("password"));
    banking::credentials_of(t(), d.id(f.bank_user), d.page());

    audit::event(t(), d.id(f.event));
    audit::execution(t(), d.id(f.execution));
    audit::events(t(), EventFilter { name: Some(d.text("opened")), correlation: Some(Uuid::max()),
        caused_by: Some(d.id(f.execution)), since: d.instant(), until: d.instant() }, d.moments());
    audit::executions(t(), ExecutionFilter { task: Some(Uuid::nil()), event: Some(d.id(f.event)),
        correlation: None, since: d.instant(), until: d.instant() }, d.moments());

    mail::campuses(t(), d.page());
    mail::affiliation(t(), d.id(f.affiliation));
    mail::affiliations_of(t(), d.id(f.member), d.page());
    mail::notifications_of(t(), d.id(f.member), Show::Unread, d.page());
    mail::context_of_account(t(), d.id(f.user));
    mail::context_of_affiliation(t(), d.id(f.affiliation));
    mail::attempts(t(), Uuid::nil());
    mail::deliveries(t(), admin(f, d), Filter::default(), d.page());
    mail::delivery(t(), admin(f, d), d.id(f.attempt));
    mail::failed_deliveries(Some(t()), d.page());
};

pub const WRITES: &[Call] = calls! { f, d, t;
    tenancy::create_account(d.text("Dora"), Some(d.text("dora@example.test")));
    tenancy::change_account(Editor::Platform, d.id(f.user),
        AccountChange { name: Some(d.text("Bea")), email: Some(Some(d.text("bea@example.test"))) });
    tenancy::delete_account(Editor::Platform, d.id(f.user));
    tenancy::create_tenant(NewTenant { slug: d.text("beta"), name: d.text("Beta"), profile_name: d.text("All"), owner: d.id(f.user) });
    tenancy::suspend_tenant(t());
    tenancy::resume_tenant(t());
    tenancy::add_member(t(), actor(f, d), NewMember { user: d.id(f.spare_user), profile: d.id(f.profile), is_owner: true });
    tenancy::remove_member(t(), actor(f, d), d.id(f.member));
    tenancy::assign_profile(t(), actor(f, d), d.id(f.member), d.id(f.spare_profile));
    tenancy::set_owner(t(), actor(f, d), d.id(f.member), true);
    tenancy::transfer_ownership(t(), d.id(f.admin.member), d.id(f.member));
    tenancy::create_team(t(), d.text("Support"));
    tenancy::rename_team(t(), d.id(f.team), d.text("Support"));
    tenancy::join_team(t(), d.id(f.admin.member), d.id(f.team));
    tenancy::leave_team(t(), d.id(f.member), d.id(f.team));
    tenancy::create_broker(t(), d.text("South"));
    tenancy::rename_broker(t(), d.id(f.broker), d.text("South"));
    tenancy::link_broker(t(), actor(f, d), d.id(f.admin.member), d.id(f.broker), d.id(f.broker_profile));
    tenancy::unlink_broker(t(), d.id(f.member), d.id(f.broker));
    tenancy::add_login(t(), d.id(f.member), LoginKind::Email, d.text("bea@example.test"));
    tenancy::add_login(f.tenant, f.member, LoginKind::Username, d.text("bia"));
    tenancy::add_login(f.tenant, f.member, LoginKind::Phone, d.text("+551130000000"));
    tenancy::add_login(f.tenant, f.member, LoginKind::Cpf, d.text("01234567890"));
    tenancy::retire_login(t(), d.id(f.login));

    access::sync_permissions(&vec![Permission { code: d.text("people.read"), description: d.text("See people"),
        ceilings: &[(Scope::Tenant, Reach::Own), (Scope::Tenant, Reach::Team)] }; d.count(limits::PERMISSIONS)]);
    access::lower_ceiling(d.text(UNUSED), Scope::Tenant, None);
    access::create_profile(t(), Some(d.id(f.broker)), d.text("Clerk"));
    access::rename_profile(t(), d.id(f.profile), d.text("Clerk"));
    access::delete_profile(t(), d.id(f.spare_profile));
    access::grant(t(), Actor::Member(d.id(f.member)), d.id(f.spare_profile), d.text(HELD), Reach::Own);
    access::grant(f.tenant, Actor::System, f.spare_profile, d.text(HELD), Reach::Own);
    access::revoke(t(), d.id(f.profile), d.text(HELD));
    access::create_platform_profile(d.text("Billing"));
    access::allow_on_platform(d.id(f.platform_profile), d.text(UNUSED));
    access::disallow_on_platform(d.id(f.platform_profile), d.text(HELD));
    access::grant_platform_profile(d.id(f.spare_user), d.id(f.platform_profile));
    access::revoke_platform_profile(d.id(f.user));

    banking::create_bank(d.text("002"), d.text("Second"));
    banking::create_bank_user(t(), d.id(f.bank), d.text("three"));
    banking::assign(t(), d.id(f.spare_bank_user), d.id(f.broker));
    banking::hand_over(t(), d.id(f.bank_user), d.id(f.broker));
    banking::release(t(), d.id(f.bank_user));
    banking::create_credential(t(), d.id(f.bank_user), d.text("token"), secret(d));
    banking::rotate_credential(t(), d.id(f.credential), secret(d));
    banking::revoke_credential(t(), d.id(f.credential));

    audit::record_event(t(), NewEvent { key: Uuid::max(), name: d.text("closed"), payload: d.json(),
        actor: Some(d.id(f.user)), correlation: None, caused_by: Some(d.id(f.execution)), occurred_at: d.instant() });
    audit::record_event(f.tenant, NewEvent { payload: d.json(), ..NewEvent::new(Uuid::nil(), d.text("opened")) });
    audit::abandon_overdue();

    mail::create_campus(t(), d.text("East"));
    mail::rename_campus(t(), d.id(f.spare_campus), d.text("East"));
    mail::delete_campus(t(), d.id(f.spare_campus));
    mail::create_affiliation(t(), actor(f, d), NewAffiliation { member: d.id(f.member), r#type: d.text("student"),
        campus: Some(d.id(f.spare_campus)), email: d.text(ADDRESS) });
    mail::change_affiliation_email(t(), actor(f, d), d.id(f.affiliation), d.text(ADDRESS));
    mail::deactivate_affiliation(t(), actor(f, d), d.id(f.affiliation));
    mail::reactivate_affiliation(t(), actor(f, d), d.id(f.affiliation));
    mail::delete_affiliation(t(), actor(f, d), d.id(f.affiliation));
    mail::notify(t(), NewNotification { member: d.id(f.member), affiliation: Some(d.id(f.affiliation)),
        r#type: d.text("news"), data: &d.json() });
    mail::mark_read(t(), d.id(f.member), d.id(f.notification));
    mail::request(t(), Requester::Person(admin(f, d)), &request(d, About::Notification(Some(d.id(f.notification)))));
    mail::request_many(t(), Requester::Automatic, &copies(request(d, About::AccountCreated(context(f, d))), d));
    mail::retry(t(), Requester::Person(admin(f, d)), d.id(f.attempt));
    mail::abandon_queued(Some(t()));
};

/// Those that only the owner may make.
pub const IMPORTS: &[Call] = calls! { f, d, t;
    mail::import(t(), &copies(old_delivery(f, d), d));
};

fn actor(f: &Fixture, d: &Draw) -> Actor {
    Actor::Member(d.id(f.admin.member))
}

fn admin(f: &Fixture, d: &Draw) -> ActingAs {
    ActingAs { member: d.id(f.admin.member), affiliation: d.id(f.admin.affiliation) }
}

fn secret(d: &Draw) -> Secret<'static> {
    Secret { sealed: d.bytes(), key_id: d.text("key") }
}

/// A batch of an item, which is never both huge and repeated.
fn copies<T: Clone>(item: T, d: &Draw) -> Vec<T> {
    let is_plain = d.chosen().is_empty();
    vec![item; d.count(if is_plain { MAX_BATCH } else { 2 })]
}

fn context(f: &Fixture, d: &Draw) -> ScopeContext {
    ScopeContext {
        user_id: Some(d.id(f.user)),
        affiliation_ids: vec![d.id(f.affiliation)],
        affiliation_types: vec![d.text("teacher").into()],
        campus_ids: vec![d.id(f.spare_campus)],
    }
}

fn content(d: &Draw) -> Content {
    Content::text(d.text("Subject"), d.text("Text")).and_html(d.text("<p>Text"))
}

fn request(d: &Draw, about: About) -> Request {
    Request { key: Uuid::max(), about, recipient: d.text(ADDRESS).into(), content: content(d) }
}

fn old_delivery(f: &Fixture, d: &Draw) -> OldDelivery {
    let failed = OldAttempt {
        outcome: OldOutcome::Failed { at: d.instant(), reason: Some(d.text("bounced").into()) },
        requested_by: Some(d.id(f.affiliation)),
        queued_at: d.instant(),
        provider: Some(d.text("smtp").into()),
        provider_message_id: Some(d.text("1").into()),
    };
    let sent = OldAttempt { outcome: OldOutcome::Sent { at: d.instant() }, ..OldAttempt::default() };
    OldDelivery {
        key: Uuid::max(),
        purpose: Purpose::Notification,
        recipient: d.text(ADDRESS).into(),
        content: Some(content(d)),
        notification: Some(d.id(f.notification)),
        context: Some(context(f, d)),
        attempts: [vec![failed; d.count(3)], vec![sent]].concat(),
    }
}
