//! Campuses, affiliations and notifications.

use lastro::mail::{
    self, AffiliationId, CampusId, NewAffiliation, NewNotification, NotificationId, ScopeContext, Show,
};
use lastro::tenancy::{MembershipId, UserId};
use lastro::{Actor, Db};

use super::members::gone;
use super::run::{Ground, Run};
use super::world::Tenant;

pub const SYSTEM: &str = "system_administrator";
pub const CAMPUS: &str = "campus_administrator";

#[derive(Clone, Debug, PartialEq)]
pub struct Affiliation {
    pub member: MembershipId,
    pub kind: String,
    pub campus: Option<CampusId>,
    pub email: String,
    pub active: bool,
}

#[derive(Clone)]
pub struct Notification {
    pub member: MembershipId,
    pub affiliation: Option<AffiliationId>,
    read: bool,
}

impl Tenant {
    fn oversteps(&self, actor: Actor, kind: &str) -> Ground {
        let administers =
            |member| self.affiliations.values().any(|a| a.member == member && a.active && a.kind == SYSTEM);
        (
            kind == SYSTEM && self.limited(actor).is_some_and(|member| !administers(member)),
            "affiliations_administrator_rule",
        )
    }

    fn has_twin(&self, new: &Affiliation) -> bool {
        self.affiliations
            .values()
            .any(|a| a.active && (a.member, &a.kind, a.campus) == (new.member, &new.kind, new.campus))
    }

    fn context(&self, user: UserId, wanted: impl Fn(AffiliationId) -> bool) -> ScopeContext {
        let mut context = ScopeContext { user_id: Some(user), ..ScopeContext::default() };
        for (&id, a) in self.affiliations.iter().filter(|(id, a)| wanted(**id) && self.members[&a.member].user == user)
        {
            context.affiliation_ids.push(id);
            if !context.affiliation_types.contains(&a.kind) {
                context.affiliation_types.push(a.kind.clone());
            }
            let campus = a.campus.filter(|campus| !context.campus_ids.contains(campus));
            context.campus_ids.extend(campus);
        }
        context
    }
}

impl Run {
    /// The one address to which a notification may be mailed, folded.
    pub fn notified_address(&self, notification: NotificationId) -> Option<String> {
        let t = &self.world.tenants[&self.tenant];
        let notification = t.notifications.get(&notification)?;
        match notification.affiliation {
            Some(affiliation) => Some(t.affiliations[&affiliation].email.clone()),
            None => self.world.users[&t.members[&notification.member].user].email.clone(),
        }
    }

    fn mailbox(&mut self) -> (String, bool) {
        let bad = self.odds(12);
        (format!("desk{}{}example.test", self.rng.u8(..3), if bad { "." } else { "@" }), bad)
    }
}

pub async fn campus(run: &mut Run, db: &dyn Db) {
    let (tenant, name, id) = (run.tenant, run.name(), run.id(|t| &t.campuses));
    let misnamed = (name.bad, "campuses_name_check");
    let unknown = (!run.here().campuses.contains_key(&id), "no campus");
    let row = match run.rng.u8(..3) {
        0 => run.judge("create_campus", mail::create_campus(db, tenant, &name.text).await, &[misnamed]),
        1 => run.judge("rename_campus", mail::rename_campus(db, tenant, id, &name.text).await, &[unknown, misnamed]),
        _ => {
            let used = (run.here().affiliations.values().any(|a| a.campus == Some(id)), "affiliations_campus_fkey");
            if run.judge("delete_campus", mail::delete_campus(db, tenant, id).await, &[unknown, used]).is_some() {
                run.here().campuses.remove(&id);
            }
            None
        }
    };
    run.here().campuses.extend(row.map(|row| (row.id, name.clean)));
    let (list, expected) = (async |page| mail::campuses(db, tenant, page).await, run.here().campuses.clone());
    run.agree_on_list("campuses", list, |row| (row.id, row.name), expected).await;
}

pub async fn create(run: &mut Run, db: &dyn Db) {
    let (actor, member, (email, bad_email)) = (run.actor(), run.member(), run.mailbox());
    let kind = run.one(&[SYSTEM, SYSTEM, SYSTEM, CAMPUS, CAMPUS, "teacher", "teacher", "no code"]);
    let campus = Some(run.id(|t| &t.campuses)).filter(|_| (kind == CAMPUS) != run.odds(6));
    let new = NewAffiliation { member, r#type: kind, campus, email: &email };
    let result = mail::create_affiliation(db, run.tenant, actor, new).await;
    let (t, new) = (run.here(), Affiliation { member, kind: kind.into(), campus, email, active: true });
    let grounds = [
        t.absent(actor),
        t.oversteps(actor, kind),
        (!t.members.contains_key(&member), "no member"),
        (t.removed(member), "affiliations_live_member_fkey"),
        (kind == "no code", "affiliations_type_check"),
        (bad_email, "affiliations_email_check"),
        (kind == if campus.is_some() { SYSTEM } else { CAMPUS }, "affiliations_campus_check"),
        (campus.is_some_and(|campus| !t.campuses.contains_key(&campus)), "affiliations_campus_fkey"),
        (t.has_twin(&new), "affiliations_active_key"),
    ];
    if let Some(row) = run.judge("create_affiliation", result, &grounds) {
        run.here().affiliations.insert(row.id, new);
    }
}

pub async fn change(run: &mut Run, db: &dyn Db) {
    let (tenant, actor, choice, (email, bad_email)) = (run.tenant, run.actor(), run.rng.u8(..4), run.mailbox());
    let mut id = run.id_where(|t| &t.affiliations, |a| a.active != (choice == 0));
    // Few affiliations are mailed without also having asked for mail, so aim at those.
    let t = run.here().clone();
    let only_mailed = |id: &&AffiliationId| {
        t.was_mailed(|n| n.affiliation == Some(**id)).0 && !t.requested_mail(|other| other == **id).0
    };
    if choice == 3 && run.odds(3) {
        id = t.affiliations.keys().find(only_mailed).map_or(id, |id| *id);
    }
    let old = t.affiliations.get(&id).cloned();
    let mut grounds = vec![
        t.absent(actor),
        t.oversteps(actor, old.as_ref().map_or("", |a| &a.kind)),
        (old.is_none(), "no affiliation"),
    ];
    let changed = match choice {
        0 => {
            grounds.push((old.as_ref().is_some_and(|a| t.removed(a.member)), "affiliations_live_member_fkey"));
            grounds.push((old.as_ref().is_some_and(|a| !a.active && t.has_twin(a)), "affiliations_active_key"));
            let result = mail::reactivate_affiliation(db, tenant, actor, id).await;
            run.judge("reactivate_affiliation", result, &grounds).and(old).map(|a| Affiliation { active: true, ..a })
        }
        1 => {
            let result = mail::deactivate_affiliation(db, tenant, actor, id).await;
            run.judge("deactivate_affiliation", result, &grounds).and(old).map(|a| Affiliation { active: false, ..a })
        }
        2 => {
            grounds.push((bad_email, "affiliations_email_check"));
            let result = mail::change_affiliation_email(db, tenant, actor, id, &email).await;
            run.judge("change_affiliation_email", result, &grounds).and(old).map(|a| Affiliation { email, ..a })
        }
        _ => {
            grounds.push(t.requested_mail(|requester| requester == id));
            grounds.push(t.was_mailed(|notification| notification.affiliation == Some(id)));
            if run
                .judge("delete_affiliation", mail::delete_affiliation(db, tenant, actor, id).await, &grounds)
                .is_some()
            {
                run.here().affiliations.remove(&id);
                run.here().notifications.retain(|_, notification| notification.affiliation != Some(id));
            }
            None
        }
    };
    run.here().affiliations.extend(changed.map(|affiliation| (id, affiliation)));
}

pub async fn notify(run: &mut Run, db: &dyn Db) {
    let (person, kind) = (run.person(None), run.code());
    let (member, affiliation) = match run.odds(2) {
        true => (run.member(), None),
        false => (person.member, Some(person.affiliation)),
    };
    let new = NewNotification { member, affiliation, r#type: &kind.text, data: &serde_json::json!({}) };
    let result = mail::notify(db, run.tenant, new).await;
    let t = run.here();
    let foreign = affiliation.is_some_and(|id| t.affiliations.get(&id).is_none_or(|a| a.member != member));
    let grounds =
        [gone(t, member), (kind.bad, "notifications_type_check"), (foreign, "notifications_affiliation_fkey")];
    if let Some(notified) = run.judge("notify", result, &grounds) {
        run.here().notifications.insert(notified.id, Notification { member, affiliation, read: false });
        assert_eq!(notified.address.is_some(), run.notified_address(notified.id).is_some());
    }
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (tenant, member, user, id) = (run.tenant, run.member(), run.user(), run.id(|t| &t.affiliations));
    let note = run.id_where(|t| &t.notifications, |notification| notification.member == member);
    let own = run.here().notifications.get_mut(&note).filter(|notification| notification.member == member);
    let grounds = [(own.map(|notification| notification.read = true).is_none(), "no notification")];
    run.judge("mark_read", mail::mark_read(db, tenant, member, note).await, &grounds);

    let (t, show) = (run.here().clone(), run.one(&[Show::All, Show::Unread]));
    let list = async |page| mail::notifications_of(db, tenant, member, show, page).await;
    let shown = t.notifications.iter().rev().filter(|(_, n)| n.member == member && (show == Show::All || !n.read));
    run.agree_on_list("notifications_of", list, |row| row.id, shown.map(|(id, _)| *id)).await;

    let found = mail::affiliation(db, tenant, id).await.map(|row| row.email);
    run.agree_on_row("affiliation", found, t.affiliations.get(&id).map(|a| a.email.clone()), "no affiliation");
    let list = async |page| mail::affiliations_of(db, tenant, member, page).await;
    let own = t.affiliations.iter().filter(|(_, a)| a.member == member).map(|(id, a)| (*id, a.active));
    run.agree_on_list("affiliations_of", list, |row| (row.id, row.deactivated_at.is_none()), own).await;

    let expected = t.affiliations.get(&id).map(|a| t.context(t.members[&a.member].user, |other| other == id));
    run.agree_on_row(
        "context_of_affiliation",
        mail::context_of_affiliation(db, tenant, id).await,
        expected,
        "no affiliation",
    );
    let expected = t.members.values().any(|member| member.user == user).then(|| t.context(user, |_| true));
    run.agree_on_row("context_of_account", mail::context_of_account(db, tenant, user).await, expected, "no member");
}
