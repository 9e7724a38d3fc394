//! What a member does with tickets. It checks permissions, and leaves the data's rules to the
//! database: nothing here looks for a duplicate, a blank or another tenant's team.

use entity::replies;
use entity::tickets::{self, Column, Priority, TicketId};
use lastro::access::{self, Grants, Permission, Record, RecordColumns};
use lastro::chrono::Utc;
use lastro::mail::{self, About, ActingAs, Content, NewNotification, Request, Requester};
use lastro::sea_orm::ActiveValue::Set;
use lastro::sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel, ModelTrait, QueryFilter, QueryOrder, Select};
use lastro::serde_json::json;
use lastro::tenancy::TeamId;
use lastro::uuid::Uuid;
use lastro::{Page, Paged, TenantTransaction};
use maud::html;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::permissions::{CLOSE, READ, WRITE};

const WHOSE: RecordColumns<Column> =
    RecordColumns { tenant: Column::TenantId, owner: Some(Column::AuthorId), team: Some(Column::TeamId), broker: None };

#[derive(Deserialize)]
pub struct NewTicket {
    pub subject: String,
    pub team: TeamId,
    pub priority: Priority,
    pub body: String,
}

/// One member's access to the tickets, within one transaction.
pub struct Desk<'a> {
    tx: &'a TenantTransaction,
    person: ActingAs,
    grants: Grants,
}

impl<'a> Desk<'a> {
    pub async fn of(tx: &'a TenantTransaction, person: ActingAs) -> Result<Self> {
        let grants = access::grants_of(tx, tx.tenant(), person.member).await?;
        Ok(Self { tx, person, grants })
    }

    pub async fn list(&self, page: Page<TicketId>) -> Result<Paged<tickets::Model, TicketId>> {
        let query = self.readable(tickets::Entity::find());
        Ok(page.newest_first(self.tx, query).await?)
    }

    pub async fn conversation(&self, id: TicketId) -> Result<(tickets::Model, Vec<replies::Model>)> {
        let ticket = self.find(id).await?;
        let replies = ticket.find_related(replies::Entity).order_by_asc(replies::Column::Id);
        Ok((ticket, replies.all(self.tx).await?))
    }

    pub async fn open(&self, new: NewTicket) -> Result<TicketId> {
        let ticket = tickets::ActiveModel {
            tenant_id: Set(self.tx.tenant()),
            author_id: Set(self.person.member),
            team_id: Set(new.team),
            subject: Set(new.subject.trim().to_owned()),
            priority: Set(new.priority),
            ..Default::default()
        };
        let own = Record { owner: Some(self.person.member), ..Record::default() };
        self.require(WRITE, own)?;
        let id = ticket.insert(self.tx).await?.id;
        self.add_reply(id, &new.body).await?;
        Ok(id)
    }

    /// The reply and the mail about it commit together, or neither does.
    pub async fn reply(&self, id: TicketId, body: &str) -> Result<()> {
        let ticket = self.find(id).await?;
        self.require(WRITE, whose(&ticket))?;
        let reply = self.add_reply(id, body).await?;
        if reply.author_id != ticket.author_id {
            self.tell_author(&ticket, &reply).await?;
        }
        Ok(())
    }

    pub async fn close(&self, id: TicketId) -> Result<()> {
        let ticket = self.find(id).await?;
        self.require(CLOSE, whose(&ticket))?;
        let mut ticket = ticket.into_active_model();
        ticket.closed_at = Set(Some(Utc::now()));
        ticket.update(self.tx).await?;
        Ok(())
    }

    pub fn may(&self, permission: Permission, ticket: &tickets::Model) -> bool {
        self.grants.can(permission.code, whose(ticket))
    }

    fn require(&self, permission: Permission<'static>, record: Record) -> Result<()> {
        let allowed = self.grants.can(permission.code, record);
        allowed.then_some(()).ok_or(Error::Lacks(permission))
    }

    fn readable(&self, query: Select<tickets::Entity>) -> Select<tickets::Entity> {
        query.filter(self.grants.filter(READ.code, WHOSE))
    }

    /// A ticket that the member may not read is as absent as one that does not exist.
    async fn find(&self, id: TicketId) -> Result<tickets::Model> {
        let found = self.readable(tickets::Entity::find_by_id(id)).one(self.tx).await?;
        Ok(found.ok_or(lastro::Error::NotFound("ticket"))?)
    }

    async fn add_reply(&self, ticket: TicketId, body: &str) -> Result<replies::Model> {
        let reply = replies::ActiveModel {
            tenant_id: Set(self.tx.tenant()),
            ticket_id: Set(ticket),
            author_id: Set(self.person.member),
            // A browser sends each line break as CR LF.
            body: Set(body.trim().replace("\r\n", "\n")),
            ..Default::default()
        };
        Ok(reply.insert(self.tx).await?)
    }

    async fn tell_author(&self, ticket: &tickets::Model, reply: &replies::Model) -> Result<()> {
        let (tx, tenant) = (self.tx, self.tx.tenant());
        let notification = NewNotification {
            member: ticket.author_id,
            affiliation: None,
            r#type: "ticket.replied",
            data: &json!({ "ticket": ticket.id }),
        };
        let notified = match mail::notify(tx, tenant, notification).await {
            // The author is no longer a member.
            Err(lastro::Error::NotFound(_)) => return Ok(()),
            notified => notified?,
        };
        let Some(recipient) = notified.address else {
            return Ok(());
        };
        let html = html! { p style="white-space: pre-wrap" { (reply.body) } };
        let request = Request {
            key: Uuid::now_v7(),
            about: About::Notification(Some(notified.id)),
            recipient,
            content: Content::text(format!("Re: {}", ticket.subject), &reply.body).and_html(html),
        };
        mail::request(tx, tenant, Requester::Person(self.person), &request).await?;
        Ok(())
    }
}

fn whose(ticket: &tickets::Model) -> Record {
    Record { owner: Some(ticket.author_id), team: Some(ticket.team_id), broker: None }
}
