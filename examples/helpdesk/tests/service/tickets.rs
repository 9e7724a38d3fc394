//! Tickets, over HTTP.

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{Request, StatusCode};
use entity::{replies, tickets};
use helpdesk::demo::Member;
use lastro::entity::mail::{email_delivery_attempts, notifications};
use lastro::mail::{self, Mailer};
use lastro::sea_orm::{EntityTrait, PaginatorTrait};
use lastro::tenancy::{self, TeamId};
use lastro::testing::MemoryTransport;
use lastro::{Actor, access};

use crate::world::{Answer, World};

impl World {
    async fn open(&self, author: &Member, team: TeamId, subject: &str, body: &str) -> Answer {
        let team = team.to_string();
        let form = [("subject", subject), ("team", &team), ("priority", "urgent"), ("body", body)];
        self.post(author, "/tickets", &form).await
    }

    /// The address of a new ticket of the teacher's.
    async fn ticket(&self, team: TeamId, subject: &str) -> String {
        self.open(&self.school.teacher, team, subject, "Help").await.location()
    }

    async fn reply(&self, author: &Member, ticket: &str, body: &str) -> Answer {
        self.post(author, &format!("{ticket}/replies"), &[("body", body)]).await
    }

    async fn close(&self, closer: &Member, ticket: &str) -> Answer {
        self.post(closer, &format!("{ticket}/close"), &[]).await
    }

    async fn count<E: EntityTrait<Model: Sync>>(&self, _: E) -> u64 {
        E::find().count(self.db()).await.unwrap()
    }
}

#[tokio::test]
async fn a_visitor_is_asked_to_choose_a_viewer_in_place_of_signing_in() {
    let world = World::new().await;
    for cookie in ["", "viewer=nobody", "viewer=999999"] {
        let request = Request::get("/tickets").header(COOKIE, cookie);
        assert_eq!(world.send(request, &[]).await.location(), "/");
    }
    let offer = world.send(Request::get("/"), &[]).await;
    offer.assert(StatusCode::OK, "stands in for sign-in");

    let choice = world.school.teacher.acting.affiliation.to_string();
    let chosen = world.send(Request::post("/"), &[("affiliation", &choice)]).await;
    let cookie = chosen.headers[SET_COOKIE].to_str().unwrap();
    assert!(cookie.contains("SameSite=Strict"), "{cookie}");
    let tickets = world.send(Request::get(chosen.location()).header(COOKIE, cookie), &[]).await;
    tickets.assert(StatusCode::OK, "Carla, teacher at Colégio Aurora");
}

#[tokio::test]
async fn each_member_finds_exactly_the_tickets_that_their_grant_reaches() {
    let world = World::new().await;
    let (school, other) = (&world.school, &world.other);
    let in_team = world.ticket(school.it, "Projector").await;
    let elsewhere = world.ticket(school.facilities, "Window").await;
    let director = world.open(&school.administrator, school.facilities, "Door", "Help").await.location();

    for (viewer, reached) in [
        (&school.administrator, vec![&director, &elsewhere, &in_team]),
        (&school.agent, vec![&in_team]),
        (&school.teacher, vec![&elsewhere, &in_team]),
        (&other.administrator, vec![]),
    ] {
        let listed = world.get(viewer, "/tickets").await.rows();
        assert_eq!(Vec::from_iter(&listed), reached, "{}", viewer.name);
        for ticket in [&in_team, &elsewhere, &director] {
            let statuses = [world.get(viewer, ticket).await.status, world.reply(viewer, ticket, "Hi").await.status];
            let expected = match reached.contains(&ticket) {
                true => [StatusCode::OK, StatusCode::SEE_OTHER],
                false => [StatusCode::NOT_FOUND; 2],
            };
            assert_eq!(statuses, expected, "{} at {ticket}", viewer.name);
        }
    }
}

#[tokio::test]
async fn the_list_is_paged_from_the_newest() {
    let world = World::new().await;
    let mut opened = Vec::new();
    for number in 0..12 {
        opened.insert(0, world.ticket(world.school.it, &format!("Room {number}")).await);
    }
    let first = world.get(&world.school.agent, "/tickets").await;
    let second = world.get(&world.school.agent, &first.next().unwrap()).await;
    assert_eq!([first.rows(), second.rows()], [&opened[..10], &opened[10..]]);
    assert_eq!(second.next(), None);
}

#[tokio::test]
async fn reading_a_ticket_is_no_permission_to_close_or_answer_it() {
    let world = World::new().await;
    let (school, teacher) = (&world.school, &world.school.teacher);
    let ticket = world.ticket(school.it, "Projector").await;
    world.close(teacher, &ticket).await.assert(StatusCode::FORBIDDEN, "close a ticket");

    let member = tenancy::member(world.db(), school.tenant, teacher.acting.member).await.unwrap();
    access::revoke(world.db(), school.tenant, member.access_profile_id, "tickets.write").await.unwrap();
    world.reply(teacher, &ticket, "Well?").await.assert(StatusCode::FORBIDDEN, "reply to a ticket");
    world.open(teacher, school.it, "More", "Help").await.assert(StatusCode::FORBIDDEN, "open or reply");
    world.get(teacher, &ticket).await.assert(StatusCode::OK, "badge open");
}

#[tokio::test]
async fn what_clashes_with_a_stored_ticket_is_a_conflict_that_states_its_rule() {
    let world = World::new().await;
    let school = &world.school;
    let ticket = world.ticket(school.it, "Projector").await;
    let again = world.open(&school.teacher, school.it, " Projector ", "Help").await;
    again.assert(StatusCode::CONFLICT, tickets::OPEN_KEY.sentence());

    assert_eq!(world.close(&school.agent, &ticket).await.location(), ticket);
    let again = world.close(&school.agent, &ticket).await;
    again.assert(StatusCode::CONFLICT, tickets::CLOSED_ONCE.sentence());
    assert_ne!(world.ticket(school.it, "Projector").await, ticket);
}

#[tokio::test]
async fn what_the_database_refuses_is_unprocessable_and_leaves_nothing_behind() {
    let world = World::new().await;
    let (ours, theirs) = (world.school.it, world.other.it);
    let long = "x".repeat(10_001);
    for (team, subject, body, reason) in [
        (theirs, "Projector", "Help", tickets::OWN_TEAM.sentence()),
        (ours, " ", "Help", "`subject` is not blank"),
        (ours, "Pro\0jector", "Help", "U+0000"),
        (ours, "Two\nlines", "Help", tickets::ONE_LINE.sentence()),
        (ours, "Projector", "\u{200b}", replies::SAYS_SOMETHING.sentence()),
        (ours, "Projector", &long, "at most 10000 characters"),
    ] {
        let answer = world.open(&world.school.teacher, team, subject, body).await;
        answer.assert(StatusCode::UNPROCESSABLE_ENTITY, reason);
    }
    assert_eq!(world.count(tickets::Entity).await, 0);
}

#[tokio::test]
async fn a_reply_is_mailed_to_the_author_and_stays_text_in_the_mail_and_the_page() {
    let world = World::new().await;
    let school = &world.school;
    let ticket = world.ticket(school.it, "Projeção").await;
    world.reply(&school.teacher, &ticket, "Still broken").await.location();
    world.reply(&school.agent, &ticket, "Try <b>this</b>\r\nnow").await.location();

    let attempts = email_delivery_attempts::Entity::find().all(world.db()).await.unwrap();
    let requesters = Vec::from_iter(attempts.iter().map(|it| it.requested_by_affiliation_id));
    assert_eq!(requesters, [Some(school.agent.acting.affiliation)]);
    let mailbox = MemoryTransport::new();
    let mailer = Mailer::new(world.db().clone(), mailbox.clone());
    mailer.work(async { drop(mailbox.wait_for(1).await) }).await;
    let mail = mailbox.sent().remove(0);
    assert_eq!(mail.recipient, school.teacher.email);
    assert_eq!(mail.subject, "Re: Projeção");
    assert_eq!(mail.text.unwrap(), "Try <b>this</b>\nnow");
    let escaped = "Try &lt;b&gt;this&lt;/b&gt;";
    assert!(mail.html.unwrap().contains(escaped));
    world.get(&school.teacher, &ticket).await.assert(StatusCode::OK, escaped);
}

#[tokio::test]
async fn a_reply_whose_mail_is_refused_is_not_kept() {
    let world = World::new().await;
    let (school, agent) = (&world.school, &world.school.agent);
    let ticket = world.ticket(school.it, "Projector").await;
    mail::deactivate_affiliation(world.db(), school.tenant, Actor::System, agent.acting.affiliation).await.unwrap();

    let answer = world.reply(agent, &ticket, "On my way").await;

    answer.assert(StatusCode::FORBIDDEN, "affiliation");
    assert_eq!(world.count(replies::Entity).await, 1);
    assert_eq!(world.count(notifications::Entity).await, 0);
    assert_eq!(world.count(email_delivery_attempts::Entity).await, 0);
}

#[tokio::test]
async fn a_removed_members_ticket_is_closed_to_them_and_answered_without_mail() {
    let world = World::new().await;
    let (school, teacher) = (&world.school, &world.school.teacher);
    let ticket = world.ticket(school.it, "Projector").await;
    tenancy::remove_member(world.db(), school.tenant, Actor::System, teacher.acting.member).await.unwrap();

    assert_eq!(world.get(teacher, &ticket).await.status, StatusCode::NOT_FOUND);
    assert_eq!(world.reply(&school.agent, &ticket, "Fixed").await.location(), ticket);
    assert_eq!(world.count(email_delivery_attempts::Entity).await, 0);
}
