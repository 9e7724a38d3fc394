-- Drafted by `generate` from the entities, down to the closing line.

-- `author_id` refers to a row of `memberships` with the same `tenant_id`
ALTER TABLE "public"."tickets" ADD CONSTRAINT "tickets_author_fkey"
    FOREIGN KEY ("author_id", "tenant_id") REFERENCES "lastro"."memberships" ("id", "tenant_id");

-- a ticket goes to a team of its own tenant
ALTER TABLE "public"."tickets" ADD CONSTRAINT "tickets_team_fkey"
    FOREIGN KEY ("team_id", "tenant_id") REFERENCES "lastro"."teams" ("id", "tenant_id");

-- `ticket_id` refers to a row of `tickets` with the same `tenant_id`
ALTER TABLE "public"."replies" ADD CONSTRAINT "replies_ticket_fkey"
    FOREIGN KEY ("ticket_id", "tenant_id") REFERENCES "public"."tickets" ("id", "tenant_id");

-- `author_id` refers to a row of `memberships` with the same `tenant_id`
ALTER TABLE "public"."replies" ADD CONSTRAINT "replies_author_fkey"
    FOREIGN KEY ("author_id", "tenant_id") REFERENCES "lastro"."memberships" ("id", "tenant_id");

-- End of what was drafted.
