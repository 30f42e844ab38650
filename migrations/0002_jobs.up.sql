CREATE TABLE connections (
    id         uuid PRIMARY KEY,
    org_id     uuid NOT NULL REFERENCES organizations,
    name       text NOT NULL,
    redacted   json NOT NULL,  -- the document without its secrets
    sealed     bytea NOT NULL, -- the whole document
    applied    boolean NOT NULL,
    created_by uuid REFERENCES users ON DELETE SET NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (org_id, name)
);

CREATE TABLE jobs (
    id            uuid PRIMARY KEY,
    org_id        uuid NOT NULL REFERENCES organizations,
    name          text NOT NULL,
    spec          json NOT NULL,
    source_id     text NOT NULL,
    target_id     text NOT NULL,
    desired       text NOT NULL DEFAULT 'running' CHECK (desired IN ('running', 'paused', 'deleted')),
    generation    bigint NOT NULL DEFAULT 1,
    epoch         bigint NOT NULL DEFAULT 0,
    slot_released boolean NOT NULL DEFAULT false,
    applied       boolean NOT NULL,
    created_by    uuid REFERENCES users ON DELETE SET NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    UNIQUE (org_id, name)
);

CREATE TABLE job_connections (
    job_id     uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    org_id     uuid NOT NULL,
    connection text NOT NULL,
    PRIMARY KEY (job_id, connection),
    FOREIGN KEY (org_id, connection) REFERENCES connections (org_id, name)
);
CREATE INDEX ON job_connections (org_id, connection);

-- The key spans organizations, since two of them can reach one database.
CREATE TABLE table_claims (
    target_id   text NOT NULL,
    schema_name text NOT NULL,
    table_name  text NOT NULL,
    job_id      uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    PRIMARY KEY (target_id, schema_name, table_name)
);
CREATE INDEX ON table_claims (job_id);

-- All of a worker's leases expire with this row, so renewing them is one write.
CREATE TABLE workers (
    id         uuid PRIMARY KEY,
    lock_key   bigint NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE leases (
    job_id    uuid PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    worker_id uuid NOT NULL REFERENCES workers ON DELETE CASCADE
);
CREATE INDEX ON leases (worker_id);

CREATE TABLE statuses (
    job_id     uuid PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    generation bigint NOT NULL,
    state      text NOT NULL,
    status     json NOT NULL,
    saved_at   timestamptz NOT NULL
);

CREATE TABLE requests (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    job_id     uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    generation bigint NOT NULL, -- the job's, when it was asked
    kind       text NOT NULL,
    table_name text NOT NULL,
    answer     json,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON requests (job_id);

-- The topic 'work' wakes the workers. A job's id wakes whoever waits for that job's worker.
CREATE FUNCTION wake_workers() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('tailrace', 'work');
    RETURN NULL;
END $$;

CREATE FUNCTION wake_waiters() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('tailrace', coalesce(NEW.job_id, OLD.job_id)::text);
    RETURN NULL;
END $$;

CREATE TRIGGER wake_workers AFTER INSERT OR DELETE OR UPDATE OF desired, generation ON jobs
    FOR EACH ROW EXECUTE FUNCTION wake_workers();
CREATE TRIGGER wake_workers AFTER INSERT OR DELETE ON requests FOR EACH ROW EXECUTE FUNCTION wake_workers();
CREATE TRIGGER wake_workers AFTER DELETE ON workers FOR EACH ROW EXECUTE FUNCTION wake_workers();

CREATE TRIGGER wake_waiters AFTER UPDATE OR DELETE ON requests FOR EACH ROW EXECUTE FUNCTION wake_waiters();
CREATE TRIGGER wake_waiters AFTER DELETE ON leases FOR EACH ROW EXECUTE FUNCTION wake_waiters();
CREATE TRIGGER wake_waiters AFTER INSERT ON statuses FOR EACH ROW EXECUTE FUNCTION wake_waiters();
CREATE TRIGGER wake_waiters_on_change AFTER UPDATE ON statuses
    FOR EACH ROW WHEN ((OLD.generation, OLD.state) <> (NEW.generation, NEW.state)) EXECUTE FUNCTION wake_waiters();

UPDATE schema_migrations SET dirty = false;
