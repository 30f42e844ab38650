package spec

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const defaultWALCap = 20 << 30

var (
	sourceTypes    = choices{[]string{"cdc"}, []string{"kafka", "poll", "file", "http", "amqp"}}
	targetTypes    = choices{[]string{"sql"}, []string{"kafka"}}
	targetModes    = choices{[]string{"mirror"}, []string{"soft_delete", "history"}}
	errorPolicies  = choices{[]string{"stop"}, []string{"park"}}
	newPolicies    = choices{[]string{"add"}, []string{"ignore", "ask"}}
	dropPolicies   = choices{[]string{"keep"}, []string{"drop"}}
	snapshotModes  = choices{supported: []string{SnapshotInitial, SnapshotNever}}
	keylessChoices = choices{supported: []string{string(InsertOnly), string(FullIdentity), string(Skip)}}

	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?)[\s\pZ]*(b|[kmgt]i?b)$`)
)

// Validate makes the checks that need no database. Its error is FieldErrors.
func (j Job) Validate() error { return j.problems().orNil() }

func (j Job) problems() FieldErrors {
	var found FieldErrors
	found.check("kind", choices{supported: []string{KindJob}}.check(j.Kind))
	found.check("name", checkDocumentName(j.Name))
	if j.Name == "new" {
		found.add("name", `"new" is taken by the page that creates jobs; choose another name`)
	}
	j.Source.validate(&found)
	j.Target.validate(&found)
	if e := j.Evolution; e != nil {
		found.check("evolution.new_schemas", newPolicies.check(e.NewSchemas))
		found.check("evolution.new_tables", newPolicies.check(e.NewTables))
		found.check("evolution.new_columns", newPolicies.check(e.NewColumns))
		found.check("evolution.dropped_columns", dropPolicies.check(e.DroppedColumns))
	}
	found.check("on_error", errorPolicies.check(j.OnError))
	return found
}

func (s Source) validate(found *FieldErrors) {
	found.check("source.type", sourceTypes.require(s.Type))
	found.check("source.connection", checkDocumentName(s.Connection))
	if s.Publication != "" {
		found.check("source.publication", checkIdentifier(s.Publication))
	}
	if s.HeartbeatTable != "" {
		_, _, err := SplitName(s.HeartbeatTable)
		found.check("source.heartbeat_table", err)
	}
	s.compile(found)
	found.check("source.snapshot", snapshotModes.check(s.Snapshot))
	_, err := parseWALCap(s.MaxRetainedWAL)
	found.check("source.max_retained_wal", err)
}

func (t Target) validate(found *FieldErrors) {
	found.check("target.type", targetTypes.require(t.Type))
	found.check("target.connection", checkDocumentName(t.Connection))
	found.check("target.mode", targetModes.check(t.Mode))
	for _, from := range slices.Sorted(maps.Keys(t.Schemas)) {
		field := "target.schemas." + from
		found.check(field, checkIdentifier(from))
		found.check(field, checkIdentifier(t.Schemas[from]))
	}
}

// lowerChoices lets people write CDC or Mirror.
func (j *Job) lowerChoices() {
	values := []*string{&j.Source.Type, &j.Source.Snapshot, &j.Target.Type, &j.Target.Mode, &j.OnError}
	if e := j.Evolution; e != nil {
		values = append(values, &e.NewSchemas, &e.NewTables, &e.NewColumns, &e.DroppedColumns)
	}
	for _, value := range values {
		*value = lowerWord(*value)
	}
}

func lowerWord(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

// WALCap is the most WAL, in bytes, that the source may keep for the job. 0 means no limit.
func (s Source) WALCap() int64 {
	bytes, err := parseWALCap(s.MaxRetainedWAL)
	if err != nil {
		return defaultWALCap
	}
	return bytes
}

// parseWALCap demands a unit: PostgreSQL would read a bare number as megabytes, most people as bytes.
func parseWALCap(text string) (int64, error) {
	switch lowerWord(text) {
	case "":
		return defaultWALCap, nil
	case "unlimited":
		return 0, nil
	}
	if parts := sizePattern.FindStringSubmatch(lowerWord(text)); parts != nil {
		number, err := strconv.ParseFloat(parts[1], 64)
		bytes := math.Ldexp(number, 10*strings.IndexByte("bkmgt", parts[2][0]))
		if err == nil && bytes >= 1 && bytes < math.MaxInt64 {
			return int64(bytes), nil
		}
	}
	return 0, fmt.Errorf("%q is not a size; write a positive number with kB, MB, GB or TB, such as 20GB, or unlimited", text)
}

// Heartbeat names the heartbeat table, if the job has one.
func (s Source) Heartbeat() (schema, table string, ok bool) {
	schema, table, err := SplitName(s.HeartbeatTable)
	return schema, table, err == nil
}

// SchemaFor names the target schema that receives the tables of sourceSchema.
func (t Target) SchemaFor(sourceSchema string) string {
	if mapped, ok := t.Schemas[sourceSchema]; ok {
		return mapped
	}
	return sourceSchema
}
