//! The program itself, used through a browser.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use axum::serve::ListenerExt;
use helpdesk::demo::Member;
use lastro::mail::{self, About, Content, Request, Requester};
use lastro::uuid::Uuid;
use tokio::net::TcpListener;
use tokio::process::Command;

use crate::chromium::{Browser, Running};
use crate::world::World;

/// Starts the program, and gives a browser in which `viewer` has been chosen.
async fn arrive(world: &World, viewer: &Member) -> (Running, Browser) {
    let mut program = Command::new(env!("CARGO_BIN_EXE_helpdesk"));
    program.env("DATABASE_URL", world.database.service_url()).env("PORT", "0");
    let (program, url) = Running::start(&mut program, "listening on ").await;
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    let browser = Browser::start().await;
    browser.visit(&url).await;
    browser.click(&format!("button[value='{}']", viewer.acting.affiliation)).await;
    (program, browser)
}

#[tokio::test]
async fn an_administrator_pages_filters_and_opens_the_emails() {
    let world = World::filled().await;
    let (_program, browser) = arrive(&world, &world.school.administrator).await;

    browser.click("nav a[href='/emails']").await;
    assert_eq!(browser.text("[rel=next]").await, "Older →");
    assert_eq!(browser.text("tbody").await.lines().count(), 10);
    browser.screenshot("emails").await;
    browser.click("[rel=next]").await;
    assert_eq!(browser.text("[rel=first]").await, "← Newest");
    assert_eq!(browser.text("tbody").await.lines().count(), 2);

    browser.click("option[value=administrative_change]").await;
    browser.click("option[value=sent]").await;
    browser.click("form button").await;
    assert_eq!(browser.text("[name=status] [selected]").await, "sent");
    let rows = browser.text("tbody").await;
    assert_eq!(rows.matches("administrative change sent 3").count(), 2, "{rows}");
    assert_eq!(rows.lines().count(), 2);

    browser.click("tbody a").await;
    assert!(browser.text("dl").await.contains("support@aurora.test"));
    assert_eq!(browser.text("tbody").await.lines().count(), 3);
    browser.screenshot("email").await;
    browser.enter("iframe").await;
    assert_eq!(browser.text("h2").await, "Your access was reviewed");
}

#[tokio::test]
async fn an_agent_reads_a_ticket_and_closes_it() {
    let world = World::filled().await;
    let (_program, browser) = arrive(&world, &world.school.agent).await;

    assert_eq!(browser.text("tbody").await.lines().count(), 2);
    browser.screenshot("tickets").await;
    browser.click("tbody a").await;
    assert!(browser.text("article").await.contains("The projector hums."));
    browser.screenshot("ticket").await;
    browser.click("form[action$=close] button").await;
    assert_eq!(browser.text(".badge.closed").await, "closed");
}

/// HTML that runs a script and loads from `site`, unless something stops it.
fn active_html(site: &str) -> String {
    format!(
        r#"<link rel="stylesheet" href="{site}/sheet"><link rel="prefetch" href="{site}/later">
        <link rel="preconnect" href="{site}">
        <style>@import url({site}/import); body {{ background: url({site}/background) }}</style>
        "></iframe><p id="state">no script ran</p>
        <script>state.textContent = "a script ran"; top.document.title = "changed"</script>
        <img src="{site}/pixel" alt="a remote picture" onerror="state.textContent = 'a script ran'">
        <iframe src="{site}/frame" height="60"></iframe> <a href="{site}/link">a link</a>"#
    )
}

/// A second site on loopback, which serves that HTML and counts the connections made to it.
async fn other_site() -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let site = format!("http://{}", listener.local_addr().unwrap());
    let connections = Arc::new(AtomicUsize::new(0));
    let counter = connections.clone();
    let listener = listener.tap_io(move |_| _ = counter.fetch_add(1, SeqCst));
    let app = Router::new().route("/", get(Html(active_html(&site))));
    tokio::spawn(axum::serve(listener, app).into_future());
    (site, connections)
}

#[tokio::test]
async fn a_stored_mail_runs_no_script_and_loads_nothing() {
    const SUBJECT: &str = "</title><script>document.title = 'changed'</script> Olá";
    let world = World::new().await;
    let (school, viewer) = (&world.school, &world.school.administrator);
    let (site, connections) = other_site().await;
    let context = mail::context_of_account(world.db(), school.tenant, viewer.user).await.unwrap();
    let request = Request {
        key: Uuid::now_v7(),
        about: About::AccountCreated(context),
        recipient: viewer.email.clone(),
        content: Content::text(SUBJECT, SUBJECT).and_html(active_html(&site)),
    };
    mail::request(world.db(), school.tenant, Requester::Automatic, &request).await.unwrap();
    let (_program, browser) = arrive(&world, viewer).await;

    browser.click("nav a[href='/emails']").await;
    assert_eq!(browser.text("td a[href^='/emails']").await, SUBJECT);
    assert_eq!(browser.title().await, "E-mails · Helpdesk");
    browser.screenshot("emails-with-script").await;

    browser.click("tbody a").await;
    assert_eq!(browser.text("pre").await, SUBJECT);
    assert_eq!(browser.text("h1").await, SUBJECT);
    assert_eq!(browser.title().await, format!("{SUBJECT} · Helpdesk"));
    browser.screenshot("email-with-script").await;
    browser.enter("iframe[sandbox='']").await;
    assert_eq!(browser.text("#state").await, "no script ran");
    assert_eq!(connections.load(SeqCst), 0);

    // Outside the frame the same HTML does both, so the frame is what stopped it.
    browser.visit(&site).await;
    assert_eq!(browser.text("#state").await, "a script ran");
    assert!(connections.load(SeqCst) > 0);
}
