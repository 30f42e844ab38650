package cdc

import (
	"context"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// Survey is what preflight finds on a source. It changes nothing there.
type Survey struct {
	Database pgsql.Database
	// Known is set if the checkpoint is about this database.
	Known bool
	// Spec has the rules' readings fixed.
	Spec   spec.Source
	Checks []report.Check
	Rules  []spec.Match
	DDL    []string
	Tables []SurveyedTable
}

// SurveyedTable is a table that the rules choose.
type SurveyedTable struct {
	change.Table
	Withheld []string
}

// Preflight surveys the source for a job. For one that exists, saved and from are its rules and its checkpoint.
func Preflight(ctx context.Context, config Config, saved *spec.Source, from change.Checkpoint) Survey {
	survey := Survey{Spec: config.Spec}
	s := New(config)
	defer s.Close()
	if err := s.survey(ctx, &survey, saved, from); err != nil {
		survey.add(pgsql.FailedCheck("source server", config.Server.Explain(err)))
	}
	return survey
}

func (s *Survey) add(checks ...report.Check) { s.Checks = append(s.Checks, checks...) }

func (s *Source) survey(ctx context.Context, survey *Survey, saved *spec.Source, from change.Checkpoint) (err error) {
	if s.conn, err = s.Server.Connect(ctx, catalogSettings); err != nil {
		return err
	}
	if survey.Database, err = pgsql.Describe(ctx, s.conn); err != nil {
		return err
	}
	survey.add(s.Server.CheckServer(ctx, s.conn, survey.Database)...)
	if (report.Plan{Checks: survey.Checks}).Failed() {
		return nil
	}
	if err := s.checkReplication(ctx, survey); err != nil {
		return err
	}
	now, err := readSchema(ctx, s.conn, s.publicationNames())
	if err != nil {
		return err
	}
	resolved, matches, err := s.Spec.Resolve(now.columnNames(), saved)
	survey.Rules = matches
	if err != nil {
		survey.add(report.Check{Name: "rules", Outcome: report.Fail, Message: err.Error()})
		return nil
	}
	s.Spec, survey.Spec = resolved, resolved
	if s.chooser, err = newChooser(s.Config, survey.Database, from); err != nil {
		return err
	}
	survey.Known = s.chooser.memory.Database == survey.Database.ID
	return s.surveyTables(ctx, survey, now)
}

func (s *schema) columnNames() []spec.ColumnName {
	var names []spec.ColumnName
	for _, root := range s.roots {
		for _, a := range root.columns {
			names = append(names, spec.ColumnName{Schema: root.Schema, Table: root.Table, Column: a.Name})
		}
	}
	return names
}

func (s *Source) surveyTables(ctx context.Context, survey *Survey, now *schema) error {
	set, err := s.chooser.choose(now)
	if err != nil {
		return err
	}
	if !s.ownsPublications() && now.publications[s.Spec.Publication] == nil {
		survey.add(pgsql.FailedCheck(checkPublication, s.chooser.missingPublication(set.plans)))
		return nil
	}
	if s.chooser.createsPublications(now) {
		survey.DDL = s.createPublicationsSQL(survey.Database)
	}
	for i, p := range set.plans {
		survey.Tables = append(survey.Tables, SurveyedTable{Table: set.catalog.Tables[i], Withheld: p.withheld})
	}
	for _, a := range s.amendments(set) {
		survey.DDL = append(survey.DDL, a.statements...)
	}
	survey.add(s.chooser.tableChecks(set)...)
	if err := s.checkDefaultPrivileges(ctx, survey, set); err != nil {
		return err
	}
	s.checkHeartbeat(ctx, survey)
	s.checkMayWrite(survey)
	return nil
}

func (s *Source) checkMayWrite(survey *Survey) {
	if _, beats := s.heartbeatTable(); survey.Database.ReadOnly && (beats || s.ownsPublications() || len(survey.DDL) > 0) {
		survey.add(s.Server.ReadOnlyCheck(survey.Database,
			"only a job with source.publication, no heartbeat table and no replica identity to set can do without writing"))
	}
}

func (s *Source) checkHeartbeat(ctx context.Context, survey *Survey) {
	name, ok := s.heartbeatTable()
	if !ok {
		return
	}
	planned, err := s.planHeartbeat(ctx, s.conn, name)
	if err != nil {
		survey.add(pgsql.FailedCheck("heartbeat", s.Server.Explain(err)))
		return
	}
	survey.DDL = append(survey.DDL, planned.create...)
	survey.add(pgsql.Passed("heartbeat", "The heartbeat goes to "+pgsql.Show(name)+"."))
}
