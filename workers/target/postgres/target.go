// Package postgres keeps tables in a PostgreSQL database equal to a source's.
package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"tailrace/internal/spec"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// Config is a job's target.
type Config struct {
	Server  pgsql.Server
	Spec    spec.Target
	JobName string
}

// TargetName says where a source table goes.
func (c Config) TargetName(source change.Name) change.Name {
	return change.Name{Schema: c.Spec.SchemaFor(source.Schema), Table: source.Table}
}

// writerSettings make every statement find its rows through the key, however stale the statistics are.
var writerSettings = pgsql.Settings{
	"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "enable_bitmapscan": "off",
	"enable_hashjoin": "off", "enable_mergejoin": "off", "enable_memoize": "off", "work_mem": "64MB",
}

var loaderSettings = pgsql.Settings{"work_mem": "64MB", "maintenance_work_mem": "256MB"}

// Target implements change.Target.
type Target struct {
	Config
	db   pgsql.Database
	conn *pgx.Conn
	// skipsTriggers is set if the role may keep the target's triggers and foreign keys from acting a second time.
	skipsTriggers bool
	loaders       *pgsql.Pool
	writer        *writer
}

// New returns a target that connects when it is opened.
func New(config Config) *Target {
	return &Target{Config: config, loaders: &pgsql.Pool{Server: config.Server, Settings: loaderSettings}}
}

// DatabaseID identifies the database of a target that is open.
func (t *Target) DatabaseID() string { return t.db.ID }

// Open implements change.Target.
func (t *Target) Open(ctx context.Context) (change.Checkpoint, error) {
	checkpoint, err := t.open(ctx)
	return checkpoint, t.Server.Explain(err)
}

func (t *Target) open(ctx context.Context) (change.Checkpoint, error) {
	if err := t.connect(ctx); err != nil {
		return change.Checkpoint{}, err
	}
	if err := t.Server.Tag.EndEarlierRuns(ctx, t.conn); err != nil {
		return change.Checkpoint{}, err
	}
	if err := t.raiseEpoch(ctx); err != nil {
		return change.Checkpoint{}, err
	}
	if err := t.dropStaging(ctx, t.conn); err != nil {
		return change.Checkpoint{}, err
	}
	t.writer = newWriter(t.conn.PgConn())
	return t.readCheckpoint(ctx)
}

func (t *Target) connect(ctx context.Context) (err error) {
	if t.conn, err = t.Server.Connect(ctx, writerSettings); err != nil {
		return err
	}
	if t.db, err = pgsql.Describe(ctx, t.conn); err != nil {
		return err
	}
	// The source is acknowledged once a commit returns, so the commit has to be on disk by then.
	_, err = t.conn.Exec(ctx, "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'")
	if err != nil {
		return err
	}
	_, err = t.conn.Exec(ctx, "SET session_replication_role = replica")
	if pgsql.Code(err) == pgerrcode.InsufficientPrivilege {
		return nil
	}
	t.skipsTriggers = true
	return err
}

// Attach implements change.Target.
func (t *Target) Attach(ctx context.Context, states []*change.TableState) (map[change.Name]error, error) {
	site, err := t.surveySite(ctx, t.conn, states)
	if err != nil {
		return nil, t.Server.Explain(err)
	}
	unfit := map[change.Name]error{}
	for _, state := range states {
		if err := t.attach(ctx, site, state); err != nil {
			unfit[state.Shape.Name] = t.Server.Explain(err)
		}
	}
	return unfit, nil
}

func (t *Target) attach(ctx context.Context, site *site, state *change.TableState) error {
	plan, err := site.plan(state, false)
	if err != nil {
		return err
	}
	if plan.needsCopy {
		return change.ErrNeedsCopy
	}
	if len(plan.statements) > 0 {
		if err := pgsql.ExecAll(ctx, t.conn, slices.Concat(beforeDDL, plan.statements)); err != nil {
			return err
		}
	}
	t.writer.tables[state.Shape.Name] = newTable(plan, t.skipsTriggers)
	return nil
}

// Write implements change.Target.
func (t *Target) Write(ctx context.Context, records []change.Record) error {
	return t.Server.Explain(t.writer.write(ctx, records))
}

// Commit implements change.Target.
func (t *Target) Commit(ctx context.Context, checkpoint change.Checkpoint) error {
	if err := t.queueCheckpoint(ctx, checkpoint); err != nil {
		return t.Server.Explain(err)
	}
	return t.Server.Explain(t.writer.commit(ctx))
}

// Abort implements change.Target.
func (t *Target) Abort(ctx context.Context) error {
	return t.Server.Explain(t.writer.abort(ctx))
}

// Loader implements change.Target.
func (t *Target) Loader() change.Loader { return loader{t} }

// Close implements change.Target.
func (t *Target) Close() {
	t.loaders.Close()
	if t.conn != nil {
		pgsql.Close(t.conn)
	}
}
