//! Teams, brokers, and who is linked to them when.

use std::rc::Rc;

use lastro::{Db, tenancy};
use sea_orm::{ConnectionTrait, DbBackend, Statement};

use super::members::gone;
use super::run::Run;

pub async fn team(run: &mut Run, db: &dyn Db) {
    let (name, id) = (run.name(), run.id(|t| &t.teams));
    let teams = run.here().teams.clone();
    let namesake = teams.iter().find(|(_, other)| **other == name.clean).map(|(id, _)| *id);
    let row = if run.odds(2) {
        let grounds = [(name.bad, "teams_name_check"), (namesake.is_some(), "teams_name_key")];
        run.judge("create_team", tenancy::create_team(db, run.tenant, &name.text).await, &grounds)
    } else {
        let grounds = [
            (!teams.contains_key(&id), "no team"),
            (name.bad, "teams_name_check"),
            (namesake.is_some_and(|other| other != id), "teams_name_key"),
        ];
        run.judge("rename_team", tenancy::rename_team(db, run.tenant, id, &name.text).await, &grounds)
    };
    run.here().teams.extend(row.map(|row| (row.id, name.clean)));
}

pub async fn broker(run: &mut Run, db: &dyn Db) {
    let (name, id) = (run.name(), run.id(|t| &t.brokers));
    let misnamed = (name.bad, "brokers_name_check");
    let row = if name.bad && run.odds(2) || run.here().brokers.len() < 2 {
        run.judge("create_broker", tenancy::create_broker(db, run.tenant, &name.text).await, &[misnamed])
    } else {
        let grounds = [(!run.here().brokers.contains_key(&id), "no broker"), misnamed];
        run.judge("rename_broker", tenancy::rename_broker(db, run.tenant, id, &name.text).await, &grounds)
    };
    run.here().brokers.extend(row.map(|row| (row.id, name.clean)));
}

pub async fn join(run: &mut Run, db: &dyn Db) {
    let (member, team) = (run.member(), run.id(|t| &t.teams));
    let result = tenancy::join_team(db, run.tenant, member, team).await;
    let t = run.here();
    let grounds = [
        (!t.members.contains_key(&member), "no member"),
        (t.removed(member), "membership_teams_live_member_fkey"),
        (!t.teams.contains_key(&team), "membership_teams_team_fkey"),
        (t.team_links.contains(&(member, team)), "membership_teams_live_key"),
    ];
    if run.judge("join_team", result, &grounds).is_some() {
        run.here().team_links.push((member, team));
    }
}

pub async fn leave(run: &mut Run, db: &dyn Db) {
    let (member, team) = (run.member(), run.id(|t| &t.teams));
    let result = tenancy::leave_team(db, run.tenant, member, team).await;
    let t = run.here();
    let grounds =
        [(!t.members.contains_key(&member), "no member"), (!t.team_links.contains(&(member, team)), "no link")];
    run.judge("leave_team", result, &grounds);
    run.here().team_links.retain(|link| *link != (member, team));
}

pub async fn link(run: &mut Run, db: &dyn Db) {
    let (actor, member, broker) = (run.actor(), run.member(), run.id(|t| &t.brokers));
    let profile = run.id_where(|t| &t.profiles, |profile| profile.broker == Some(broker));
    let result = tenancy::link_broker(db, run.tenant, actor, member, broker, profile).await;
    let t = run.here();
    let grounds = [
        t.absent(actor),
        gone(t, member),
        t.escalates(actor, t.profiles.get(&profile)),
        (!t.brokers.contains_key(&broker), "membership_brokers_broker_fkey"),
        (t.profiles.get(&profile).is_none_or(|p| p.broker != Some(broker)), "membership_brokers_profile_fkey"),
        (t.broker_links.iter().any(|link| (link.0, link.1) == (member, broker)), "membership_brokers_live_key"),
    ];
    if run.judge("link_broker", result, &grounds).is_some() {
        run.here().broker_links.push((member, broker, profile));
        run.here().linked.insert((member, profile));
    }
}

pub async fn unlink(run: &mut Run, db: &dyn Db) {
    let (member, broker) = (run.member(), run.id(|t| &t.brokers));
    let result = tenancy::unlink_broker(db, run.tenant, member, broker).await;
    let t = run.here();
    let ended = t.broker_links.extract_if(.., |link| (link.0, link.1) == (member, broker)).count();
    let grounds = [(!t.members.contains_key(&member), "no member"), (ended == 0, "no link")];
    run.judge("unlink_broker", result, &grounds);
}

/// Notes the tenant as it is, to ask about this instant later.
pub async fn remember(run: &mut Run, _: &dyn Db) {
    let clock = Statement::from_string(DbBackend::Postgres, "SELECT clock_timestamp()");
    let now = run.pool.query_one_raw(clock).await.unwrap().unwrap().try_get_by_index(0).unwrap();
    let mut then = run.here().clone();
    then.past.clear();
    run.here().past.push((now, Rc::new(then)));
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (tenant, member, team, broker) = (run.tenant, run.member(), run.id(|t| &t.teams), run.id(|t| &t.brokers));
    let (t, (at, then)) = (run.here().clone(), run.moment());

    let found = tenancy::team(db, tenant, team).await.map(|row| row.name);
    run.agree_on_row("team", found, t.teams.get(&team).cloned(), "no team");
    let found = tenancy::broker(db, tenant, broker).await.map(|row| row.name);
    run.agree_on_row("broker", found, t.brokers.get(&broker).cloned(), "no broker");
    let list = async |page| tenancy::teams(db, tenant, page).await;
    run.agree_on_list("teams", list, |row| (row.id, row.name), t.teams).await;
    let list = async |page| tenancy::brokers(db, tenant, page).await;
    run.agree_on_list("brokers", list, |row| (row.id, row.name), t.brokers).await;

    let list = async |page| tenancy::team_members(db, tenant, team, at, page).await;
    let expected = then.team_links.iter().filter(|link| link.1 == team).map(|link| link.0);
    run.agree_on_list("team_members", list, |row| row.membership_id, expected).await;
    let list = async |page| tenancy::teams_of(db, tenant, member, at, page).await;
    let expected = then.team_links.iter().filter(|link| link.0 == member).map(|link| link.1);
    run.agree_on_list("teams_of", list, |row| row.team_id, expected).await;
    let list = async |page| tenancy::broker_members(db, tenant, broker, at, page).await;
    let expected = then.broker_links.iter().filter(|link| link.1 == broker).map(|link| link.0);
    run.agree_on_list("broker_members", list, |row| row.membership_id, expected).await;
    let list = async |page| tenancy::brokers_of(db, tenant, member, at, page).await;
    let expected = then.broker_links.iter().filter(|link| link.0 == member).map(|link| (link.1, link.2));
    run.agree_on_list("brokers_of", list, |row| (row.broker_id, row.access_profile_id), expected).await;
}
