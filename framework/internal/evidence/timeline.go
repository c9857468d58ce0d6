package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// line is an event, and whether it is a write that broke something.
type line struct {
	reports.Event
	offends bool
}

// Timeline returns the end of a cell's history, with what the steps did and the requests that failed, and how many events it leaves out.
// It always has the first of the writes that broke something.
func Timeline(cell *record.Cell, causes []check.Cause, clean func(string) string) (events []reports.Event, omitted int) {
	const maxEvents, maxCauses = 30, 10
	var lines []line
	for _, note := range cell.Notes {
		lines = append(lines, line{Event: note})
	}
	causes = slices.DeleteFunc(slices.Clone(causes), func(cause check.Cause) bool { return cause.Revision == 0 })
	for n, cluster := range cell.Clusters {
		lines = append(lines, eventsOn(cluster, cell.Began, clean, func(revision uint64) bool {
			return slices.Contains(causes[:min(len(causes), maxCauses)], check.Cause{Cluster: n, Revision: revision})
		})...)
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.Seconds, b.Seconds) })
	lines = foldRepeats(lines)
	for i, line := range lines {
		if line.offends || i >= len(lines)-maxEvents {
			events = append(events, line.Event)
		}
	}
	return events, len(lines) - len(events)
}

func eventsOn(cluster record.Cluster, began time.Time, clean func(string) string, offends func(revision uint64) bool) (lines []line) {
	place := strings.TrimPrefix(cluster.Place, matrix.Hub)
	var last float64
	for _, version := range cluster.AllVersions() {
		// Watches of different kinds overtake each other; the order of revisions is the true one.
		last = max(last, record.Seconds(version.At.Sub(began)))
		event := reports.Event{Seconds: last, Actor: cmp.Or(version.Author, "(cluster)"), Cluster: place, Object: version.Name()}
		event.Action, event.Detail = describeChange(version, clean)
		lines = append(lines, line{event, offends(version.Revision)})
	}
	for _, request := range cluster.Requests {
		if request.Kind != "" && (request.Failed() || request.Fault != "") {
			lines = append(lines, line{Event: reports.Event{
				Seconds: record.Seconds(request.Started.Sub(began)), Actor: request.Actor, Cluster: place, Action: "tried to " + request.Verb,
				Object: strings.TrimSpace(request.Kind + " " + request.Name), Detail: answerTo(request),
			}})
		}
	}
	return lines
}

func answerTo(request record.Request) string {
	answer := strings.TrimSpace(fmt.Sprint(request.Status, " ", request.Fault))
	if request.Refusal != "" {
		answer += ": " + request.Refusal
	}
	return answer
}

// foldRepeats keeps a write loop from crowding all else out of a timeline.
func foldRepeats(lines []line) []line {
	const shown = 3
	timeless := func(event line) reports.Event { event.Seconds = 0; return event.Event }
	total, seen := map[reports.Event]int{}, map[reports.Event]int{}
	for _, event := range lines {
		total[timeless(event)]++
	}
	var kept []line
	for _, event := range lines {
		key := timeless(event)
		seen[key]++
		if seen[key] == shown && total[key] > shown {
			event.Detail += fmt.Sprintf(" (and %d more times)", total[key]-shown)
		}
		if seen[key] <= shown || event.offends {
			kept = append(kept, event)
		}
	}
	return kept
}
