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
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// timeline returns the end of the cell's history, with the steps' doings and the requests that failed.
func (t *trial) timeline() []reports.Event {
	const maxEvents = 30
	events := slices.Clone(t.notes)
	for _, track := range t.tracks {
		events = append(events, t.eventsOn(track)...)
	}
	slices.SortStableFunc(events, func(a, b reports.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	events = foldRepeats(events)
	return events[max(len(events)-maxEvents, 0):]
}

func (t *trial) eventsOn(track *track) (events []reports.Event) {
	cluster, began := strings.TrimPrefix(track.place, matrix.Hub), t.stage.began
	var last float64
	for _, version := range track.versions {
		// Watches of different kinds overtake each other; the order of revisions is the true one.
		last = max(last, seconds(version.At.Sub(began)))
		event := reports.Event{Seconds: last, Actor: cmp.Or(version.Author, "(cluster)"), Cluster: cluster, Object: version.Name()}
		event.Action, event.Detail = describeChange(version)
		events = append(events, event)
	}
	for _, request := range t.ownRequests(track) {
		if request.Kind != "" && (request.Failed() || request.Fault != "") {
			events = append(events, reports.Event{
				Seconds: seconds(request.Started.Sub(began)), Actor: request.Actor, Cluster: cluster, Action: "tried to " + request.Verb,
				Object: strings.TrimSpace(request.Kind + " " + request.Name), Detail: strings.TrimSpace(fmt.Sprint(request.Status, " ", request.Fault)),
			})
		}
	}
	return events
}

func describeChange(version history.Version) (action, detail string) {
	if version.Deletes() {
		return "deleted", ""
	} else if version.Change == history.Updated {
		detail = summarize(version.Edits())
	}
	return string(version.Change), detail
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
			parts = append(parts, fmt.Sprintf("%s=%s", strings.Join(edit.Path[min(len(edit.Path)-1, 1):], "."), shorten(match.Show(edit.After))))
		}
	}
	if len(parts) > maxEdits {
		parts = append(parts[:maxEdits], "...")
	}
	return strings.Join(parts, " ")
}

// shorten cuts between words, so that it leaves no part of a secret that scrubbing would then miss.
func shorten(text string) string {
	const longest = 70
	if len(text) <= longest {
		return text
	}
	return text[:strings.LastIndexAny(text[:longest], `"{[,`)+1] + "..."
}

// gatherEvidence returns files by name. Their content came from JSON, so marshalling it cannot fail.
func (t *trial) gatherEvidence() map[string][]byte {
	files := map[string][]byte{}
	for _, track := range t.tracks {
		var objects, versions, requests bytes.Buffer
		for _, kind := range t.contract.Kinds {
			for _, object := range stateOf(kind.Kind, track.versions) {
				text, _ := yaml.Marshal(withoutSecrets(object))
				objects.WriteString("---\n" + string(text))
			}
		}
		for _, version := range track.versions {
			_ = json.NewEncoder(&versions).Encode(struct {
				Author string         `json:"author"`
				Change history.Change `json:"change"`
				Object any            `json:"object"`
			}{version.Author, version.Change, withoutSecrets(version.Object.Object)})
		}
		for _, request := range t.ownRequests(track) {
			_ = json.NewEncoder(&requests).Encode(request)
		}
		prefix := strings.TrimPrefix(track.place+"-", matrix.Hub+"-")
		files[prefix+"objects.yaml"], files[prefix+"versions.jsonl"], files[prefix+"requests.jsonl"] = objects.Bytes(), versions.Bytes(), requests.Bytes()
	}
	where := func(home *site) string {
		if home.place == matrix.Hub {
			return ""
		}
		return "-on-" + home.memberName()
	}
	for _, p := range t.stage.worker.running() {
		files["process-"+p.spec.Name+where(p.home)+".log"] = []byte(p.output().String())
	}
	for _, fake := range t.stage.fakesRunning() {
		files["fake-"+fake.role+where(fake.links[0].site)+".log"] = []byte(fake.log.String())
	}
	return files
}

// save keeps the result on disk, if the plan has a folder for that, with nothing in it that must not be published.
func (t *trial) save() error {
	t.scrub()
	if t.plan.options.Out == "" || t.vacuous {
		return nil
	}
	if len(t.evidence) > 0 {
		t.result.Evidence = reports.CellDir(t.ID)
	}
	return t.result.Save(t.plan.options.Out, t.evidence)
}
