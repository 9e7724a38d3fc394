-- Drafted by `generate` from the entities, down to the closing line.

-- `membership_id` refers to a row of `memberships` with the same `tenant_id`
ALTER TABLE "lastro"."membership_teams" ADD CONSTRAINT "membership_teams_membership_fkey"
    FOREIGN KEY ("membership_id", "tenant_id") REFERENCES "lastro"."memberships" ("id", "tenant_id");

-- an open team link needs a live membership
ALTER TABLE "lastro"."membership_teams" ADD CONSTRAINT "membership_teams_live_member_fkey"
    FOREIGN KEY ("membership_id", "tenant_id", "live") REFERENCES "lastro"."memberships" ("id", "tenant_id", "live");

-- `team_id` refers to a row of `teams` with the same `tenant_id`
ALTER TABLE "lastro"."membership_teams" ADD CONSTRAINT "membership_teams_team_fkey"
    FOREIGN KEY ("team_id", "tenant_id") REFERENCES "lastro"."teams" ("id", "tenant_id");

-- `membership_id` refers to a row of `memberships` with the same `user_id` and `tenant_id`
ALTER TABLE "lastro"."membership_brokers" ADD CONSTRAINT "membership_brokers_membership_fkey"
    FOREIGN KEY ("membership_id", "user_id", "tenant_id") REFERENCES "lastro"."memberships" ("id", "user_id", "tenant_id");

-- an open broker link needs a live membership
ALTER TABLE "lastro"."membership_brokers" ADD CONSTRAINT "membership_brokers_live_member_fkey"
    FOREIGN KEY ("membership_id", "tenant_id", "live") REFERENCES "lastro"."memberships" ("id", "tenant_id", "live");

-- `broker_id` refers to a row of `brokers` with the same `tenant_id`
ALTER TABLE "lastro"."membership_brokers" ADD CONSTRAINT "membership_brokers_broker_fkey"
    FOREIGN KEY ("broker_id", "tenant_id") REFERENCES "lastro"."brokers" ("id", "tenant_id");

-- `membership_id` refers to a row of `memberships` with the same `user_id` and `tenant_id`
ALTER TABLE "lastro"."user_logins" ADD CONSTRAINT "user_logins_membership_fkey"
    FOREIGN KEY ("membership_id", "user_id", "tenant_id") REFERENCES "lastro"."memberships" ("id", "user_id", "tenant_id");

-- a live login needs a live membership
ALTER TABLE "lastro"."user_logins" ADD CONSTRAINT "user_logins_live_member_fkey"
    FOREIGN KEY ("membership_id", "tenant_id", "live") REFERENCES "lastro"."memberships" ("id", "tenant_id", "live");

-- End of what was drafted.
