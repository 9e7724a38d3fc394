-- The statements that request and send mail. They guard nothing that the tables do not. They are
-- functions so that each is one round trip, and so that its planner settings need no session.
--
-- A plan is cached from the first calls, when the outbox is often empty. So sequential scans are
-- off, no statement has a join whose order the planner could choose, and a look-up by delivery key
-- asks for that key's order, which only the right index gives.

-- Refuses unless the affiliation is the member's own, active, and in an active tenant.
CREATE FUNCTION lastro.check_requester(tenant bigint, member bigint, affiliation bigint) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    IF (SELECT a.live AND a.membership_id = member AND a.tenant_id = tenant
               AND (SELECT t.status = 'active' FROM lastro.tenants t WHERE t.id = tenant)
        FROM lastro.affiliations a WHERE a.id = affiliation) IS NOT TRUE THEN
        PERFORM lastro.violate('email_delivery_attempts_requester_rule', 'lastro', 'email_delivery_attempts');
    END IF;
END $$;

-- Stores each message, queues its first attempt, and returns that attempt for each key.
-- The arrays are sorted by key, so that two calls with keys in common cannot deadlock; `places`
-- gives the order in which to queue them.
CREATE FUNCTION lastro.request_emails(
    tenant bigint, member bigint, requester bigint, keys uuid[], places integer[], purposes text[],
    recipients text[], subjects text[], texts text[], htmls text[], notifications bigint[], contexts jsonb[])
RETURNS TABLE (delivery uuid, attempt bigint, state text, is_new boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    stored bigint;
    queued bigint;
    differs text;
BEGIN
    IF requester IS NOT NULL THEN
        PERFORM lastro.check_requester(tenant, member, requester);
    END IF;

    INSERT INTO lastro.email_messages
        (tenant_id, delivery_key, purpose, notification_id, subject, content_text, content_html)
    SELECT tenant, unnest(keys), unnest(purposes), unnest(notifications), unnest(subjects), unnest(texts), unnest(htmls)
    ON CONFLICT (delivery_key, tenant_id) DO NOTHING;
    GET DIAGNOSTICS stored = ROW_COUNT;

    -- A statement of its own, so that it sees the message of a caller that won the race.
    RETURN QUERY
    INSERT INTO lastro.email_delivery_attempts AS a
        (tenant_id, email_message_id, delivery_key, purpose, recipient_email, requested_by_affiliation_id, scope_context)
    SELECT tenant, m.id, r.key, m.purpose, r.recipient, requester, r.context
    FROM (SELECT unnest(keys) AS key, unnest(places) AS place, unnest(recipients) AS recipient,
                 unnest(contexts) AS context ORDER BY place) r,
         LATERAL (SELECT m.id, m.purpose FROM lastro.email_messages m
                  WHERE m.delivery_key = ANY (ARRAY[r.key]) AND m.tenant_id = tenant
                  ORDER BY m.delivery_key LIMIT 1) m
    ON CONFLICT (delivery_key, attempt_number, tenant_id) DO NOTHING
    RETURNING a.delivery_key, a.id, a.status, true;
    GET DIAGNOSTICS queued = ROW_COUNT;
    IF stored = cardinality(keys) AND queued = stored THEN
        RETURN;
    END IF;

    FOR delivery, attempt, state, is_new, differs IN
        SELECT r.key, a.id, a.status, false, CASE
            WHEN a.purpose <> r.purpose THEN 'purpose'
            WHEN NOT lastro.same_address(a.recipient_email, r.recipient) THEN 'recipient_email'
            WHEN m.subject IS DISTINCT FROM r.subject THEN 'subject'
            -- The two kinds of line end make the same mail.
            WHEN replace(m.content_text, E'\r\n', E'\n') IS DISTINCT FROM replace(r.text, E'\r\n', E'\n') THEN 'content_text'
            WHEN replace(m.content_html, E'\r\n', E'\n') IS DISTINCT FROM replace(r.html, E'\r\n', E'\n') THEN 'content_html'
            WHEN m.notification_id IS DISTINCT FROM r.notification THEN 'notification_id'
            WHEN a.scope_context IS DISTINCT FROM r.context THEN 'scope_context' END
        FROM (SELECT unnest(keys) AS key, unnest(purposes) AS purpose, unnest(recipients) AS recipient,
                     unnest(subjects) AS subject, unnest(texts) AS text, unnest(htmls) AS html,
                     unnest(notifications) AS notification, unnest(contexts) AS context) r
        CROSS JOIN LATERAL (SELECT * FROM lastro.email_delivery_attempts a
                            WHERE a.delivery_key = ANY (ARRAY[r.key]) AND a.attempt_number = 1 AND a.tenant_id = tenant
                            ORDER BY a.delivery_key LIMIT 1) a
        LEFT JOIN LATERAL (SELECT * FROM lastro.email_messages m WHERE m.id = a.email_message_id LIMIT 1) m ON true
    LOOP
        IF differs IS NOT NULL THEN
            RAISE check_violation USING
                MESSAGE = format('this delivery key was requested before with another %s', differs),
                CONSTRAINT = 'repeated_delivery_key', SCHEMA = 'lastro', TABLE = 'email_delivery_attempts', COLUMN = differs;
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;

-- Locks outbox rows that are due: from `first_tenant` upwards, and oldest first within a tenant.
-- It steps from one tenant to the next, so that a suspended tenant's backlog costs a single probe.
-- `first_due` skips the index entries that the first tenant's sent mail leaves until a vacuum.
CREATE FUNCTION lastro.due_emails(wanted integer, first_tenant bigint, first_due timestamptz)
RETURNS TABLE (place tid, tenant bigint, due timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_sort = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE waiting (tenant_id, since) AS (
        SELECT first_tenant, coalesce(first_due, '-infinity')
        UNION ALL
        SELECT o.tenant_id, o.due_at FROM waiting w, LATERAL (
            SELECT o.tenant_id, o.due_at FROM lastro.email_outbox o
            WHERE o.claim IS NULL AND o.tenant_id > w.tenant_id AND o.due_at <= statement_timestamp()
            ORDER BY o.tenant_id, o.due_at LIMIT 1) o)
    SELECT o.ctid, w.tenant_id, o.due_at FROM waiting w, LATERAL (
        SELECT o.ctid, o.due_at FROM lastro.email_outbox o
        WHERE o.claim IS NULL AND o.tenant_id = w.tenant_id AND o.due_at BETWEEN w.since AND statement_timestamp()
        ORDER BY o.due_at FOR UPDATE SKIP LOCKED) o
    WHERE (SELECT t.status = 'active' FROM lastro.tenants t WHERE t.id = w.tenant_id)
    LIMIT wanted;
END $$;

-- Claims up to `wanted` attempts that are due, or else `only_attempt` of `first_tenant`, due or not,
-- and returns their messages. Each row also says where the next waiting attempt is, if there is one.
CREATE FUNCTION lastro.claim_emails(
    token uuid, lease interval, wanted integer, first_tenant bigint, first_due timestamptz, only_attempt bigint)
RETURNS TABLE (tenant bigint, attempt bigint, delivery uuid, recipient text, subject text,
               content_text text, content_html text, next_tenant bigint, next_due timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    places tid[];
BEGIN
    -- A claim that a crash undid would send its mail twice.
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;

    IF only_attempt IS NULL THEN
        SELECT array_agg(d.place) FILTER (WHERE d.ordinality <= wanted),
               max(d.tenant) FILTER (WHERE d.ordinality > wanted), max(d.due) FILTER (WHERE d.ordinality > wanted)
        INTO places, next_tenant, next_due
        FROM lastro.due_emails(wanted + 1, first_tenant, first_due) WITH ORDINALITY d;
    ELSE
        places := ARRAY(
            SELECT o.ctid FROM lastro.email_outbox o
            WHERE o.attempt_id = only_attempt AND (o.tenant_id = first_tenant AND o.claim IS NULL) IS TRUE
              AND (SELECT t.status = 'active' FROM lastro.tenants t WHERE t.id = first_tenant)
            FOR UPDATE);
    END IF;

    RETURN QUERY
    WITH claimed AS (
        UPDATE lastro.email_outbox o SET claim = token, due_at = statement_timestamp() + lease
        WHERE o.ctid = ANY (places) RETURNING o.attempt_id, o.tenant_id)
    SELECT a.tenant_id, a.id, a.delivery_key, a.recipient_email, m.subject, m.content_text, m.content_html,
           next_tenant, next_due
    FROM claimed c,
         LATERAL (SELECT * FROM lastro.email_delivery_attempts a WHERE a.id = c.attempt_id LIMIT 1) a,
         LATERAL (SELECT * FROM lastro.email_messages m WHERE m.id = a.email_message_id LIMIT 1) m
    WHERE a.tenant_id = c.tenant_id AND a.status = 'queued';
END $$;

-- Records outcomes: an attempt with no reason was sent. Each one in `temporary` is followed by an
-- automatic attempt, due after the delay for its number. Returns how many had not ended yet, so it
-- is safe to repeat.
CREATE FUNCTION lastro.finish_emails(
    attempts bigint[], reasons text[], message_ids text[], transport text, temporary bigint[], delays interval[])
RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    ended bigint[];
    followers bigint[];
BEGIN
    WITH updated AS (
        UPDATE lastro.email_delivery_attempts a
        SET provider = transport, updated_at = statement_timestamp(),
            (status, sent_at, failed_at, failure_reason, provider_message_id) = (
                SELECT CASE WHEN reasons[n] IS NULL THEN 'sent' ELSE 'failed' END,
                       CASE WHEN reasons[n] IS NULL THEN statement_timestamp() END,
                       CASE WHEN reasons[n] IS NOT NULL THEN statement_timestamp() END,
                       reasons[n], message_ids[n]
                FROM (SELECT array_position(attempts, a.id) OFFSET 0) AS place (n))
        WHERE a.id = ANY (attempts) AND a.status = 'queued'
        RETURNING a.id)
    SELECT ARRAY(SELECT id FROM updated) INTO ended;

    IF cardinality(temporary) > 0 THEN
        FOR number IN 1 .. cardinality(delays) LOOP
            WITH inserted AS (
                INSERT INTO lastro.email_delivery_attempts
                    (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context, attempt_number)
                SELECT a.tenant_id, a.email_message_id, a.delivery_key, a.purpose, a.recipient_email, a.scope_context, number + 1
                FROM lastro.email_delivery_attempts a
                WHERE a.id = ANY (temporary) AND (a.id = ANY (ended) AND a.attempt_number = number) IS TRUE
                RETURNING id)
            SELECT ARRAY(SELECT id FROM inserted) INTO followers;
            UPDATE lastro.email_outbox o SET due_at = statement_timestamp() + delays[number]
            WHERE o.attempt_id = ANY (followers);
        END LOOP;
    END IF;
    RETURN cardinality(ended);
END $$;

-- Fails the attempts whose claim has expired, and returns how many.
CREATE FUNCTION lastro.expire_email_claims() RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    lapsed bigint[] := ARRAY(
        SELECT a.id FROM lastro.email_outbox o, LATERAL (
            SELECT a.id FROM lastro.email_delivery_attempts a
            WHERE a.id = o.attempt_id AND (a.tenant_id = o.tenant_id AND a.status = 'queued') IS TRUE
            FOR NO KEY UPDATE SKIP LOCKED) a
        WHERE o.claim IS NOT NULL AND o.due_at <= statement_timestamp());
BEGIN
    IF cardinality(lapsed) > 0 THEN
        UPDATE lastro.email_delivery_attempts a
        SET status = 'failed', failed_at = statement_timestamp(), failure_reason = 'outcome_unknown'
        WHERE a.id = ANY (lapsed);
    END IF;
    -- Rows written by hand, or left behind in replica mode, that stand for no queued attempt.
    DELETE FROM lastro.email_outbox o
    WHERE o.claim IS NOT NULL AND o.due_at <= statement_timestamp()
      AND (SELECT a.tenant_id = o.tenant_id AND a.status = 'queued'
           FROM lastro.email_delivery_attempts a WHERE a.id = o.attempt_id) IS NOT TRUE;
    RETURN cardinality(lapsed);
END $$;
