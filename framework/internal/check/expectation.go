package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// Expectation moves through the states of one kind, and tests a step's expectation in each.
type Expectation struct {
	matrix.Expectation
	// At is the revision of the present state.
	At uint64

	step    record.Step
	script  *matrix.Script
	matcher match.Matcher
	// want is Match as the API server would store it.
	want matrix.Object
	uid  types.UID
	// next is the index of the version that follows the present state.
	next int
	// Each object that the target names is in one of these. A miss says why it does not match.
	untested map[types.UID]history.Version
	matching map[types.UID]*unstructured.Unstructured
	misses   map[types.UID]string
}

// NewExpectation starts at the state that a revision leaves.
func NewExpectation(c *matrix.Contract, schemas contract.Schemas, script *matrix.Script, step record.Step, from uint64) *Expectation {
	e := &Expectation{
		Expectation: *step.Expectation(), At: from, step: step, script: script,
		untested: map[types.UID]history.Version{}, matching: map[types.UID]*unstructured.Unstructured{}, misses: map[types.UID]string{},
	}
	e.Target, e.uid = Resolve(c, e.Target, step.Saved)
	if len(e.Match) > 0 {
		e.want, e.matcher = contract.AsStored(c, schemas, e.Target.Kind, e.Match), match.Matcher{Schema: schemas(e.Target.Kind), Forbids: e.least() == 0}
	}
	return e
}

// Resolve fills in a target that names a saved object, and returns that object's UID.
func Resolve(c *matrix.Contract, target matrix.Target, saved matrix.Object) (matrix.Target, types.UID) {
	if !c.Kind(target.Kind).Namespaced {
		target.Namespace = ""
	}
	fields, isSaved := saved[target.Of].(matrix.Object)
	if !isSaved {
		return target, ""
	}
	object := unstructured.Unstructured{Object: fields}
	return matrix.Target{Of: target.Of, Kind: c.KindOf(fields).Kind, Namespace: object.GetNamespace(), Name: object.GetName()}, object.GetUID()
}

// Seek moves on until the expectation's truth is the given one, and reports whether it got there. It stays at
// that state, or else at the last. The versions are all those of the target's kind so far; a later call may bring more.
func (e *Expectation) Seek(versions []history.Version, truth bool) (bool, error) {
	for ; e.next < len(versions) && versions[e.next].Revision <= e.At; e.next++ {
		e.apply(versions[e.next])
	}
	for {
		err := e.test()
		if found := (e.Shortfall() == 0) == truth; err != nil || found || e.next == len(versions) {
			return found, err
		}
		// The samples of one reading of a metric share a revision.
		for e.At = versions[e.next].Revision; e.next < len(versions) && versions[e.next].Revision == e.At; e.next++ {
			e.apply(versions[e.next])
		}
	}
}

// least and most bound how many objects may match.
func (e *Expectation) least() int { return ptr.Deref(e.Count, 0) }

func (e *Expectation) most() int {
	if e.OrMore {
		return math.MaxInt
	}
	return ptr.Deref(e.AtMost, e.least())
}

func (e *Expectation) apply(version history.Version) {
	target, object := e.Target, version.Object
	delete(e.untested, object.GetUID())
	delete(e.matching, object.GetUID())
	delete(e.misses, object.GetUID())
	named := cmp.Or(target.Name, object.GetName()) == object.GetName() && cmp.Or(target.Namespace, object.GetNamespace()) == object.GetNamespace()
	if e.About != "" {
		saved, _ := e.step.Saved[e.About].(matrix.Object)
		named = isAbout(object, &unstructured.Unstructured{Object: saved})
	}
	if named && cmp.Or(e.uid, object.GetUID()) == object.GetUID() && version.Change != history.Removed {
		e.untested[object.GetUID()] = version
	}
}

// isAbout goes by the name where an event gives no UID, which the API does not require.
func isAbout(event, object *unstructured.Unstructured) bool {
	involved := func(field string) string {
		value, _, _ := unstructured.NestedString(event.Object, "involvedObject", field)
		return value
	}
	if uid := involved("uid"); uid != "" {
		return uid == string(object.GetUID())
	}
	return involved("kind") == object.GetKind() && involved("name") == object.GetName() && (object.GetNamespace() == "" || event.GetNamespace() == object.GetNamespace())
}

// test looks only at what has changed, so that a state costs the same however many objects it has.
func (e *Expectation) test() error {
	for uid, version := range e.untested {
		object := version.Object
		miss := e.matcher.Mismatch(e.want, object.Object)
		if miss == "" && e.Current {
			miss = staleness(e.want, object)
		}
		if miss == "" && e.Where != "" {
			// To the condition, now is when the step first had this version before it.
			now := slices.MaxFunc([]time.Time{e.step.Began.At, version.At}, time.Time.Compare)
			holds, err := e.script.WhereAt(now, e.Where, object.Object, e.step.Saved)
			if err != nil {
				return fmt.Errorf("on %s: %w", history.Describe(object), err)
			} else if !holds && e.Metric != "" {
				// No timeline shows a sample.
				miss = "the where condition is false of the value " + match.Show(object.Object["value"])
			} else if !holds {
				miss = "the where condition is false"
			}
		}
		if miss == "" {
			e.matching[uid] = object
		} else {
			e.misses[uid] = history.Describe(object) + ": " + miss
		}
	}
	clear(e.untested)
	return nil
}

// Shortfall is how many objects have yet to start matching, or to stop.
func (e *Expectation) Shortfall() int {
	return max(e.least()-len(e.matching), len(e.matching)-e.most(), 0)
}

// Save keeps the one object that matches, if the expectation asks for that.
func (e *Expectation) Save(saved matrix.Object) {
	for _, object := range e.matching {
		if e.As != "" {
			saved[e.As] = object.Object
		}
	}
}

// Expected puts the expectation in words, after a phrase such as "eventually".
func (e *Expectation) Expected(when string) string {
	count := strconv.Itoa(e.least())
	switch {
	case e.OrMore:
		count = "at least " + count
	case e.AtMost != nil && e.Count != nil:
		count += fmt.Sprint(" to ", *e.AtMost)
	case e.AtMost != nil:
		count = fmt.Sprint("at most ", *e.AtMost)
	}
	text := fmt.Sprintf("%s %s %s", when, count, cmp.Or(e.Target.Kind, "samples of "+e.Metric))
	if e.About != "" {
		text += " about " + e.About
	}
	if name := strings.Trim(e.Target.Namespace+"/"+e.Target.Name, "/"); name != "" {
		text += " " + name
	}
	if e.Target.Of != "" {
		text += fmt.Sprintf(" (the very one saved as %s)", e.Target.Of)
	}
	if len(e.Match) > 0 {
		text += " with " + match.Show(e.Match)
	}
	if e.Current {
		text += " at its current generation"
	}
	if e.Where != "" {
		text += " where " + strings.Join(strings.Fields(e.Where), " ")
	}
	return text
}

// Seen describes the present state. Known gaps match this text, so its wording is fixed.
func (e *Expectation) Seen() string {
	const maxListed = 5
	var lines []string
	if len(e.matching) > e.most() {
		for _, object := range e.matching {
			lines = append(lines, history.Describe(object))
		}
	} else {
		lines = slices.Collect(maps.Values(e.misses))
	}
	slices.Sort(lines)
	return strings.Join(append([]string{fmt.Sprintf("found %d", len(e.matching))}, lines[:min(len(lines), maxListed)]...), "; ")
}

// Candidates counts the objects that the target names in the present state, whether or not they match.
func (e *Expectation) Candidates() int { return len(e.matching) + len(e.misses) }

// Matching returns the objects that match in the present state.
func (e *Expectation) Matching() []*unstructured.Unstructured {
	return slices.Collect(maps.Values(e.matching))
}
