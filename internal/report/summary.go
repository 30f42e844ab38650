package report

// Summary is a job's line in a list.
type Summary struct {
	// Status has no tables here.
	Status     Status `json:"status"`
	Source     string `json:"source" doc:"The connection's name"`
	Target     string `json:"target" doc:"The connection's name"`
	TableCount int    `json:"table_count"`
	// Recent is the history of the shortest span.
	Recent History `json:"recent"`
}

// Filter picks jobs by their condition.
type Filter string

// The filters that are not states.
const (
	AnyJob  Filter = ""
	Trouble Filter = "trouble"
)

// Filters are all those that a list offers.
var Filters = []Filter{AnyJob, Trouble, Filter(Copying), Filter(Streaming), Filter(Paused)}

// Matches counts a job in trouble only as that, so that "streaming" never holds one that is far behind.
func (f Filter) Matches(status Status) bool {
	if status.Urgency() > 0 {
		return f == AnyJob || f == Trouble
	}
	return f == AnyJob || f == Filter(status.State)
}

// JobList is one page of the jobs that match a search and a filter, trouble first.
type JobList struct {
	Jobs []Summary `json:"jobs"`
	Page Page      `json:"page"`
	// Counts says how many of the search's jobs each filter would leave.
	Counts map[Filter]int `json:"-"`
}

// Page is a place in a long list. Number starts at 1.
type Page struct {
	Number int `json:"number"`
	Size   int `json:"size"`
	Total  int `json:"total"`
}

// behindAfter is the lag, in seconds, from which a streaming job is in trouble.
const behindAfter = 60

// Behind reports whether the job streams, but far behind its source.
func (s Status) Behind() bool { return s.State == Streaming && s.LagSeconds >= behindAfter }

// Urgency is above zero for a job in trouble, and the higher the more it needs a person.
func (s Status) Urgency() int {
	switch {
	case s.State == NeedsAttention:
		return 3
	case s.State == Retrying || s.Error != "":
		return 2
	case s.Behind():
		return 1
	}
	return 0
}
