//! The catalogue, profiles and grants.

use std::collections::BTreeMap;

use lastro::access::{self, Permission, Reach, Scope, StandingGrant};
use lastro::{Db, Error};

use super::run::{Ground, Run};
use super::world::Profile;

const REACHES: [Reach; 5] = [Reach::Own, Reach::Team, Reach::Broker, Reach::Tenant, Reach::Platform];
const SCOPES: [Scope; 3] = [Scope::Broker, Scope::Tenant, Scope::Platform];

/// Never in the catalogue, since it is no code.
const UNKNOWN: &str = "Not a code";

fn reaches(scope: Scope) -> &'static [Reach] {
    match scope {
        Scope::Broker => &[Reach::Own, Reach::Team, Reach::Broker],
        Scope::Tenant => &[Reach::Own, Reach::Team, Reach::Tenant],
        Scope::Platform => &[Reach::Platform],
    }
}

impl Run {
    pub fn permission(&mut self) -> &'static str {
        if self.odds(15) { UNKNOWN } else { self.one(&["orders.read", "orders.write", "people.read"]) }
    }

    pub fn uncatalogued(&self, permission: &str) -> Ground {
        (!self.world.permissions.contains_key(permission), "no permission")
    }

    fn reach(&mut self, scope: Scope) -> Reach {
        if self.odds(8) { self.one(&REACHES) } else { self.one(reaches(scope)) }
    }
}

pub async fn sync(run: &mut Run, db: &dyn Db) {
    let (code, scope) = (run.permission(), run.one(&SCOPES));
    let ceiling = run.reach(scope);
    let result =
        access::sync_permissions(db, &[Permission { code, description: "", ceilings: &[(scope, ceiling)] }]).await;
    let grounds = [
        run.global(),
        (code == UNKNOWN, "permissions_code_check"),
        (!reaches(scope).contains(&ceiling), "permission_allowances_fit_check"),
    ];
    if run.judge("sync_permissions", result, &grounds).is_some() {
        let allowed = reaches(scope).iter().filter(|reach| **reach <= ceiling);
        run.world.permissions.entry(code).or_default().extend(allowed.map(|reach| (scope, *reach)));
    }
}

pub async fn lower(run: &mut Run, db: &dyn Db) {
    let (code, scope) = (run.permission(), run.one(&SCOPES));
    let ceiling = Some(run.reach(scope)).filter(|_| !run.odds(3));
    let above = |at: Scope, reach: Reach| at == scope && Some(reach) > ceiling;
    let mut standing = Vec::new();
    for (&tenant, t) in &run.world.tenants {
        for (&profile, held) in &t.profiles {
            let reach = held.grants.get(code).filter(|reach| above(held.scope(), **reach));
            standing.extend(reach.map(|&reach| StandingGrant::Tenant { tenant, profile, reach }));
        }
    }
    for (&profile, (_, held)) in &run.world.platform_profiles {
        if held.contains(code) && above(Scope::Platform, Reach::Platform) {
            standing.push(StandingGrant::Platform(profile));
        }
    }

    let result = access::lower_ceiling(db, code, scope, ceiling).await;
    if let Err(Error::CeilingInUse(named)) = &result {
        assert_eq!(*named, standing);
    }
    let grounds = [
        run.global(),
        run.uncatalogued(code),
        (ceiling.is_some_and(|reach| !reaches(scope).contains(&reach)), "permission_allowances_fit_check"),
        (!standing.is_empty(), "ceiling in use"),
    ];
    if run.judge("lower_ceiling", result, &grounds).is_some() {
        run.world.permissions.get_mut(code).unwrap().retain(|(at, reach)| !above(*at, *reach));
    }
}

pub async fn profile(run: &mut Run, db: &dyn Db) {
    let (name, broker) = (run.name(), Some(run.id(|t| &t.brokers)).filter(|_| !run.odds(3)));
    let result = access::create_profile(db, run.tenant, broker, &name.text).await;
    let t = run.here();
    let grounds = [
        (name.bad, "access_profiles_name_check"),
        (broker.is_some_and(|broker| !t.brokers.contains_key(&broker)), "access_profiles_broker_fkey"),
        (t.profiles.values().any(|p| p.broker == broker && p.name == name.clean), "access_profiles_name_key"),
    ];
    if let Some(row) = run.judge("create_profile", result, &grounds) {
        run.here().profiles.insert(row.id, Profile { broker, name: name.clean, grants: BTreeMap::new() });
    }
}

pub async fn rename(run: &mut Run, db: &dyn Db) {
    let (id, name) = (run.id(|t| &t.profiles), run.name());
    let result = access::rename_profile(db, run.tenant, id, &name.text).await;
    let profiles = &run.here().profiles;
    let broker = profiles.get(&id).map(|profile| profile.broker);
    let taken = profiles.iter().any(|(other, p)| *other != id && Some(p.broker) == broker && p.name == name.clean);
    let grounds = [
        (broker.is_none(), "no profile"),
        (name.bad, "access_profiles_name_check"),
        (taken, "access_profiles_name_key"),
    ];
    if run.judge("rename_profile", result, &grounds).is_some() {
        run.here().profiles.get_mut(&id).unwrap().name = name.clean;
    }
}

pub async fn delete(run: &mut Run, db: &dyn Db) {
    let id = run.id(|t| &t.profiles);
    let result = access::delete_profile(db, run.tenant, id).await;
    let t = run.here();
    let grounds = [
        (!t.profiles.contains_key(&id), "no profile"),
        (t.members.values().any(|member| member.profile == id), "memberships_profile_fkey"),
        (t.linked.iter().any(|(_, profile)| *profile == id), "membership_brokers_profile_fkey"),
    ];
    if run.judge("delete_profile", result, &grounds).is_some() {
        run.here().profiles.remove(&id);
    }
}

pub async fn grant(run: &mut Run, db: &dyn Db) {
    let (actor, id, code) = (run.actor(), run.id(|t| &t.profiles), run.permission());
    let profile = run.here().profiles.get(&id).cloned();
    let scope = profile.as_ref().map_or(Scope::Tenant, Profile::scope);
    let reach = run.reach(scope);
    let given = profile.map(|profile| Profile { grants: [(code, reach)].into(), ..profile });
    let grounds = [
        run.here().absent(actor),
        (given.is_none(), "no profile"),
        run.uncatalogued(code),
        run.here().escalates(actor, given.as_ref()),
        (!run.world.allows(code, scope, reach), "access_profile_permissions_ceiling_fkey"),
    ];
    if run.judge("grant", access::grant(db, run.tenant, actor, id, code, reach).await, &grounds).is_some() {
        run.here().profiles.get_mut(&id).unwrap().grants.insert(code, reach);
    }
}

pub async fn revoke(run: &mut Run, db: &dyn Db) {
    let (id, code) = (run.id(|t| &t.profiles), run.permission());
    let held = run.here().profiles.get_mut(&id).and_then(|profile| profile.grants.remove(code));
    run.judge("revoke", access::revoke(db, run.tenant, id, code).await, &[(held.is_none(), "no grant")]);
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (tenant, id, profiles) = (run.tenant, run.id(|t| &t.profiles), run.here().profiles.clone());
    let found = access::profile(db, tenant, id).await.map(|row| (row.name, row.scope));
    run.agree_on_row("profile", found, profiles.get(&id).map(|p| (p.name.clone(), p.scope())), "no profile");
    let list = async |page| access::profiles(db, tenant, page).await;
    run.agree_on_list("profiles", list, |row| row.id, profiles.keys().copied()).await;

    let catalogue = run.judge("permissions", access::permissions(db, Default::default()).await, &[]).unwrap();
    let codes: BTreeMap<_, _> = catalogue.items.iter().map(|row| (row.id, &*row.code)).collect();
    assert!(codes.len() == run.world.permissions.len() && codes.values().all(|code| !run.uncatalogued(code).0));
    let found = access::profile_grants(db, tenant, id, Default::default()).await;
    let found = found.map(|page| page.items.iter().map(|row| (codes[&row.permission_id], row.reach)).collect());
    run.agree("profile_grants", found, profiles.get(&id).map(|p| p.grants.clone()).unwrap_or_default());
}
