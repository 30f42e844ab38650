package web

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tailrace/internal/report"
)

const noValue = "–"

var stateLabels = map[report.State]string{
	report.Starting:       "Starting",
	report.Copying:        "Copying",
	report.Streaming:      "Streaming",
	report.Retrying:       "Retrying",
	report.Paused:         "Paused",
	report.NeedsAttention: "Needs attention",
}

func count(n int64) string { return humanize.Comma(n) }

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func plural(n int, noun string) string {
	return count(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// lag shows no figure for something that is not streaming and has none, since a zero would read as caught up.
func lag(state report.State, seconds float64) string {
	if seconds < 1 && state != report.Streaming {
		return noValue
	}
	return duration(seconds)
}

func duration(seconds float64) string {
	whole := int(seconds)
	switch {
	case seconds < 1:
		return "< 1 s"
	case whole < 60:
		return fmt.Sprintf("%d s", whole)
	case whole < 3600:
		return fmt.Sprintf("%d min %d s", whole/60, whole%60)
	case whole < 2*86400:
		return fmt.Sprintf("%d h %d min", whole/3600, whole%3600/60)
	default:
		return plural(whole/86400, "day")
	}
}

// rate keeps a decimal for a trickle, which would otherwise read as nothing.
func rate(perSecond float64) string {
	if perSecond < 10 {
		return strconv.FormatFloat(math.Ceil(perSecond*10)/10, 'f', -1, 64)
	}
	return count(int64(math.Round(perSecond)))
}

func retainedWAL(slot *report.Slot) string {
	if slot == nil {
		return noValue
	}
	return size(slot.RetainedWALBytes)
}

func relative(moment *time.Time) string {
	switch {
	case moment == nil:
		return "never"
	case time.Since(*moment).Abs() < time.Minute:
		return "just now"
	case time.Until(*moment) > 36*time.Hour:
		// Rounded, or what was just made to last 7 days would have 6 left.
		return "in " + plural(int(math.Round(time.Until(*moment).Hours()/24)), "day")
	}
	return humanize.Time(*moment)
}

// problemTitle says in a person's words what the status says in HTTP's.
func problemTitle(problem *report.Problem) string {
	switch status := problem.Status; {
	case status == http.StatusNotFound:
		return "Not found"
	case status == http.StatusGone:
		return "This link no longer works"
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "Not allowed"
	case status >= http.StatusInternalServerError:
		return "Something went wrong"
	}
	return "That did not work"
}

func shellSetup(serverURL, token string) string {
	return "export TAILRACE_URL=" + serverURL + "\nexport TAILRACE_TOKEN=" + token
}
