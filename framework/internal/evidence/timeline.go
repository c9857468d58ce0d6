package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Timeline returns the end of a cell's history, with what the steps did and the requests that failed.
func Timeline(cell *record.Cell) []reports.Event {
	const maxEvents = 30
	events := slices.Clone(cell.Notes)
	for _, cluster := range cell.Clusters {
		events = append(events, eventsOn(cluster, cell.Began)...)
	}
	slices.SortStableFunc(events, func(a, b reports.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	events = foldRepeats(events)
	return events[max(len(events)-maxEvents, 0):]
}

func eventsOn(cluster record.Cluster, began time.Time) (events []reports.Event) {
	place := strings.TrimPrefix(cluster.Place, matrix.Hub)
	var last float64
	for _, version := range cluster.Versions {
		// Watches of different kinds overtake each other; the order of revisions is the true one.
		last = max(last, record.Seconds(version.At.Sub(began)))
		event := reports.Event{Seconds: last, Actor: cmp.Or(version.Author, "(cluster)"), Cluster: place, Object: version.Name()}
		event.Action, event.Detail = record.DescribeChange(version)
		events = append(events, event)
	}
	for _, request := range cluster.Requests {
		if request.Kind != "" && (request.Failed() || request.Fault != "") {
			events = append(events, reports.Event{
				Seconds: record.Seconds(request.Started.Sub(began)), Actor: request.Actor, Cluster: place, Action: "tried to " + request.Verb,
				Object: strings.TrimSpace(request.Kind + " " + request.Name), Detail: strings.TrimSpace(fmt.Sprint(request.Status, " ", request.Fault)),
			})
		}
	}
	return events
}

// foldRepeats keeps a write loop from crowding all else out of a timeline.
func foldRepeats(events []reports.Event) []reports.Event {
	const shown = 3
	timeless := func(event reports.Event) reports.Event { event.Seconds = 0; return event }
	total, seen := map[reports.Event]int{}, map[reports.Event]int{}
	for _, event := range events {
		total[timeless(event)]++
	}
	var kept []reports.Event
	for _, event := range events {
		key := timeless(event)
		seen[key]++
		if seen[key] == shown && total[key] > shown {
			event.Detail += fmt.Sprintf(" (and %d more times)", total[key]-shown)
		}
		if seen[key] <= shown {
			kept = append(kept, event)
		}
	}
	return kept
}
