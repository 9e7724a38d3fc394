-- Written by `generate` from the entities.

DROP TABLE
    lastro.affiliations,
    lastro.campuses,
    lastro.email_delivery_attempts,
    lastro.email_messages,
    lastro.email_outbox,
    lastro.notifications;

DROP ROUTINE
    lastro.admit_attempts(),
    lastro.check_requester(bigint,bigint,bigint),
    lastro.claim_emails(uuid,interval,integer,bigint,timestamp with time zone,bigint),
    lastro.clear_outbox(),
    lastro.due_emails(integer,bigint,timestamp with time zone),
    lastro.expire_email_claims(),
    lastro.fill_outbox(),
    lastro.finish_emails(bigint[],text[],text[],text,bigint[],interval[]),
    lastro.keep_queued(),
    lastro.request_emails(bigint,bigint,bigint,uuid[],integer[],text[],text[],text[],text[],text[],bigint[],jsonb[]),
    lastro.same_address(text,text),
    lastro.stamp_update();
