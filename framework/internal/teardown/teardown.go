// Package teardown empties the clusters after a batch of cells.
package teardown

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
	"github.com/fleetproof/fleetproof/framework/internal/actor"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// ErrLeftBehind means that the clusters could not be emptied.
var ErrLeftBehind = errors.New("objects are left behind")

// Cleaner empties the clusters after one batch of cells.
type Cleaner struct {
	// Case is the batch's first.
	*plan.Case
	Bed      *testbed.Bed
	Set      *actor.Set
	Detector *settle.Detector
}

// Clean deletes, settles and lists again until the clusters are clean. The fakes must have been stopped. With restart, it
// also stops the subject, so that the next cell gets a new one. It tells exited of any exit or panic while the logs can still be read.
func (c Cleaner) Clean(ctx context.Context, restart bool, exited func([]record.Process)) error {
	var errs []error
	if c.Set.ForgetExits(); restart && c.Plan.Subject.StripFinalizers {
		errs = append(errs, c.Set.Kill())
	}
	err := c.empty(ctx)
	// Deleting everything at once is a fair test too.
	if exits := c.Set.Exits(); len(exits) > 0 {
		exited(exits)
		restart, errs = true, append(errs, c.Set.Kill())
		err = c.empty(ctx)
	}
	if restart {
		errs = append(errs, c.Set.Stop())
		err = cmp.Or(err, c.empty(ctx))
	}
	return errors.Join(append(errs, err)...)
}

func (c Cleaner) empty(ctx context.Context) error {
	// Each further cell of the batch has its own objects to release.
	budget := c.Plan.Subject.Budgets.Cleanup + c.Plan.Subject.ReactsWithin + time.Duration(c.Detector.Cells-1)*time.Second
	for deadline, least := time.Now().Add(budget), math.MaxInt; ; {
		if err := c.Bed.Drain(ctx); err != nil {
			return err
		}
		live := c.Bed.Live()
		if len(live) == 0 {
			if clean, err := c.staysClean(ctx); clean || err != nil {
				return err
			}
			continue
		}
		if work := workLeft(live); c.IsMeasurement() && work < least {
			deadline, least = time.Now().Add(budget), work
		} else if time.Now().After(deadline) {
			return leftBehind(live, budget)
		}
		changed := c.Bed.Fixed()[0].Recorder.View("").Changed()
		for _, cluster := range c.Bed.Fixed() {
			if err := c.deleteRound(ctx, cluster); err != nil {
				return err
			}
		}
		c.Detector.Restart()
		if _, err := c.Set.RestartCrashed(ctx); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(settle.ShortSilence):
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

// deleteRound takes each of a cluster's objects one step nearer to being gone, a kind at a time.
func (c Cleaner) deleteRound(ctx context.Context, cluster *testbed.Cluster) error {
	const atOnce = 8
	recorded, err := c.Set.History(ctx, cluster, cluster.Recorder.View(""))
	if err != nil {
		return err
	}
	protected, live := c.subjectFinalizers(recorded.Versions), cluster.Recorder.Live()
	inside, present := contentsOf(live, recorded.Requests), map[string]bool{}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, object := range live {
		if i > 0 && object.GetKind() != live[i-1].GetKind() && group.Wait() != nil {
			break
		}
		if present[object.GetKind()] = true; present[c.Contract.Kind(object.GetKind()).Outlasts] {
			continue
		}
		group.Go(func() error {
			if err := remove(ctx, cluster, object, protected, inside[object.GetName()]); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
				return fmt.Errorf("delete %s: %w", history.Describe(object), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// staysClean does not wait for a subject's timer after cells that ran at once. A late object has its cell's token in its name, so other cells ignore it.
func (c Cleaner) staysClean(ctx context.Context) (bool, error) {
	if c.Detector.Cells == 1 || c.Plan.Subject.ReactsWithin == 0 || !c.Set.HasPrograms() || c.Bed.Fixed()[0].Borrowed {
		if _, err := c.Detector.Wait(ctx, 0); err != nil {
			return false, err
		}
	}
	err := c.Bed.Confirm(ctx)
	return len(c.Bed.Live()) == 0, err
}

func leftBehind(live []*unstructured.Unstructured, budget time.Duration) error {
	lines := make([]string, len(live))
	for i, object := range live {
		lines[i] = fmt.Sprintf("  %s, finalizers %v", history.Describe(object), object.GetFinalizers())
	}
	return fmt.Errorf("%w after %s, and whatever they stand for may still exist; raise budgets.cleanup, or set stripFinalizers if they guard nothing:\n%s",
		ErrLeftBehind, budget, strings.Join(lines, "\n"))
}

// subjectFinalizers returns a test for the finalizers that only the subject may remove.
func (c Cleaner) subjectFinalizers(versions []history.Version) func(types.UID, string) bool {
	authors := record.Authors{}
	for _, version := range versions {
		if version.Previous == nil || !slices.Equal(version.Previous.GetFinalizers(), version.Object.GetFinalizers()) {
			authors.Learn(version)
		}
	}
	return func(uid types.UID, finalizer string) bool {
		// One that nobody is known to have added may guard something real too.
		author := authors.Of(uid, "metadata.finalizers."+finalizer)
		bySubject := author == "" || slices.ContainsFunc(c.Processes, func(p *matrix.Process) bool { return p.Name == author })
		// The API server's own finalizer on a CRD removes its objects, which would otherwise come back with it.
		return (bySubject && !c.Plan.Subject.StripFinalizers) || finalizer == apiextensionsv1.CustomResourceCleanupFinalizer
	}
}
