// Package derive makes mutants of the writes that a subject made in passing cells. It needs no cluster.
package derive

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// Bug is one thing that a process could get wrong: a whole write, a field or a condition.
type Bug struct {
	Contract, Process, Kind string
	// Verb is set for a write that is dropped.
	Verb string
	// path leads to a field, and condition is the type of one item in the list there.
	path, condition string
	// changes is true if the field gets another value, and false if it is left out.
	changes bool
}

// separator joins the keys of a path. A dot would not do, since the key of a label has those.
const separator = "\x00"

func (b Bug) keys() []string { return strings.Split(b.path, separator) }

// String says what the bug does.
func (b Bug) String() string {
	if b.Verb != "" {
		return "drop each " + strings.Replace(b.Verb, "status", "status update", 1) + " of " + b.Kind
	}
	what := strings.Join(b.keys(), ".")
	if b.condition != "" {
		what = "the condition " + b.condition
	}
	return map[bool]string{true: "change ", false: "drop "}[b.changes] + what + " of " + b.Kind
}

// Word is what an expectation that looks for the bug is likely to have in it.
func (b Bug) Word() string { return cmp.Or(b.condition, b.keys()[len(b.keys())-1], b.Kind) }

// Bugs holds each with a value that its field was seen to get.
type Bugs map[Bug]any

// In returns the bugs that the writes of a cell's processes allow.
func In(contract *matrix.Contract, processes []*matrix.Process, cell *record.Cell) Bugs {
	bugs := Bugs{}
	for _, cluster := range cell.Clusters {
		for _, version := range cluster.AllVersions() {
			played := slices.ContainsFunc(processes, func(p *matrix.Process) bool {
				return p.Name == version.Author && slices.ContainsFunc(p.Roles, contract.Owes)
			})
			if !played || version.Heartbeat || contract.Kind(version.Kind).Implicit {
				continue
			}
			write := Bug{Contract: contract.Name, Process: version.Author, Kind: version.Kind}
			dropped := write
			if dropped.Verb = record.VerbOf(version); slices.ContainsFunc(cluster.Requests, func(request record.Request) bool {
				return request.Actor == version.Author && request.Started.Equal(version.Sent) && request.Subresource == "status"
			}) {
				dropped.Verb = "status"
			}
			bugs[dropped] = nil
			bugs.addFields(write, version)
		}
	}
	return bugs
}

func (bugs Bugs) addFields(write Bug, version history.Version) {
	for _, edit := range version.Edits() {
		// These say which object it is, and the API server fills in a new object's status.
		identifies := slices.Contains([]string{"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.generateName"}, strings.Join(edit.Path, "."))
		if edit.After == nil || identifies || (version.Change == history.Created && edit.Path[0] == "status") {
			continue
		}
		// A merge patch cannot reach into a list.
		var value any = version.Object.Object
		var depth int
		for object, isObject := value.(matrix.Object); isObject && depth < len(edit.Path); object, isObject = value.(matrix.Object) {
			value, depth = object[edit.Path[depth]], depth+1
		}
		bug := write
		if bug.path = strings.Join(edit.Path[:depth], separator); edit.Path[depth-1] == "conditions" && depth < len(edit.Path) {
			bug.condition = edit.Path[depth]
		}
		bugs[bug] = value
		if bug.changes = true; bug.condition != "" || another(value) != nil {
			bugs[bug] = value
		}
	}
}

// Order returns the bugs in the order that a seed gives. Whole writes take turns with fields, which are far more.
func (bugs Bugs) Order(seed uint64) (ordered []Bug) {
	all := slices.SortedFunc(maps.Keys(bugs), func(a, b Bug) int {
		return cmp.Or(cmp.Compare(a.Contract, b.Contract), cmp.Compare(a.Process, b.Process), cmp.Compare(a.String(), b.String()))
	})
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It must be repeatable, not secret.
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	writes := slices.DeleteFunc(slices.Clone(all), func(b Bug) bool { return b.Verb == "" })
	for _, field := range slices.DeleteFunc(all, func(b Bug) bool { return b.Verb != "" }) {
		if len(writes) > 0 {
			ordered, writes = append(ordered, writes[0]), writes[1:]
		}
		ordered = append(ordered, field)
	}
	return append(ordered, writes...)
}
