-- The triggers below run once for a statement, not for each row. Their plans are cached from the
-- first call, when a table may be empty, so each look-up is written to allow only an index probe.
-- On an empty table an index on the tenant looks as good as one on the delivery key; asking for
-- the key's order, with ANY so that the order is not optimised away, settles that.

-- The rules for new attempts, and their place in the outbox.
CREATE FUNCTION lastro.admit_attempts() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    has record;
    broken text;
BEGIN
    SELECT bool_or(n.status <> 'queued') AS ended,
           bool_or(n.status = 'queued' AND n.email_message_id IS NULL) AS no_message,
           bool_or(n.attempt_number > 1) AS repeats,
           bool_or(n.requested_by_affiliation_id IS NOT NULL) AS requester,
           bool_or(n.purpose = 'notification') AS notification
    INTO has FROM inserted n;

    IF has.no_message THEN
        broken := 'email_delivery_attempts_start_check';
    ELSIF has.ended THEN
        -- Anyone can set `lastro.importing`, so the caller must be the owner too. In here
        -- current_user is the owner; the caller is the role that was set, or else the login.
        IF current_setting('lastro.importing', true) IS DISTINCT FROM 'on' OR NOT pg_has_role(
            coalesce(nullif(current_setting('role'), 'none'), session_user), current_user, 'USAGE') THEN
            broken := 'email_delivery_attempts_start_check';
        END IF;
    END IF;

    -- A failed attempt never changes, so reading it needs no lock.
    IF broken IS NULL AND has.repeats THEN
        SELECT CASE WHEN p.status = 'failed' THEN 'email_delivery_attempts_same_check'
                    ELSE 'email_delivery_attempts_sequence_check' END
        INTO broken
        FROM inserted n LEFT JOIN LATERAL (
            SELECT * FROM lastro.email_delivery_attempts p
            WHERE p.delivery_key = ANY (ARRAY[n.delivery_key]) AND p.attempt_number = n.attempt_number - 1
              AND p.tenant_id = n.tenant_id
            ORDER BY p.delivery_key LIMIT 1) p ON true
        WHERE n.attempt_number > 1
          AND (p.status, p.email_message_id, p.purpose, p.recipient_email, p.scope_context)
              IS DISTINCT FROM ('failed', n.email_message_id, n.purpose, n.recipient_email, n.scope_context)
        LIMIT 1;
    END IF;

    -- FOR SHARE waits for a change in progress, and fails a transaction whose snapshot is older
    -- than one. The foreign key's own FOR KEY SHARE does neither.
    IF broken IS NULL AND has.requester THEN
        SELECT 'email_delivery_attempts_requester_check' INTO broken
        FROM inserted n
        WHERE n.status = 'queued' AND n.requested_by_affiliation_id IS NOT NULL
          AND (SELECT a.live FROM lastro.affiliations a
               WHERE a.id = n.requested_by_affiliation_id FOR SHARE) IS NULL
        LIMIT 1;
    END IF;

    IF broken IS NULL AND has.notification THEN
        SELECT 'email_delivery_attempts_notified_check' INTO broken
        FROM inserted n, LATERAL (
            SELECT CASE WHEN t.affiliation_id IS NULL
                THEN (SELECT u.email FROM lastro.users u WHERE u.id = t.user_id FOR SHARE)
                ELSE (SELECT a.email FROM lastro.affiliations a WHERE a.id = t.affiliation_id FOR SHARE)
                END AS address
            FROM lastro.notifications t
            WHERE t.id = (SELECT m.notification_id FROM lastro.email_messages m WHERE m.id = n.email_message_id)
            LIMIT 1) notified
        WHERE n.status = 'queued' AND n.attempt_number = 1 AND n.purpose = 'notification'
          AND lastro.same_address(n.recipient_email, notified.address) IS NOT TRUE
        LIMIT 1;
    END IF;

    IF broken IS NOT NULL THEN
        PERFORM lastro.violate(broken, 'lastro', 'email_delivery_attempts');
    END IF;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION lastro.admit_attempts() FROM PUBLIC;

CREATE TRIGGER email_delivery_attempts_start_check AFTER INSERT ON lastro.email_delivery_attempts
    REFERENCING NEW TABLE AS inserted FOR EACH STATEMENT EXECUTE FUNCTION lastro.admit_attempts();

CALL lastro.always_refuse('lastro.email_delivery_attempts', 'email_delivery_attempts_end_check', '', 'AFTER UPDATE',
    $$FOR EACH ROW WHEN (OLD.status <> 'queued'
        OR NEW.status <> 'queued' AND coalesce(NEW.sent_at, NEW.failed_at) IS NULL)$$);

CREATE FUNCTION lastro.stamp_update() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.updated_at := statement_timestamp();
    RETURN NEW;
END $$;

-- A statement that writes the right value itself, as a worker's does, is spared the calls.
CREATE TRIGGER email_delivery_attempts_updated_check BEFORE UPDATE ON lastro.email_delivery_attempts
    FOR EACH ROW WHEN (NEW.updated_at IS DISTINCT FROM statement_timestamp())
    EXECUTE FUNCTION lastro.stamp_update();

CREATE FUNCTION lastro.fill_outbox() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    -- Transactions that notify commit one at a time, so this one does not when fresh mail of its
    -- tenant is waiting already: the worker that takes that mail goes on looking for more. Mail
    -- that was queued earlier in this transaction has been through the same choice.
    PERFORM pg_notify('lastro_mail', '')
    FROM (SELECT n.tenant_id FROM inserted n WHERE n.status = 'queued' LIMIT 1) n
    WHERE (SELECT o.due_at FROM lastro.email_outbox o
           WHERE o.claim IS NULL AND o.tenant_id = n.tenant_id
             AND o.due_at BETWEEN statement_timestamp() - interval '1 second' AND statement_timestamp()
           ORDER BY o.tenant_id DESC, o.due_at DESC LIMIT 1) IS NULL;
    INSERT INTO lastro.email_outbox (attempt_id, tenant_id)
    SELECT n.id, n.tenant_id FROM inserted n WHERE n.status = 'queued';
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION lastro.fill_outbox() FROM PUBLIC;

CREATE TRIGGER email_delivery_attempts_outbox_check AFTER INSERT ON lastro.email_delivery_attempts
    REFERENCING NEW TABLE AS inserted FOR EACH STATEMENT EXECUTE FUNCTION lastro.fill_outbox();

CREATE FUNCTION lastro.clear_outbox() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM lastro.email_outbox o
    WHERE o.attempt_id = ANY (ARRAY(SELECT n.id FROM updated n WHERE n.status <> 'queued'));
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION lastro.clear_outbox() FROM PUBLIC;

CREATE TRIGGER email_delivery_attempts_outbox_check_clear AFTER UPDATE ON lastro.email_delivery_attempts
    REFERENCING NEW TABLE AS updated FOR EACH STATEMENT EXECUTE FUNCTION lastro.clear_outbox();

-- An attempt that has ended stays so, which is why this needs no lock.
CREATE FUNCTION lastro.keep_queued() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    IF EXISTS (SELECT FROM deleted o
               WHERE (SELECT a.tenant_id = o.tenant_id AND a.status = 'queued'
                      FROM lastro.email_delivery_attempts a WHERE a.id = o.attempt_id)) THEN
        PERFORM lastro.violate('email_outbox_keep_check', 'lastro', 'email_outbox');
    END IF;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION lastro.keep_queued() FROM PUBLIC;

CREATE TRIGGER email_outbox_keep_check AFTER DELETE ON lastro.email_outbox
    REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION lastro.keep_queued();
ALTER TABLE lastro.email_outbox ENABLE ALWAYS TRIGGER email_outbox_keep_check;

-- Refused even when nothing seems queued: TRUNCATE also removes rows that its snapshot cannot see.
CALL lastro.always_refuse('lastro.email_outbox', 'email_outbox_keep_check', '_truncate',
    'BEFORE TRUNCATE', 'FOR EACH STATEMENT');

-- Drafted by `generate` from the entities, down to the closing line.

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.campuses', 'campuses_frozen_tenant_check', '{tenant_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.affiliations', 'affiliations_frozen_tenant_check', '{tenant_id}');

-- `membership_id`, `type`, `campus_id` never change
CALL lastro.freeze_columns('lastro.affiliations', 'affiliations_frozen_membership_check', '{membership_id,type,campus_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.notifications', 'notifications_frozen_tenant_check', '{tenant_id}');

-- `membership_id`, `affiliation_id` never change
CALL lastro.freeze_columns('lastro.notifications', 'notifications_frozen_membership_check', '{membership_id,affiliation_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.email_messages', 'email_messages_frozen_tenant_check', '{tenant_id}');

-- a row is never changed or deleted
CALL lastro.make_permanent('lastro.email_messages', 'email_messages_permanent_check');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.email_delivery_attempts', 'email_delivery_attempts_frozen_tenant_check', '{tenant_id}');

-- a row is never deleted, and only `status`, `provider`, `provider_message_id`, `sent_at`, `failed_at`, `failure_reason`, `updated_at` may change
CALL lastro.make_permanent('lastro.email_delivery_attempts', 'email_delivery_attempts_permanent_check',
    '{id,tenant_id,email_message_id,delivery_key,purpose,recipient_email,requested_by_affiliation_id,attempt_number,queued_at,scope_context,listed_status,created_at}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.email_outbox', 'email_outbox_frozen_tenant_check', '{tenant_id}');

-- `attempt_id` never changes
CALL lastro.freeze_columns('lastro.email_outbox', 'email_outbox_frozen_attempt_check', '{attempt_id}');

-- End of what was drafted.
