//! The platform's profiles and grants.

use lastro::Db;
use lastro::access::{self, PlatformProfileId, Reach, Scope};

use super::run::Run;

fn any_profile(run: &mut Run) -> PlatformProfileId {
    run.among(run.world.platform_profiles.keys().copied().collect::<Vec<_>>())
}

fn holds(run: &Run, profile: PlatformProfileId, code: &str) -> bool {
    run.world.platform_profiles.get(&profile).is_some_and(|(_, held)| held.contains(code))
}

pub async fn profile(run: &mut Run, db: &dyn Db) {
    let name = run.name();
    let taken = run.world.platform_profiles.values().any(|(other, _)| *other == name.clean);
    let grounds = [run.global(), (name.bad, "platform_profiles_name_check"), (taken, "platform_profiles_name_key")];
    if let Some(row) =
        run.judge("create_platform_profile", access::create_platform_profile(db, &name.text).await, &grounds)
    {
        run.world.platform_profiles.insert(row.id, (name.clean, [].into()));
    }
}

pub async fn permit(run: &mut Run, db: &dyn Db) {
    let (id, code) = (any_profile(run), run.permission());
    if run.odds(3) {
        let grounds = [run.global(), (!holds(run, id, code), "no grant")];
        if run.judge("disallow_on_platform", access::disallow_on_platform(db, id, code).await, &grounds).is_some() {
            run.world.platform_profiles.get_mut(&id).unwrap().1.remove(code);
        }
        return;
    }
    let grounds = [
        run.global(),
        run.uncatalogued(code),
        (!run.world.platform_profiles.contains_key(&id), "platform_profile_permissions_profile_fkey"),
        (!run.world.allows(code, Scope::Platform, Reach::Platform), "platform_profile_permissions_ceiling_fkey"),
        (holds(run, id, code), "platform_profile_permissions_once_key"),
    ];
    if run.judge("allow_on_platform", access::allow_on_platform(db, id, code).await, &grounds).is_some() {
        run.world.platform_profiles.get_mut(&id).unwrap().1.insert(code);
    }
}

pub async fn grant(run: &mut Run, db: &dyn Db) {
    let (user, id) = (run.user(), any_profile(run));
    let held = run.world.users.get(&user).map(|user| user.platform);
    let now_held = if run.odds(3) {
        let grounds = [run.global(), (held.flatten().is_none(), "no grant")];
        run.judge("revoke_platform_profile", access::revoke_platform_profile(db, user).await, &grounds).map(|_| None)
    } else {
        let grounds = [
            run.global(),
            (held.is_none(), "no account"),
            (held.flatten().is_some(), "platform_grants_live_key"),
            (!run.world.platform_profiles.contains_key(&id), "platform_grants_platform_profile_fkey"),
        ];
        run.judge("grant_platform_profile", access::grant_platform_profile(db, user, id).await, &grounds)
            .map(|_| Some(id))
    };
    if let Some(held) = now_held {
        run.world.users.get_mut(&user).unwrap().platform = held;
    }
}

pub async fn ask(run: &mut Run, db: &dyn Db) {
    let (user, code) = (run.user(), run.permission());
    let profile = run.world.users.get(&user).and_then(|user| user.platform);
    if let Some(answer) = run.judge("platform_can", access::platform_can(db, user, code).await, &[run.global()]) {
        assert_eq!(answer, profile.is_some_and(|profile| holds(run, profile, code)));
        run.reach_case("platform_can", "a yes", answer);
    }
}
