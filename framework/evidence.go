package framework

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/reports"
)

// timeline returns the end of the cell's history, with the steps' doings and the requests that failed.
func (t *trial) timeline() []reports.Event {
	const maxEvents = 30
	var events []reports.Event
	var last float64
	for _, version := range t.history.Hub.Versions {
		// Watches of different kinds overtake each other; the order of revisions is the true one.
		last = max(last, seconds(version.At.Sub(t.began)))
		event := reports.Event{Seconds: last, Actor: cmp.Or(version.Author, "(cluster)"), Action: string(version.Change), Object: version.Name()}
		if version.Deletes() {
			event.Action = "deleted"
		} else if version.Change == history.Updated {
			event.Detail = summarize(version.Edits())
		}
		events = append(events, event)
	}
	for _, request := range t.requests {
		if request.Kind != "" && (request.Failed() || request.Fault != "") {
			events = append(events, reports.Event{
				Seconds: seconds(request.Started.Sub(t.began)), Actor: request.Actor, Action: "tried to " + request.Verb,
				Object: strings.TrimSpace(request.Kind + " " + request.Name), Detail: strings.TrimSpace(fmt.Sprint(request.Status, " ", request.Fault)),
			})
		}
	}
	events = slices.Concat(t.notes, events)
	slices.SortStableFunc(events, func(a, b reports.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	events = foldRepeats(events)
	return events[max(len(events)-maxEvents, 0):]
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

// summarize puts first the edits that say most: a condition's status, not its message or times.
func summarize(edits []history.Edit) string {
	const maxEdits = 4
	dull := []string{"type", "message", "reason", "lastTransitionTime", "observedGeneration", "observationTime"}
	var parts []string
	for _, edit := range edits {
		if !slices.Contains(dull, edit.Path[len(edit.Path)-1]) {
			parts = append(parts, fmt.Sprintf("%s=%.70s", strings.Join(edit.Path[1:], "."), match.Show(edit.After)))
		}
	}
	if len(parts) > maxEdits {
		parts = append(parts[:maxEdits], "...")
	}
	return strings.Join(parts, " ")
}

// gatherEvidence returns files by name. Their content came from JSON, so marshalling it cannot fail.
func (t *trial) gatherEvidence() map[string][]byte {
	var objects, versions, requests bytes.Buffer
	for _, object := range t.hub.recorder.Live() {
		text, _ := yaml.Marshal(object.Object)
		objects.WriteString("---\n" + string(text))
	}
	for _, version := range t.history.Hub.Versions {
		_ = json.NewEncoder(&versions).Encode(struct {
			Author string         `json:"author"`
			Change history.Change `json:"change"`
			Object map[string]any `json:"object"`
		}{version.Author, version.Change, version.Object.Object})
	}
	for _, request := range t.requests {
		_ = json.NewEncoder(&requests).Encode(request)
	}
	files := map[string][]byte{"objects.yaml": objects.Bytes(), "versions.jsonl": versions.Bytes(), "requests.jsonl": requests.Bytes()}
	for _, p := range t.worker.programs {
		files["process-"+p.spec.Name+".log"] = []byte(p.log.String())
	}
	for _, s := range t.standIns {
		files["fake-"+s.role+".log"] = []byte(s.log.String())
	}
	return files
}
