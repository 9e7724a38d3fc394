-- Drafted by `generate` from the entities, down to the closing line.

-- a member is in a team once at a time, in closed periods too
ALTER TABLE "lastro"."membership_teams" ADD CONSTRAINT "membership_teams_live_excl"
    EXCLUDE USING gist ("tenant_id" WITH =, "membership_id" WITH =, "team_id" WITH =, tstzrange("starts_at", "ends_at") WITH &&) WHERE (NOT isempty(tstzrange("starts_at", "ends_at")));

-- a member has one link to a broker at a time, in closed periods too
ALTER TABLE "lastro"."membership_brokers" ADD CONSTRAINT "membership_brokers_live_excl"
    EXCLUDE USING gist ("tenant_id" WITH =, "membership_id" WITH =, "broker_id" WITH =, tstzrange("starts_at", "ends_at") WITH &&) WHERE (NOT isempty(tstzrange("starts_at", "ends_at")));

-- End of what was drafted.
