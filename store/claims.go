package store

import "context"

// TableName names a table in a job's target.
type TableName struct{ Schema, Name string }

// Claim says which job writes a table.
type Claim struct {
	TableName
	// Job is empty if the job is another organization's.
	Job string
}

// Claims returns the claims that exist on any of the tables in a target database.
func (s *Store) Claims(ctx context.Context, orgID, targetID string, tables []TableName) ([]Claim, error) {
	schemas, names := splitTableNames(tables)
	claims, err := all[Claim](ctx, s.pool, `
		SELECT schema_name, table_name, coalesce(j.name, '')
		FROM table_claims c LEFT JOIN jobs j ON j.id = c.job_id AND j.org_id = $1
		WHERE c.target_id = $2 AND (schema_name, table_name) IN (SELECT * FROM unnest($3::text[], $4::text[]))
		ORDER BY 1, 2`, orgID, targetID, schemas, names)
	return claims, wrap("look for claimed tables", err)
}

// ClaimTables replaces the job's claimed target tables, skipping any that another job has.
func (w *Worker) ClaimTables(ctx context.Context, job Job, tables []TableName) error {
	schemas, names := splitTableNames(tables)
	return w.fenced(ctx, "claim tables", job, `
		wanted AS (SELECT * FROM unnest($3::text[], $4::text[])),
		dropped AS (
			DELETE FROM table_claims
			WHERE job_id = (SELECT id FROM held) AND (schema_name, table_name) NOT IN (SELECT * FROM wanted)),
		added AS (
			INSERT INTO table_claims (job_id, target_id, schema_name, table_name)
			SELECT id, target_id, wanted.* FROM held JOIN jobs USING (id), wanted
			ON CONFLICT DO NOTHING)`, schemas, names)
}

func splitTableNames(tables []TableName) (schemas, names []string) {
	for _, table := range tables {
		schemas, names = append(schemas, table.Schema), append(names, table.Name)
	}
	return schemas, names
}
