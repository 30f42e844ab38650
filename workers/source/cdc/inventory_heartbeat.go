package cdc

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"tailrace/workers/pgsql"
)

const maxHeartbeatCandidates = 20

// heartbeatCandidates offers only what looks made for the purpose: an application's table may just be empty today.
func (v *Inventory) heartbeatCandidates(ctx context.Context, conn *pgx.Conn) (names []string) {
	var named, bare []*relation
	for _, root := range v.schema.roots {
		switch {
		case root.Rows > 1 || !slices.ContainsFunc(root.columns, isTimestamp):
		case strings.Contains(strings.ToLower(root.Table), "beat"):
			named = append(named, root)
		case len(root.columns) <= 2:
			bare = append(bare, root)
		}
	}
	likely := slices.Concat(named, bare)
	for _, root := range likely[:min(len(likely), maxHeartbeatCandidates)] {
		if _, unfit := v.config.planHeartbeat(ctx, conn, root.name()); unfit == nil {
			names = append(names, root.show())
		}
	}
	return names
}

func isTimestamp(a attribute) bool {
	return a.TypeOID == pgtype.TimestamptzOID || a.TypeOID == pgtype.TimestampOID
}

// CreateHeartbeat makes the job's heartbeat table ahead of the job, unless a fitting one is there. It carries no
// job's mark, so it outlives them all.
func CreateHeartbeat(ctx context.Context, config Config) error {
	conn, err := config.Server.Connect(ctx, catalogSettings)
	if err != nil {
		return config.Server.Explain(err)
	}
	defer pgsql.Close(conn)
	name, _ := config.heartbeatTable()
	planned, err := config.planHeartbeat(ctx, conn, name)
	if err == nil && len(planned.create) > 0 {
		isMark := func(statement string) bool { return strings.HasPrefix(statement, "COMMENT ON") }
		err = pgsql.ExecAll(ctx, conn, slices.DeleteFunc(planned.create, isMark))
	}
	return config.Server.Explain(err)
}
