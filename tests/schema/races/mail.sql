-- rule affiliations_active_key
/* setup */ SELECT * FROM new_member()
/* both */ SELECT new_affiliation({member}, {account})

-- rule affiliations_membership_fkey
/* setup */ SELECT * FROM new_member()
/* first */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email, deactivated_at)
    VALUES (1, {member}, {account}, 'teacher', 'to@example.test', now())
/* second */ DELETE FROM memberships WHERE id = {member}

-- An affiliation is reactivated while its member is removed.
-- rule affiliations_live_member_fkey
/* setup */ SELECT member, new_affiliation(member, account) AS id FROM new_member()
/* setup */ UPDATE affiliations SET deactivated_at = now() WHERE id = {id}
/* first */ UPDATE affiliations SET deactivated_at = NULL WHERE id = {id}
/* second */ UPDATE memberships SET removed_at = now() WHERE id = {member}

-- rule affiliations_campus_fkey
/* setup */ INSERT INTO campuses (tenant_id, name) VALUES (1, 'New') RETURNING id
/* first */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, campus_id, email) VALUES (1, 15, 5, 'teacher', {id}, 'to@example.test')
/* second */ DELETE FROM campuses WHERE id = {id}

-- rule notifications_membership_fkey
/* setup */ SELECT * FROM new_member()
/* first */ SELECT new_notification({member}, {account}, NULL)
/* second */ DELETE FROM memberships WHERE id = {member}

-- rule notifications_affiliation_fkey
/* setup */ SELECT *, new_affiliation(member, account) AS id FROM new_member()
/* first */ SELECT new_notification({member}, {account}, {id})
/* second */ DELETE FROM affiliations WHERE id = {id}

-- rule email_messages_delivery_key
/* setup */ SELECT gen_random_uuid() AS key
/* both */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text) VALUES (1, {key}, 'account_created', 'Hi', 'Hi')

-- rule email_messages_notification_fkey
/* setup */ SELECT new_notification(12, 2, NULL) AS id
/* first */ SELECT new_message({id})
/* second */ DELETE FROM notifications WHERE id = {id}

-- Two retries. They break the key by message too, since an attempt has its message's delivery key.
-- rule email_delivery_attempts_delivery_key
/* setup */ SELECT message, new_attempt(message) AS id FROM new_message() AS message
/* setup */ UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused' WHERE id = {id}
/* both */ SELECT new_attempt({message}, number => 2)

-- rule email_delivery_attempts_requester_fkey
/* setup */ SELECT new_affiliation(member, account) AS id, new_message() AS message FROM new_member()
/* first */ SELECT new_attempt({message}, requester => {id})
/* second */ DELETE FROM affiliations WHERE id = {id}

-- rule email_delivery_attempts_requester_check
/* setup */ SELECT new_affiliation(member, account) AS id, new_message() AS message FROM new_member()
/* first */ SELECT new_attempt({message}, requester => {id})
/* then second */ UPDATE affiliations SET deactivated_at = now() WHERE id = {id}

-- rule email_delivery_attempts_notified_check
/* setup */ SELECT *, new_affiliation(member, account) AS id FROM new_member()
/* setup */ SELECT new_message(new_notification({member}, {account}, {id})) AS message
/* first */ SELECT new_attempt({message})
/* then second */ UPDATE affiliations SET email = 'moved@example.test' WHERE id = {id}

-- rule email_delivery_attempts_notified_check
/* setup */ SELECT account, new_message(new_notification(member, account, NULL)) AS message FROM new_member()
/* setup */ UPDATE users SET email = id || '@example.test' WHERE id = {account} RETURNING email
/* first */ SELECT new_attempt({message}, recipient => {email})
/* then second */ UPDATE users SET email = NULL WHERE id = {account}

-- One records a failure and retries, while the other records that the mail went.
-- rule email_delivery_attempts_sequence_check
/* setup */ SELECT message, new_attempt(message) AS id FROM new_message() AS message
/* first */ UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused' WHERE id = {id} AND status = 'queued';
    SELECT new_attempt({message}, number => 2)
/* second */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = now() WHERE id = {id} AND status = 'queued'
/* invariant */ SELECT array_agg(status ORDER BY attempt_number) IN ('{queued}', '{sent}', '{failed,queued}')
    FROM email_delivery_attempts WHERE email_message_id = {message}

-- Each starts the delivery for another recipient, unless it is started already, and then retries.
-- rule email_delivery_attempts_same_check
/* setup */ SELECT new_message() AS message
/* first */ SELECT fail_first_attempt({message}, 'one@example.test')
/* second */ SELECT fail_first_attempt({message}, 'other@example.test'); SELECT new_attempt({message}, 'other@example.test', 2)
/* invariant */ SELECT count(DISTINCT recipient_email) <= 1 FROM email_delivery_attempts WHERE email_message_id = {message}

-- rule email_delivery_attempts_end_check
/* setup */ SELECT new_attempt(new_message()) AS id
/* first */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = now(), failed_at = NULL, failure_reason = NULL WHERE id = {id}
/* second */ UPDATE email_delivery_attempts SET status = 'failed', sent_at = NULL, failed_at = now(), failure_reason = 'refused' WHERE id = {id}

-- A new attempt, beside a DELETE that finds nothing until that attempt is committed.
-- rule email_outbox_keep_check
/* setup */ SELECT new_message() AS message, max(id) AS before FROM email_delivery_attempts
/* first */ SELECT new_attempt({message})
/* second */ DELETE FROM email_outbox WHERE attempt_id > {before}
/* invariant */ SELECT outbox_is_right({message})

-- A retry, beside a worker that claims all the delivery has in the outbox.
-- rule email_delivery_attempts_outbox_check
/* setup */ SELECT message, new_attempt(message) AS id FROM new_message() AS message
/* first */ UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused' WHERE id = {id};
    SELECT new_attempt({message}, number => 2)
/* second */ UPDATE email_outbox SET claim = gen_random_uuid() WHERE attempt_id >= {id}
/* invariant */ SELECT outbox_is_right({message})
