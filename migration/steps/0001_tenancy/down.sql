-- Written by `generate` from the entities.

DROP TABLE
    lastro.brokers,
    lastro.guards,
    lastro.membership_brokers,
    lastro.membership_teams,
    lastro.memberships,
    lastro.teams,
    lastro.tenants,
    lastro.user_logins,
    lastro.users;

DROP ROUTINE
    lastro.always_refuse(regclass,text,text,text,text),
    lastro.check_owner(),
    lastro.confine_to_tenant(regclass),
    lastro.enter_tenant(bigint),
    lastro.freeze_columns(regclass,text,text[],text),
    lastro.make_permanent(regclass,text,text[]),
    lastro.refuse(),
    lastro.set_once(regclass,text,text),
    lastro.set_tenant_policy(regclass,text,text),
    lastro.show_to_tenant(regclass,text),
    lastro.take_turn(bigint,text,bigint),
    lastro.violate(text,text,text);
