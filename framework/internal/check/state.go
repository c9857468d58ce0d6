package check

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix"
)

// state is the objects of one cluster as versions come. It builds a kind's list only when that is asked for and has changed.
type state struct {
	// live holds each kind's objects by name, and lists the last list of each.
	live  map[string]map[string]matrix.Object
	lists map[string][]matrix.Object
}

func newState() state {
	return state{map[string]map[string]matrix.Object{}, map[string][]matrix.Object{}}
}

func (s state) set(version history.Version, object *unstructured.Unstructured) {
	if s.live[version.Kind] == nil {
		s.live[version.Kind] = map[string]matrix.Object{}
	}
	if delete(s.live[version.Kind], version.Name()); object != nil {
		s.live[version.Kind][version.Name()] = object.Object
	}
	delete(s.lists, version.Kind)
}

func (s state) apply(version history.Version) {
	if version.Change == history.Removed {
		s.set(version, nil)
	} else {
		s.set(version, version.Object)
	}
}

func (s state) undo(version history.Version) { s.set(version, version.Previous) }

// restore returns a function that puts a version's object back as it is now.
func (s state) restore(version history.Version) func() {
	var now *unstructured.Unstructured
	if fields := s.live[version.Kind][version.Name()]; fields != nil {
		now = &unstructured.Unstructured{Object: fields}
	}
	return func() { s.set(version, now) }
}

// objects returns those of a kind in order of name.
func (s state) objects(kind string) []matrix.Object {
	if s.lists[kind] == nil {
		s.lists[kind] = make([]matrix.Object, 0, len(s.live[kind]))
		for _, name := range slices.Sorted(maps.Keys(s.live[kind])) {
			s.lists[kind] = append(s.lists[kind], s.live[kind][name])
		}
	}
	return s.lists[kind]
}

// kindsRead returns the kinds whose lists an expression reads from the variable objects.
func kindsRead(c *matrix.Contract, expression string) (kinds []string) {
	uses := celpath.Uses(expression)
	for i, use := range uses {
		if len(use.Path) != 1 || use.Path[0] != "objects" {
			continue
		}
		// Unless the very next use names a kind, the expression may read any.
		var named string
		if i+1 < len(uses) && len(uses[i+1].Path) == 2 && uses[i+1].Path[0] == "objects" {
			named = c.Kind(uses[i+1].Path[1]).Kind
		}
		for _, kind := range c.Kinds {
			if cmp.Or(named, kind.Kind) == kind.Kind && !slices.Contains(kinds, kind.Kind) {
				kinds = append(kinds, kind.Kind)
			}
		}
	}
	return kinds
}
