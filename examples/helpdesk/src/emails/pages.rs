//! The list of deliveries, and one delivery in full.

use lastro::Paged;
use lastro::mail::{Attempt, AttemptStatus, Content, Delivery, EmailAttemptId, Listed, Purpose};
use lastro::sea_orm::{ActiveEnum, Iterable};
use maud::{Markup, html};

use super::{Listing, NO_MESSAGE};
use crate::layout::{badge, instant, options, pager, words};
use crate::people::Person;

pub fn list(listing: Listing, found: &Paged<Listed, EmailAttemptId>) -> Markup {
    let purposes = Purpose::iter().filter(|purpose| *purpose != Purpose::Notification);
    let any = html! { option value="" { "any" } };
    html! {
        p.quiet { "Mail about administrators' accounts and affiliations. Each delivery is shown by its latest attempt." }
        form action="/emails" {
            label { "Purpose" select name="purpose" { (any) (options(purposes, listing.purpose)) } }
            label { "Status" select name="status" { (any) (options(AttemptStatus::iter(), listing.status)) } }
            button { "Filter" }
        }
        div.card { table {
            thead { tr { th { "Subject" } th { "To" } th { "Purpose" } th { "Status" } th { "Attempt" } th { "Requested" } } }
            tbody {
                @for row in &found.items {
                    tr {
                        td { a href={ "/emails/" (row.latest.id) } { (row.subject.as_deref().unwrap_or(NO_MESSAGE)) } }
                        td { (row.recipient_email) }
                        td { (words(&row.purpose.to_value())) }
                        td { (badge(&row.latest.status.to_value())) }
                        td { (row.latest.attempt_number) }
                        td { (instant(row.latest.created_at)) }
                    }
                }
                @if found.items.is_empty() { tr { td.quiet colspan="6" { "No deliveries." } } }
            }
        } }
        (pager(listing.after.map(|_| listing.link(None)), found.next.map(|page| listing.link(page.key()))))
    }
}

pub fn detail(delivery: &Delivery, requesters: &[Person]) -> Markup {
    let about = delivery.scope_context["affiliation_types"].as_array().into_iter().flatten();
    let about: Vec<_> = about.filter_map(|role| role.as_str()).map(words).collect();
    html! {
        dl.card {
            dt { "To" } dd { (delivery.recipient_email) }
            dt { "Purpose" } dd { (words(&delivery.purpose.to_value())) }
            dt { "About" } dd { (about.join(", ")) }
        }
        h2 { "Attempts" }
        div.card { table {
            thead { tr { th { "Attempt" } th { "Status" } th { "Requested by" } th { "Queued" } th { "Ended" } th { "Provider" } } }
            tbody { @for it in &delivery.attempts { (attempt(it, requesters)) } }
        } }
        @if let Some(content) = &delivery.content { (bodies(content)) }
    }
}

fn attempt(attempt: &Attempt, requesters: &[Person]) -> Markup {
    let asked = |person: &&Person| Some(person.affiliation) == attempt.requested_by_affiliation_id;
    html! {
        tr {
            td { (attempt.attempt_number) }
            td {
                (badge(&attempt.status.to_value()))
                @if let Some(reason) = &attempt.failure_reason { " " code { (reason) } }
            }
            td { @if let Some(person) = requesters.iter().find(asked) { (person) } @else { "automatic" } }
            td { @if let Some(at) = attempt.queued_at { (instant(at)) } }
            td { @if let Some(at) = attempt.sent_at.or(attempt.failed_at) { (instant(at)) } }
            td {
                @if let Some(provider) = &attempt.provider { (provider) }
                @if let Some(id) = &attempt.provider_message_id { " " code { (id) } }
            }
        }
    }
}

fn bodies(content: &Content) -> Markup {
    html! {
        @if let Some(html) = &content.html {
            h2 { "HTML" }
            // An empty sandbox allows nothing. With `srcdoc`, the HTML has no address at which it
            // could be opened outside the frame, and it inherits the page's policy.
            iframe.card title="The stored HTML" sandbox="" srcdoc=(html) {}
        }
        @if let Some(text) = &content.text {
            h2 { "Text" }
            pre.card { (text) }
        }
    }
}
