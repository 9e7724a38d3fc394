//! The e-mail screen, over HTTP.

use axum::http::StatusCode;
use lastro::entity::mail::email_delivery_attempts::{self, ADMINISTRATORS_ONLY};
use lastro::sea_orm::EntityTrait;
use lastro::{Actor, mail};

use crate::world::World;

impl World {
    /// The address of each delivery that the administrator finds, page by page.
    async fn pages(&self, query: &str) -> Vec<Vec<String>> {
        let (mut pages, mut next) = (Vec::new(), Some(format!("/emails?{query}")));
        while let Some(path) = next {
            let page = self.get(&self.school.administrator, &path).await;
            pages.push(page.rows());
            next = page.next();
        }
        pages
    }
}

#[tokio::test]
async fn only_an_active_system_administrator_opens_either_page() {
    let world = World::filled().await;
    let school = &world.school;
    let detail = world.pages("").await[0].remove(0);
    assert_eq!(world.get(&school.administrator, &detail).await.status, StatusCode::OK);
    let stranger = world.get(&world.other.administrator, &detail).await;
    assert_eq!(stranger.status, StatusCode::NOT_FOUND);

    let former = school.administrator.acting.affiliation;
    mail::deactivate_affiliation(world.db(), school.tenant, Actor::System, former).await.unwrap();
    for viewer in [&school.administrator, &school.agent, &school.teacher] {
        for path in ["/emails", &detail] {
            let answer = world.get(viewer, path).await;
            answer.assert(StatusCode::FORBIDDEN, ADMINISTRATORS_ONLY.sentence());
        }
    }
}

#[tokio::test]
async fn the_filters_apply_to_each_deliverys_latest_attempt() {
    let world = World::filled().await;
    // Six mails about each of two administrators; those about the teacher and the tickets stay out.
    for (query, sizes) in [
        ("", &[10, 2][..]),
        ("purpose=&status=", &[10, 2]),
        ("status=sent", &[6]),
        ("status=failed", &[4]),
        ("status=queued", &[2]),
        ("purpose=administrative_change", &[6]),
        ("purpose=new_affiliation&status=sent", &[2]),
        ("purpose=new_affiliation&status=failed", &[0]),
        ("purpose=notification", &[0]),
    ] {
        let pages = world.pages(query).await;
        assert_eq!(Vec::from_iter(pages.iter().map(Vec::len)), sizes, "{query}");
    }
    let unknown = world.get(&world.school.administrator, "/emails?status=lost").await;
    unknown.assert(StatusCode::BAD_REQUEST, "status");
}

#[tokio::test]
async fn a_later_page_keeps_the_filters() {
    let world = World::filled().await;
    let path = "/emails?purpose=account_created&status=sent";
    let newest = world.get(&world.school.administrator, path).await.rows().remove(0);
    let after = newest.strip_prefix("/emails/").unwrap();
    let later = world.get(&world.school.administrator, &format!("{path}&after={after}")).await;
    assert_eq!(later.rows().len(), 1);
    later.assert(StatusCode::OK, &format!("rel=\"first\" href=\"{}\"", path.replace('&', "&amp;")));
}

#[tokio::test]
async fn the_detail_shows_every_attempt_but_neither_the_key_nor_a_way_to_resend() {
    let world = World::filled().await;
    let viewer = &world.school.administrator;
    let path = world.pages("purpose=administrative_change&status=sent").await[0].remove(0);
    let detail = world.get(viewer, &path).await;

    for (text, times) in
        [("smtp_451", 2), ("badge sent", 1), ("<td>Ana, system administrator", 1), ("<td>automatic", 2)]
    {
        assert_eq!(detail.body.matches(text).count(), times, "{text}");
    }
    let list = world.get(viewer, "/emails").await;
    for attempt in email_delivery_attempts::Entity::find().all(world.db()).await.unwrap() {
        let key = attempt.delivery_key.to_string();
        assert!(!detail.body.contains(&key) && !list.body.contains(&key));
    }
    assert!(!detail.body.contains("<form") && !detail.body.contains("<button"));
    assert_eq!(world.post(viewer, &path, &[]).await.status, StatusCode::METHOD_NOT_ALLOWED);
}
