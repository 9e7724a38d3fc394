-- Drafted by `generate` from the entities, down to the closing line.

-- `membership_id` refers to a row of `memberships` with the same `user_id` and `tenant_id`
ALTER TABLE "lastro"."affiliations" ADD CONSTRAINT "affiliations_membership_fkey"
    FOREIGN KEY ("membership_id", "user_id", "tenant_id") REFERENCES "lastro"."memberships" ("id", "user_id", "tenant_id");

-- an active affiliation needs a live membership
ALTER TABLE "lastro"."affiliations" ADD CONSTRAINT "affiliations_live_member_fkey"
    FOREIGN KEY ("membership_id", "tenant_id", "live") REFERENCES "lastro"."memberships" ("id", "tenant_id", "live");

-- `campus_id` refers to a row of `campuses` with the same `tenant_id`
ALTER TABLE "lastro"."affiliations" ADD CONSTRAINT "affiliations_campus_fkey"
    FOREIGN KEY ("campus_id", "tenant_id") REFERENCES "lastro"."campuses" ("id", "tenant_id");

-- `membership_id` refers to a row of `memberships` with the same `user_id` and `tenant_id`
ALTER TABLE "lastro"."notifications" ADD CONSTRAINT "notifications_membership_fkey"
    FOREIGN KEY ("membership_id", "user_id", "tenant_id") REFERENCES "lastro"."memberships" ("id", "user_id", "tenant_id");

-- a notification's affiliation belongs to its membership
ALTER TABLE "lastro"."notifications" ADD CONSTRAINT "notifications_affiliation_fkey"
    FOREIGN KEY ("affiliation_id", "membership_id", "tenant_id") REFERENCES "lastro"."affiliations" ("id", "membership_id", "tenant_id");

-- a message's notification is of the same tenant, and is kept once mailed
ALTER TABLE "lastro"."email_messages" ADD CONSTRAINT "email_messages_notification_fkey"
    FOREIGN KEY ("notification_id", "tenant_id") REFERENCES "lastro"."notifications" ("id", "tenant_id");

-- an attempt has the key, purpose and tenant of its message
ALTER TABLE "lastro"."email_delivery_attempts" ADD CONSTRAINT "email_delivery_attempts_message_fkey"
    FOREIGN KEY ("email_message_id", "delivery_key", "purpose", "tenant_id") REFERENCES "lastro"."email_messages" ("id", "delivery_key", "purpose", "tenant_id");

-- a requester is an affiliation of the same tenant, and is kept once it has asked
ALTER TABLE "lastro"."email_delivery_attempts" ADD CONSTRAINT "email_delivery_attempts_requester_fkey"
    FOREIGN KEY ("requested_by_affiliation_id", "tenant_id") REFERENCES "lastro"."affiliations" ("id", "tenant_id");

-- End of what was drafted.
