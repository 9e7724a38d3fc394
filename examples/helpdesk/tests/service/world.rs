//! The service on a database of its own, and requests to it.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::header::{CONTENT_TYPE, COOKIE, LOCATION};
use axum::http::{HeaderMap, Request, StatusCode, request};
use helpdesk::demo::{self, Member, School};
use lastro::sea_orm::DatabaseConnection;
use lastro::testing::TestDatabase;
use tower::ServiceExt;

pub struct World {
    pub database: TestDatabase,
    pub school: School,
    pub other: School,
    app: Router,
}

#[derive(Debug)]
pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
}

impl World {
    /// Two tenants and their people.
    pub async fn new() -> Self {
        let database = TestDatabase::with(&migration::history()).await;
        let demo = demo::found(database.service()).await.unwrap();
        Self::of(database, demo).await
    }

    /// All that the demonstration shows.
    pub async fn filled() -> Self {
        let database = TestDatabase::with(&migration::history()).await;
        let demo = demo::fill(database.service()).await.unwrap();
        Self::of(database, demo).await
    }

    async fn of(database: TestDatabase, demo: demo::Demo) -> Self {
        Self {
            app: helpdesk::app(database.service().clone()).await.unwrap(),
            database,
            school: demo.aurora,
            other: demo.litoral,
        }
    }

    pub fn db(&self) -> &DatabaseConnection {
        self.database.service()
    }

    pub async fn get(&self, viewer: &Member, path: &str) -> Answer {
        self.send(Request::get(path).header(COOKIE, cookie(viewer)), &[]).await
    }

    pub async fn post(&self, viewer: &Member, path: &str, form: &[(&str, &str)]) -> Answer {
        self.send(Request::post(path).header(COOKIE, cookie(viewer)), form).await
    }

    pub async fn send(&self, request: request::Builder, form: &[(&str, &str)]) -> Answer {
        let request = request
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(Body::from(serde_urlencoded::to_string(form).unwrap()));
        let response = self.app.clone().oneshot(request.unwrap()).await.unwrap();
        let (head, body) = response.into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        Answer { status: head.status, headers: head.headers, body: String::from_utf8(body.into()).unwrap() }
    }
}

fn cookie(viewer: &Member) -> String {
    format!("viewer={}", viewer.acting.affiliation)
}

impl Answer {
    /// Where it redirects to.
    #[track_caller]
    pub fn location(&self) -> String {
        assert_eq!(self.status, StatusCode::SEE_OTHER, "{}", self.body);
        self.headers[LOCATION].to_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn assert(&self, status: StatusCode, text: &str) {
        assert_eq!(self.status, status, "{}", self.body);
        assert!(self.body.contains(text), "no {text:?} in {}", self.body);
    }

    /// The address in each row of a list.
    #[track_caller]
    pub fn rows(&self) -> Vec<String> {
        self.after_each("<td><a href=\"")
    }

    /// The address of the next page.
    #[track_caller]
    pub fn next(&self) -> Option<String> {
        self.after_each("rel=\"next\" href=\"").pop()
    }

    #[track_caller]
    fn after_each(&self, opening: &str) -> Vec<String> {
        assert_eq!(self.status, StatusCode::OK, "{}", self.body);
        let tails = self.body.split(opening).skip(1);
        let values = tails.map(|tail| tail.split_once('"').unwrap().0);
        values.map(|value| value.replace("&amp;", "&")).collect()
    }
}
