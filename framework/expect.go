package framework

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/matrix"
)

// replay steps through the states of one kind, and weighs an expectation at each.
type replay struct {
	trial       *trial
	track       *track
	expectation matrix.Expectation
	uid         types.UID
	// at is the revision of the present state, and next the index of the version that follows it.
	at   uint64
	next int
	// Each object that the target names is in one of these. A miss says why it does not match.
	unweighed, matching map[types.UID]*unstructured.Unstructured
	misses              map[types.UID]string
}

func (t *trial) replayFrom(step matrix.Step, revision uint64) *replay {
	r := &replay{
		trial: t, track: t.track(step), expectation: *step.Expectation(), at: revision,
		unweighed: map[types.UID]*unstructured.Unstructured{}, matching: map[types.UID]*unstructured.Unstructured{}, misses: map[types.UID]string{},
	}
	r.expectation.Target, r.uid = t.resolve(r.expectation.Target)
	return r
}

// seek moves on until the expectation's truth is the given one, and reports whether it came to that.
// It stays at that state, or else at the last.
func (r *replay) seek(truth bool) (bool, error) {
	versions := r.track.view.Versions(r.expectation.Target.Kind)
	for ; r.next < len(versions) && versions[r.next].Revision <= r.at; r.next++ {
		r.apply(versions[r.next])
	}
	for {
		err := r.weigh()
		if found := (r.shortfall() == 0) == truth; err != nil || found || r.next == len(versions) {
			return found, err
		}
		r.apply(versions[r.next])
		r.at, r.next = versions[r.next].Revision, r.next+1
	}
}

func (r *replay) count() int { return *cmp.Or(r.expectation.Count, new(int)) }

func (r *replay) apply(version history.Version) {
	target, object := r.expectation.Target, version.Object
	delete(r.unweighed, object.GetUID())
	delete(r.matching, object.GetUID())
	delete(r.misses, object.GetUID())
	named := cmp.Or(target.Name, object.GetName()) == object.GetName() && cmp.Or(target.Namespace, object.GetNamespace()) == object.GetNamespace()
	if named && cmp.Or(r.uid, object.GetUID()) == object.GetUID() && version.Change != history.Removed {
		r.unweighed[object.GetUID()] = object
	}
}

// weigh looks only at what has changed, so that a state costs the same however many objects it has.
func (r *replay) weigh() error {
	for uid, object := range r.unweighed {
		miss := match.Mismatch(r.expectation.Match, object.Object)
		if where := r.expectation.Where; miss == "" && where != "" {
			holds, err := r.trial.script.Where(where, object.Object, r.trial.saved)
			if err != nil {
				return fmt.Errorf("on %s: %w", history.Describe(object), err)
			} else if !holds {
				miss = "the where condition is false"
			}
		}
		if miss == "" {
			r.matching[uid] = object
		} else {
			r.misses[uid] = history.Describe(object) + ": " + miss
		}
	}
	clear(r.unweighed)
	return nil
}

// shortfall is how many objects have yet to come to match, or to cease to.
func (r *replay) shortfall() int {
	missing := r.count() - len(r.matching)
	if r.expectation.OrMore {
		return max(missing, 0)
	}
	return max(missing, -missing)
}

// save keeps the one object that matches, if the expectation asks for that.
func (r *replay) save() {
	for _, object := range r.matching {
		if r.expectation.As != "" {
			r.trial.saved[r.expectation.As] = object.Object
		}
	}
}

func (r *replay) expected(when string) string {
	target := r.expectation.Target
	if r.expectation.OrMore {
		when += " at least"
	}
	text := fmt.Sprintf("%s %d %s", when, r.count(), target.Kind)
	if name := strings.Trim(target.Namespace+"/"+target.Name, "/"); name != "" {
		text += " " + name
	}
	if target.Of != "" {
		text += fmt.Sprintf(" (the very one saved as %s)", target.Of)
	}
	if len(r.expectation.Match) > 0 {
		text += " with " + match.Show(r.expectation.Match)
	}
	if r.expectation.Where != "" {
		text += " where " + strings.Join(strings.Fields(r.expectation.Where), " ")
	}
	return text
}

func (r *replay) seen() string {
	const maxListed = 5
	var lines []string
	if len(r.matching) > r.count() {
		for _, object := range r.matching {
			lines = append(lines, history.Describe(object))
		}
	} else {
		lines = slices.Collect(maps.Values(r.misses))
	}
	slices.Sort(lines)
	return strings.Join(append([]string{fmt.Sprintf("found %d", len(r.matching))}, lines[:min(len(lines), maxListed)]...), "; ")
}

func (t *trial) eventually(ctx context.Context, step matrix.Step) error {
	if err := t.stage.drain(ctx); err != nil {
		return err
	}
	track := t.track(step)
	r := t.replayFrom(step, max(track.cursor, track.checked))
	least := math.MaxInt
	found, err := t.await(ctx, step, t.subject().Budgets.Patience+step.Eventually.After, func() (bool, error) {
		found, err := r.seek(true)
		if t.isMeasurement() && r.shortfall() < least {
			// Under load the subject is busy for as long as it takes, so its budget is for each object.
			least = r.shortfall()
			t.stage.headway = time.Now()
		}
		return found, err
	})
	if err != nil {
		return err
	}
	if !found {
		return t.fail(step, r.expected("eventually"), r.seen())
	}
	r.save()
	track.cursor, track.checked = r.at, r.at
	return t.advance(ctx, track)
}

// holds looks at every state until the subject has settled, so a breach that lasts a moment is seen.
func (t *trial) holds(ctx context.Context, step matrix.Step) error {
	track := t.track(step)
	r := t.replayFrom(step, track.cursor)
	if step.Never != nil {
		r.at = track.checked
	}
	// A subject that never settles may have broken the expectation first, which says more.
	unsettled := t.settle(ctx, max(t.hold(), r.expectation.After))
	reached := track.recorder.Latest()
	broken, err := r.seek(false)
	if broken && err == nil {
		return t.fail(step, r.expected("at every moment"), r.seen())
	}
	if err = cmp.Or(err, unsettled); err != nil {
		return err
	}
	r.save()
	// The cursor stays, so that several holds in a row cover the same stretch.
	track.checked = reached
	return nil
}

// stillTrue keeps a state that the subject only passed through from counting as where it ended.
func (t *trial) stillTrue(step matrix.Step) error {
	r := t.replayFrom(step, t.track(step).recorder.Latest())
	if holds, err := r.seek(true); err != nil || holds {
		return err
	}
	return t.fail(step, r.expected("in the end"), "it was so for a moment, and then "+r.seen())
}

func (t *trial) converge(ctx context.Context, step matrix.Step) error {
	t.liftAll()
	if err := t.settle(ctx, 0); err != nil {
		return err
	}
	var failure stepFailure
	var judged uint64
	converged, err := t.await(ctx, step, t.subject().Budgets.Patience, func() (bool, error) {
		latest := uint64(1)
		for _, track := range t.tracks {
			latest += track.recorder.Latest()
		}
		if judged != latest {
			cell, err := t.snapshot(ctx)
			if err != nil {
				return false, err
			}
			judged, failure.failures = latest, nil
			for _, breach := range t.contract.Convergence.Judge(cell) {
				failure.failures = append(failure.failures, describeBreach(t.contract.Convergence, breach, step.Position))
			}
		}
		return len(failure.failures) == 0, nil
	})
	if err != nil || converged {
		return err
	}
	return &failure
}
