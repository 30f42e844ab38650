-- An invitation's link proves nothing about its address: the admin who made it could have used it.
ALTER TABLE users
    ADD email_proven boolean NOT NULL DEFAULT true,
    ADD oidc_issuer  text,
    ADD oidc_subject text,
    ADD UNIQUE (oidc_issuer, oidc_subject);

ALTER TABLE memberships ADD entered_at timestamptz NOT NULL DEFAULT now();

CREATE INDEX ON memberships (user_id);
CREATE INDEX ON sessions (user_id);

CREATE TABLE invitations (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    hash       bytea NOT NULL UNIQUE,
    org_id     uuid NOT NULL,
    user_id    uuid NOT NULL, -- who made it
    email      text NOT NULL,
    role       member_role NOT NULL,
    expires_at timestamptz NOT NULL,
    UNIQUE (org_id, email),
    FOREIGN KEY (org_id, user_id) REFERENCES memberships ON DELETE CASCADE
);

-- Names are copied in, so that an event outlasts what it is about.
CREATE TABLE audit_events (
    id      bigint GENERATED ALWAYS AS IDENTITY,
    log     text NOT NULL, -- an organization's id, or 'instance'
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    token   text NOT NULL,
    action  text NOT NULL,
    subject text NOT NULL,
    PRIMARY KEY (log, id)
);

UPDATE schema_migrations SET dirty = false;
