-- rule affiliations_membership_fkey
/* accepts */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email) VALUES (1, 15, 5, 'student', 'e@acme.test');
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email) VALUES (1, 15, 2, 'student', 'e@acme.test');
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email, deactivated_at)
    VALUES (1, 21, 4, 'student', 'd@acme.test', now());
/* refuses */ UPDATE affiliations SET user_id = 1 WHERE id = 12;

-- rule affiliations_live_member_fkey
/* accepts */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email, deactivated_at)
    VALUES (1, 13, 3, 'student', 'c@acme.test', now());
/* refuses */ UPDATE affiliations SET deactivated_at = NULL WHERE id = 13;
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email) VALUES (1, 15, 5, 'student', 'e@acme.test');
    UPDATE memberships SET removed_at = now() WHERE id = 15;

-- rule affiliations_campus_fkey
/* accepts */ DELETE FROM campuses WHERE id = 12;
/* refuses */ DELETE FROM campuses WHERE id = 11;
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, campus_id, email)
    VALUES (1, 15, 5, 'student', 21, 'e@acme.test');

-- rule affiliations_campus_check
/* accepts */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, campus_id, email)
    VALUES (1, 15, 5, 'system_administrator', NULL, 'e@acme.test'), (1, 15, 5, 'campus_administrator', 11, 'e@acme.test'),
           (1, 15, 5, 'student', NULL, 'e@acme.test'), (1, 15, 5, 'student', 11, 'e@acme.test');
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, campus_id, email)
    VALUES (1, 15, 5, 'system_administrator', 11, 'e@acme.test');
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email)
    VALUES (1, 15, 5, 'campus_administrator', 'e@acme.test');

-- rule affiliations_active_key
/* accepts */ UPDATE affiliations SET deactivated_at = now() WHERE id = 12;
    INSERT INTO affiliations (tenant_id, membership_id, user_id, type, campus_id, email)
    VALUES (1, 12, 2, 'teacher', 11, 'b@acme.test'), (1, 12, 2, 'teacher', 12, 'b@acme.test');
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, campus_id, email)
    VALUES (1, 12, 2, 'teacher', 11, 'b@acme.test');
-- No campus counts as one campus.
/* refuses */ INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email)
    VALUES (1, 11, 1, 'system_administrator', 'a@acme.test');

-- rule affiliations_frozen_membership_check
/* accepts */ UPDATE affiliations SET email = 'new@acme.test', type = type, campus_id = campus_id WHERE id = 12;
/* refuses */ UPDATE affiliations SET membership_id = 15, user_id = 5 WHERE id = 13;
/* refuses */ UPDATE affiliations SET type = 'campus_administrator' WHERE id = 12;
/* refuses replica */ UPDATE affiliations SET campus_id = NULL WHERE id = 12;

-- rule notifications_membership_fkey
/* accepts */ INSERT INTO notifications (tenant_id, membership_id, user_id, type) VALUES (1, 15, 5, 'a') RETURNING data = '{}';
/* refuses */ INSERT INTO notifications (tenant_id, membership_id, user_id, type) VALUES (1, 21, 4, 'a');
/* refuses */ UPDATE notifications SET user_id = 1 WHERE id = 12;

-- rule notifications_affiliation_fkey
/* accepts */ INSERT INTO notifications (tenant_id, membership_id, user_id, affiliation_id, type) VALUES (1, 11, 1, 11, 'a');
/* refuses */ INSERT INTO notifications (tenant_id, membership_id, user_id, affiliation_id, type) VALUES (1, 11, 1, 12, 'a');
/* refuses */ DELETE FROM affiliations WHERE id = 12;

-- rule notifications_frozen_membership_check
/* accepts */ UPDATE notifications SET read_at = now(), data = '{"seen": true}' WHERE id = 11;
/* refuses */ UPDATE notifications SET membership_id = 15, user_id = 5 WHERE id = 12;
/* refuses replica */ UPDATE notifications SET affiliation_id = NULL WHERE id = 11;
