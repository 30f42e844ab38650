-- What a person has entered in the wizard so far. It is sealed, since it may hold a new connection's secrets.
CREATE TABLE job_drafts (
    org_id     uuid NOT NULL REFERENCES organizations,
    user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    job        text NOT NULL, -- the job being edited, or '' for a new one
    sealed     bytea NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (org_id, user_id, job)
);

UPDATE schema_migrations SET dirty = false;
