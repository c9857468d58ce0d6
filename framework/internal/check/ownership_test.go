package check

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestOwnership(t *testing.T) {
	contract := &matrix.Contract{Roles: []matrix.Role{
		{Name: "maker", Ownership: "MAKER", Writes: map[string][]string{"Thing": {"create", "status.mark"}}},
		{Name: "helper", Ownership: "HELPER", Writes: map[string][]string{"Thing": {"status.conditions.Done", "status.conditions.+", "metadata.finalizers.+"}}},
	}}
	const deleting = `deletionTimestamp: "2026-01-01T00:00:00Z"`
	made := []string{
		`maker Thing a {spec: {size: 1}, metadata: {labels: {ours: x}}}`,
		`scenario Thing a {metadata: {labels: {theirs: ""}, finalizers: [theirs]}, status: {conditions: [{type: Theirs, status: "True"}]}}`,
		`scenario Thing b {spec: {items: [{size: 1}]}}`,
	}
	for _, test := range []struct {
		lines []string
		want  string
	}{
		{[]string{`maker Thing a {spec: {size: 2}, status: {mark: 1}, metadata: {labels: {ours: z}}}`}, ""},
		{[]string{`maker Thing a {status: {marker: 1}}`}, "MAKER: maker changed status.marker of Thing a"},
		{[]string{`maker Thing a {metadata: {labels: {theirs: null}}}`}, "MAKER: maker changed metadata.labels.theirs of Thing a"},
		{[]string{`maker Thing b {spec: {items: [{size: 1, name: ""}], empty: {}}}`}, ""},
		{[]string{`maker Thing b {spec: {items: [{size: 2}]}}`}, "MAKER: maker changed spec.items of Thing b"},
		{[]string{`maker Thing b {metadata: {labels: {new: x}}}`}, "MAKER: maker changed metadata.labels.new of Thing b"},
		{[]string{`maker Thing b gone`}, "MAKER: maker deleted Thing b"},
		{[]string{`maker Thing a {metadata: {` + deleting + `}, status: {phase: Terminating}}`}, ""},
		{[]string{`maker Other c {}`}, "MAKER: maker created Other c"},
		{[]string{`helper Thing a {metadata: {` + deleting + `}}`}, "HELPER: helper deleted Thing a"},
		{[]string{`helper Thing a {metadata: {finalizers: [theirs, own]}}`, `helper Thing a {metadata: {finalizers: [theirs]}}`}, ""},
		{[]string{`scenario Thing a {metadata: {` + deleting + `}}`, `helper Thing a gone`}, "HELPER: helper changed metadata.finalizers.theirs of Thing a"},
		{[]string{`helper Thing a {status: {conditions: [{type: Own}, {type: Theirs, status: "True"}]}}`}, ""},
		{[]string{`helper Thing a {status: {conditions: [{type: Theirs, status: "False"}]}}`}, "HELPER: helper changed status.conditions.Theirs.status of Thing a"},
	} {
		cell := &record.Cell{
			Clusters: []record.Cluster{{Versions: historytest.Parse(t, append(made, test.lines...)...).Versions}},
			Actors:   map[string][]string{"maker": {"maker"}, "helper": {"helper"}},
		}
		var got string
		Ownership(contract).Judge(Input{Record: cell, IsSubject: func(string) bool { return true }}, func(breach Breach) bool {
			got += breach.Clause + ": " + breach.Seen
			return true
		})
		NewWithT(t).Expect(got).To(Equal(test.want), "%q", test.lines)
	}
}
