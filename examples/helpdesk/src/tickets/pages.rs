//! The list of tickets, and one ticket's conversation.

use entity::replies;
use entity::tickets::{self, Priority, TicketId};
use lastro::Paged;
use lastro::entity::tenancy::teams;
use lastro::sea_orm::{ActiveEnum, Iterable};
use maud::{Markup, html};

use super::Desk;
use crate::layout::{badge, instant, options, pager};
use crate::people::Names;
use crate::permissions::{CLOSE, WRITE};

pub fn list(
    tickets: &Paged<tickets::Model, TicketId>,
    is_later_page: bool,
    names: &Names,
    teams: &[teams::Model],
) -> Markup {
    let team = |id| teams.iter().find(|team| team.id == id);
    let next = tickets.next.and_then(|page| page.key());
    html! {
        div.card { table {
            thead { tr { th { "Subject" } th { "From" } th { "Team" } th { "State" } th { "Opened" } } }
            tbody {
                @for ticket in &tickets.items {
                    tr {
                        td { a href={ "/tickets/" (ticket.id) } { (ticket.subject) } }
                        td { (names.get(ticket.author_id)) }
                        td { @if let Some(team) = team(ticket.team_id) { (team.name) } }
                        td { (state(ticket)) }
                        td { (instant(ticket.created_at)) }
                    }
                }
                @if tickets.items.is_empty() { tr { td.quiet colspan="5" { "No tickets." } } }
            }
        } }
        (pager(is_later_page.then(|| "/tickets".into()), next.map(|id| format!("/tickets?after={id}"))))
        h2 { "New ticket" }
        form.card method="post" action="/tickets" {
            label.grow { "Subject" input name="subject" required; }
            label { "Team" select name="team" { @for team in teams { option value=(team.id) { (team.name) } } } }
            label { "Priority" select name="priority" { (options(Priority::iter(), Some(Priority::Normal))) } }
            label.line { "What do you need?" textarea name="body" rows="3" required {} }
            button { "Open the ticket" }
        }
    }
}

pub fn conversation(desk: &Desk, ticket: &tickets::Model, replies: &[replies::Model], names: &Names) -> Markup {
    html! {
        p { (state(ticket)) }
        @for reply in replies {
            article.card {
                strong { (names.get(reply.author_id)) } " " (instant(reply.created_at))
                pre { (reply.body) }
            }
        }
        @if desk.may(WRITE, ticket) {
            form.card method="post" action={ "/tickets/" (ticket.id) "/replies" } {
                label.line { "Your reply" textarea name="body" rows="3" required {} }
                button { "Reply" }
            }
        }
        @if desk.may(CLOSE, ticket) && ticket.closed_at.is_none() {
            form method="post" action={ "/tickets/" (ticket.id) "/close" } { button.plain { "Close the ticket" } }
        }
    }
}

fn state(ticket: &tickets::Model) -> Markup {
    html! {
        (badge(if ticket.closed_at.is_some() { "closed" } else { "open" }))
        @if ticket.priority != Priority::Normal { " " (badge(&ticket.priority.to_value())) }
    }
}
