// Package evidence renders a record for people, and takes out of it what must not be published.
package evidence

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/scrub"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Publish returns a scrubbed result with the cell's timeline, and the scrubbed files of its evidence by name.
// The cell is nil for a result that has no record.
func Publish(result reports.Result, causes []check.Cause, cell *record.Cell, kinds []matrix.Kind, known *scrub.Scrubber) (reports.Result, map[string][]byte) {
	var files map[string][]byte
	if cell != nil {
		// A failure in teardown needs the history that goes that far.
		shown := *cell
		if cell.Teardown != nil && slices.ContainsFunc(causes, func(cause check.Cause) bool { return !hasRevision(cell.Clusters[cause.Cluster], cause.Revision) }) {
			shown.Clusters = cell.Teardown
		}
		for _, cluster := range shown.Clusters {
			for _, version := range cluster.AllVersions() {
				known.Learn(version.Object.Object)
			}
		}
		result.Timeline, result.OmittedEvents = Timeline(&shown, causes, known.Replacer())
		if panics := stacks(cell, result.Failures); len(panics) > 0 {
			result.Message = strings.TrimSpace(result.Message + "\n" + strings.Join(panics, "\n"))
		}
		files = render(&shown, kinds)
	}
	clean := known.Replacer()
	result.Message, result.Failures = clean(result.Message), slices.Clone(result.Failures)
	for i := range result.Failures {
		result.Failures[i].Expected, result.Failures[i].Seen = clean(result.Failures[i].Expected), clean(result.Failures[i].Seen)
	}
	for i := range result.Timeline {
		result.Timeline[i].Detail = clean(result.Timeline[i].Detail)
	}
	for name, content := range files {
		files[name] = []byte(clean(string(content)))
	}
	if cell != nil {
		files[recordFile] = scrubbedRecord(*cell, clean)
	}
	return result, files
}

func hasRevision(cluster record.Cluster, revision uint64) bool {
	versions := cluster.AllVersions()
	return revision == 0 || (len(versions) > 0 && revision <= versions[len(versions)-1].Revision)
}

const recordFile = "record.json"

// scrubbedRecord marks a record that scrubbing changes, so that judging it again cannot turn a failure into a pass.
// The record came from JSON, so marshalling it cannot fail.
func scrubbedRecord(cell record.Cell, clean func(string) string) []byte {
	cell.Logs = nil
	scrubbed := func() (text []byte, changed bool) {
		var document matrix.Object
		text, _ = cell.Marshal()
		_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &document)
		whole, _ := json.Marshal(document)
		text, _ = json.Marshal(scrub.WithoutSecrets(document))
		text = []byte(clean(string(text)))
		return text, !bytes.Equal(text, whole)
	}
	text, changed := scrubbed()
	if changed {
		cell.Scrubbed = true
		text, _ = scrubbed()
	}
	return text
}

// render returns files by name. Their content came from JSON, so marshalling it cannot fail.
func render(cell *record.Cell, kinds []matrix.Kind) map[string][]byte {
	files := map[string][]byte{}
	for _, cluster := range cell.Clusters {
		var objects, versions, requests bytes.Buffer
		for _, kind := range kinds {
			for _, object := range record.StateOf(kind.Kind, cluster.Versions) {
				text, _ := yaml.Marshal(scrub.WithoutSecrets(object))
				objects.WriteString("---\n" + string(text))
			}
		}
		for _, version := range cluster.Versions {
			_ = json.NewEncoder(&versions).Encode(struct {
				Author string         `json:"author"`
				Change history.Change `json:"change"`
				Object matrix.Object  `json:"object"`
			}{version.Author, version.Change, scrub.WithoutSecrets(version.Object.Object)})
		}
		for _, request := range cluster.Requests {
			_ = json.NewEncoder(&requests).Encode(request)
		}
		prefix := strings.TrimPrefix(cluster.Place+"-", matrix.Hub+"-")
		files[prefix+"objects.yaml"], files[prefix+"versions.jsonl"], files[prefix+"requests.jsonl"] = objects.Bytes(), versions.Bytes(), requests.Bytes()
	}
	for name, log := range cell.Logs {
		files[name] = []byte(log)
	}
	return files
}
