-- Written by `generate` from the entities.

DROP TABLE
    public.replies,
    public.tickets;
