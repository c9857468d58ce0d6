package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

var errLeftBehind = errors.New("objects are left behind")

// tearDown deletes, settles and lists again until the clusters are clean.
func (s *stage) tearDown(ctx context.Context) error {
	for _, t := range s.trials {
		for _, fault := range t.faults {
			fault.Lift()
			s.watchman.stir()
		}
	}
	faults := []error{s.dismissFakes()}
	var spent bool
	for _, t := range s.trials {
		t.blameTeardown()
		spent = spent || t.unsettles() || t.isMeasurement() || (t.result.Outcome != reports.Passed && t.result.Outcome != reports.KnownGap && !t.vacuous)
	}
	s.departed.Store(nil)
	for _, p := range s.worker.running() {
		if p.log.Cut() {
			s.plan.seen.remark(fmt.Sprintf("Process %s flooded its log, of which only the end is kept.", p.spec.Name))
		}
	}
	if spent && s.subject().StripFinalizers {
		faults = append(faults, s.worker.stopPrograms(0, everyProgram))
	}
	for _, p := range s.worker.running() {
		p.log.Reset()
		// One that has ended is started again, since only it may release its finalizers.
		if p.exit() != "" {
			p.crashed.Store(true)
		}
	}
	err := s.clean(ctx)
	if len(s.downtime("")) > 0 {
		// Withdrawing everything at once is a fair test too.
		spent = true
		for _, t := range s.trials {
			t.blameTeardown()
		}
		faults = append(faults, s.worker.stopPrograms(0, everyProgram))
		err = s.clean(ctx)
	}
	if spent {
		faults = append(faults, s.worker.stopPrograms(stopGrace, everyProgram))
		err = cmp.Or(err, s.clean(ctx))
	}
	return errors.Join(append(faults, err)...)
}

// blameTeardown judges the cell again if an exit or a panic has come since it was judged.
func (t *trial) blameTeardown() {
	breaches := t.stage.downtime(t.token())
	if len(breaches) == 0 || (t.result.Outcome != reports.Passed && t.result.Outcome != reports.KnownGap) ||
		slices.ContainsFunc(t.result.Failures, func(failure reports.Failure) bool { return failure.Check == staysUp }) {
		return
	}
	v := verdict{failures: t.result.Failures}
	for _, breach := range breaches {
		if breach.Seen = "during teardown, " + breach.Seen; breach.Clause == "" {
			v.doubts = append(v.doubts, breach.Seen)
		} else if err := t.stage.outage(); err != nil {
			v.doubts = append(v.doubts, err.Error()+", and "+breach.Seen)
		} else {
			v.add(describeBreach(t.uptimeInvariant(), breach, t.cell.Position), true, "")
		}
	}
	t.result.Failures = nil
	v.conclude(&t.result, t.gaps, t.subject().KnownGaps)
	t.result.Timeline, t.evidence = t.timeline(), t.gatherEvidence()
}

func (s *stage) live() (live []*unstructured.Unstructured) {
	for _, site := range s.fixedSites() {
		live = append(live, site.recorder.Live()...)
	}
	return live
}

func (s *stage) clean(ctx context.Context) error {
	// Each further cell on the stage has its own objects to release.
	budget := s.subject().Budgets.Cleanup + s.subject().ReactsWithin + time.Duration(len(s.trials)-1)*time.Second
	for deadline, least := time.Now().Add(budget), math.MaxInt; ; {
		if err := s.drain(ctx); err != nil {
			return err
		}
		live := s.live()
		if len(live) == 0 {
			if clean, err := s.staysClean(ctx); clean || err != nil {
				return err
			}
			continue
		}
		if work := workLeft(live); s.isMeasurement() && work < least {
			deadline, least = time.Now().Add(budget), work
		} else if time.Now().After(deadline) {
			return leftBehind(live, budget)
		}
		changed := s.fixedSites()[0].recorder.View("").Changed()
		for _, site := range s.fixedSites() {
			if err := s.sweepSite(ctx, site); err != nil {
				return err
			}
		}
		s.watchman.stir()
		if _, err := s.tend(ctx); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(shortSilence):
		}
	}
}

// workLeft counts the deletions to ask for, the finalizers to go and the objects themselves.
func workLeft(live []*unstructured.Unstructured) (work int) {
	for _, object := range live {
		if work += 1 + len(object.GetFinalizers()); object.GetDeletionTimestamp() == nil {
			work++
		}
	}
	return work
}

// sweepSite takes each of a cluster's objects one step nearer to being gone, a kind at a time.
func (s *stage) sweepSite(ctx context.Context, site *site) error {
	const atOnce = 8
	versions, requests, err := s.historyOf(ctx, site, site.recorder.View(""))
	if err != nil {
		return err
	}
	protected, live := s.subjectFinalizers(versions), site.recorder.Live()
	inside, present := contentsOf(live, requests), map[string]bool{}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, object := range live {
		if i > 0 && object.GetKind() != live[i-1].GetKind() && group.Wait() != nil {
			break
		}
		if present[object.GetKind()] = true; present[s.contract.Kind(object.GetKind()).Outlasts] {
			continue
		}
		group.Go(func() error {
			if err := site.remove(ctx, object, protected, inside[object.GetName()]); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
				return fmt.Errorf("delete %s: %w", history.Describe(object), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// staysClean does not wait out a subject's timer after cells that ran at once: what it makes late bears their tokens, and troubles no other.
func (s *stage) staysClean(ctx context.Context) (bool, error) {
	if len(s.trials) == 1 || s.reactsWithin() == 0 || s.fixedSites()[0].Borrowed {
		if _, err := s.settle(ctx, nil, 0); err != nil {
			return false, err
		}
	}
	err := s.confirm(ctx)
	return len(s.live()) == 0, err
}

func leftBehind(live []*unstructured.Unstructured, budget time.Duration) error {
	lines := make([]string, len(live))
	for i, object := range live {
		lines[i] = fmt.Sprintf("  %s, finalizers %v", history.Describe(object), object.GetFinalizers())
	}
	return fmt.Errorf("%w after %s, and whatever they stand for may still exist; raise budgets.cleanup, or set stripFinalizers if they guard nothing:\n%s",
		errLeftBehind, budget, strings.Join(lines, "\n"))
}

// subjectFinalizers returns a test for the finalizers that only the subject may remove.
func (s *stage) subjectFinalizers(versions []history.Version) func(types.UID, string) bool {
	authors := authorship{}
	for _, version := range versions {
		if version.Previous == nil || !slices.Equal(version.Previous.GetFinalizers(), version.Object.GetFinalizers()) {
			authors.learn(version)
		}
	}
	return func(uid types.UID, finalizer string) bool {
		// One that nobody is known to have added may guard something real too.
		author := authors[field{uid, "metadata.finalizers." + finalizer}]
		bySubject := author == "" || slices.ContainsFunc(s.processes, func(p *matrix.Process) bool { return p.Name == author })
		// The API server's own finalizer on a CRD removes its objects, which would otherwise come back with it.
		return (bySubject && !s.subject().StripFinalizers) || finalizer == apiextensionsv1.CustomResourceCleanupFinalizer
	}
}
