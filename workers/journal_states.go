package workers

import (
	"fmt"

	"tailrace/internal/report"
)

// follow logs how the status differs from the one before.
func (j *journal) follow(status report.Status) {
	j.followTables(status.Tables)
	event := stateEvent(status)
	// The text of a passing error can differ with each attempt, and would flood the log.
	repeated := event.Message == j.state.Message && (event.Detail == j.state.Detail || status.State == report.Retrying)
	if event.Message == "" || repeated {
		return
	}
	j.state = event
	// A copy has an event of its own, which says why.
	if status.State != report.Copying {
		j.add(event.Level, event.Message, event.Detail)
	}
}

// stateEvent is empty for a job that is starting, which every run passes through.
func stateEvent(status report.Status) report.Event {
	if status.Stalled {
		return report.Event{Level: report.Warning, Message: "Stalled", Detail: status.Error}
	}
	switch status.State {
	case report.Copying:
		return report.Event{Message: "Copying"}
	case report.Streaming:
		return report.Event{Level: report.Success, Message: "Streaming"}
	case report.Paused:
		return report.Event{Level: report.Info, Message: "Stopped reading the source"}
	case report.Retrying:
		return report.Event{Level: report.Warning, Message: "Failed, and trying again", Detail: status.Error}
	case report.NeedsAttention:
		return report.Event{Level: report.Failure, Message: "Needs attention", Detail: status.Error}
	default:
		return report.Event{}
	}
}

func (j *journal) followTables(tables []report.TableStatus) {
	setAside, fresh := map[string]bool{}, 0
	for _, table := range tables {
		// The tables of a job that has stopped share its state, but have no error of their own.
		if table.State != report.NeedsAttention || table.Error == "" {
			continue
		}
		setAside[table.Name] = true
		if j.setAside[table.Name] {
			continue
		}
		if fresh++; fresh <= tablesNamed {
			j.add(report.Failure, "Set aside "+table.Name, table.Error)
		}
	}
	if fresh > tablesNamed {
		j.add(report.Failure, fmt.Sprintf("Set aside %d more", fresh-tablesNamed), "")
	}
	j.setAside = setAside
}
