//! What the database should hold, and who may do what in it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use chrono::{DateTime, Utc};
use lastro::access::{AccessProfileId, PlatformProfileId, Reach, Record, Scope};
use lastro::audit::{EventId, TaskExecutionId};
use lastro::banking::{BankId, BankUserId, CredentialId};
use lastro::mail::{AffiliationId, CampusId, EmailAttemptId, NotificationId};
use lastro::tenancy::{BrokerId, Founded, LoginKind, MembershipId, TeamId, UserId, UserLoginId};
use lastro::{Actor, TenantId};
use uuid::Uuid;

use super::affiliations::{Affiliation, Notification};
use super::audit::{Event, Execution};
use super::banking::{Assignment, Credential};
use super::requests::{Attempt, Delivery};
use super::run::Ground;

#[derive(Clone, Default)]
pub struct World {
    pub users: BTreeMap<UserId, User>,
    pub tenants: BTreeMap<TenantId, Tenant>,
    /// Each permission's allowances.
    pub permissions: BTreeMap<&'static str, Vec<(Scope, Reach)>>,
    pub platform_profiles: BTreeMap<PlatformProfileId, (String, BTreeSet<&'static str>)>,
    pub banks: BTreeMap<BankId, String>,
}

#[derive(Clone)]
pub struct User {
    pub name: String,
    /// Folded.
    pub email: Option<String>,
    pub platform: Option<PlatformProfileId>,
}

#[derive(Clone, Default)]
pub struct Tenant {
    pub slug: String,
    pub suspended: bool,
    pub members: BTreeMap<MembershipId, Member>,
    pub teams: BTreeMap<TeamId, String>,
    pub brokers: BTreeMap<BrokerId, String>,
    /// The open links, oldest first.
    pub team_links: Vec<(MembershipId, TeamId)>,
    pub broker_links: Vec<(MembershipId, BrokerId, AccessProfileId)>,
    /// Who has ever been linked with which profile.
    pub linked: BTreeSet<(MembershipId, AccessProfileId)>,
    pub logins: BTreeMap<UserLoginId, Login>,
    pub profiles: BTreeMap<AccessProfileId, Profile>,
    pub bank_users: BTreeMap<BankUserId, (BankId, String)>,
    /// The open assignments, oldest first.
    pub assignments: Vec<Assignment>,
    pub credentials: BTreeMap<CredentialId, Credential>,
    pub events: BTreeMap<EventId, Event>,
    pub executions: BTreeMap<TaskExecutionId, Execution>,
    pub campuses: BTreeMap<CampusId, String>,
    pub affiliations: BTreeMap<AffiliationId, Affiliation>,
    pub notifications: BTreeMap<NotificationId, Notification>,
    pub deliveries: BTreeMap<Uuid, Delivery>,
    pub attempts: BTreeMap<EmailAttemptId, Attempt>,
    /// The tenant as it was at earlier instants.
    pub past: Vec<(DateTime<Utc>, Rc<Tenant>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub user: UserId,
    pub profile: AccessProfileId,
    pub owner: bool,
    pub live: bool,
}

#[derive(Clone)]
pub struct Login {
    pub member: MembershipId,
    pub key: (LoginKind, String),
    pub live: bool,
}

#[derive(Clone)]
pub struct Profile {
    pub broker: Option<BrokerId>,
    pub name: String,
    pub grants: BTreeMap<&'static str, Reach>,
}

impl Profile {
    pub fn scope(&self) -> Scope {
        self.broker.map_or(Scope::Tenant, |_| Scope::Broker)
    }
}

impl World {
    pub fn found(&mut self, founded: Founded, user: UserId, slug: &str, profile_name: &str) {
        let owner = Member { user, profile: founded.profile, owner: true, live: true };
        let profile = Profile { broker: None, name: profile_name.into(), grants: BTreeMap::new() };
        let tenant = Tenant {
            slug: slug.into(),
            members: [(founded.owner, owner)].into(),
            profiles: [(founded.profile, profile)].into(),
            ..Tenant::default()
        };
        self.tenants.insert(founded.tenant, tenant);
    }

    pub fn allows(&self, permission: &str, scope: Scope, reach: Reach) -> bool {
        self.permissions.get(permission).is_some_and(|allowed| allowed.contains(&(scope, reach)))
    }
}

impl Tenant {
    pub fn live(&self, member: MembershipId) -> Option<Member> {
        self.members.get(&member).copied().filter(|member| member.live)
    }

    pub fn removed(&self, member: MembershipId) -> bool {
        self.members.get(&member).is_some_and(|member| !member.live)
    }

    pub fn membership_of(&self, user: UserId) -> Option<MembershipId> {
        self.members.iter().find(|(_, member)| member.live && member.user == user).map(|(id, _)| *id)
    }

    pub fn owners(&self) -> Vec<MembershipId> {
        self.members.iter().filter(|(_, member)| member.live && member.owner).map(|(id, _)| *id).collect()
    }

    pub fn needs_as_owner(&self, member: MembershipId) -> bool {
        !self.suspended && self.owners() == [member]
    }

    /// Ends what hangs from a member.
    pub fn end_ties(&mut self, member: MembershipId) {
        self.team_links.retain(|link| link.0 != member);
        self.broker_links.retain(|link| link.0 != member);
        self.logins.values_mut().for_each(|login| login.live &= login.member != member);
        self.affiliations.values_mut().for_each(|a| a.active &= a.member != member);
    }

    /// Deletes a member, from the past too.
    pub fn erase(&mut self, member: MembershipId) {
        self.end_ties(member);
        self.members.remove(&member);
        self.affiliations.retain(|_, affiliation| affiliation.member != member);
        self.notifications.retain(|_, notification| notification.member != member);
        self.linked.retain(|(linked, _)| *linked != member);
        for (_, then) in &mut self.past {
            Rc::make_mut(then).erase(member);
        }
    }

    /// Each reach at which a member holds a permission, and the broker that it comes through.
    fn held(&self, member: MembershipId, permission: &str) -> Vec<(Option<BrokerId>, Reach)> {
        let Some(own) = self.live(member).filter(|_| !self.suspended) else {
            return Vec::new();
        };
        let links = self.broker_links.iter().filter(|link| link.0 == member);
        let profiles = links.map(|link| link.2).chain([own.profile]).map(|id| &self.profiles[&id]);
        profiles.filter_map(|profile| Some((profile.broker, *profile.grants.get(permission)?))).collect()
    }

    pub fn can(&self, member: MembershipId, permission: &str, record: Record) -> bool {
        let owns = record.owner == Some(member);
        let in_team = record.team.is_some_and(|team| self.team_links.contains(&(member, team)));
        self.held(member, permission).into_iter().any(|(through, reach)| {
            let covers = match reach {
                Reach::Own => owns,
                Reach::Team => owns || in_team,
                Reach::Broker | Reach::Tenant => true,
                Reach::Platform => false,
            };
            covers && through.is_none_or(|broker| record.broker == Some(broker))
        })
    }

    pub fn absent(&self, actor: Actor) -> Ground {
        let absent = matches!(actor, Actor::Member(member) if self.suspended || self.live(member).is_none());
        (absent, "memberships_actor_rule")
    }

    /// The actor, if it is a member and no owner.
    pub fn limited(&self, actor: Actor) -> Option<MembershipId> {
        match actor {
            Actor::Member(member) if !self.owners().contains(&member) => Some(member),
            _ => None,
        }
    }

    pub fn usurps(&self, actor: Actor, touches_an_owner: bool) -> Ground {
        (touches_an_owner && self.limited(actor).is_some(), "memberships_owner_rule")
    }

    /// Whether these grants go beyond what the actor holds.
    pub fn escalates(&self, actor: Actor, given: Option<&Profile>) -> Ground {
        let beyond = self.limited(actor).zip(given).is_some_and(|(member, given)| {
            given.grants.iter().any(|(permission, reach)| {
                let mut held = self.held(member, permission).into_iter();
                !held.any(|(through, held)| held >= *reach && [None, given.broker].contains(&through))
            })
        });
        (beyond, "access_profile_permissions_escalation_rule")
    }
}
