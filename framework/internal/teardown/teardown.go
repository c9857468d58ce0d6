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
	// Since is when the steps began. What the subject made of other kinds before that is part of its start, and stays while it runs.
	Since time.Time
}

// Clean deletes, settles and lists again until the clusters are clean. The fakes must have been stopped. With restart, it
// also stops the subject, so that the next cell gets a new one. It tells exited of any exit or panic while the logs can still be read.
func (c Cleaner) Clean(ctx context.Context, restart bool, exited func([]record.Process)) error {
	var errs []error
	if c.Set.ForgetExits(); restart && c.Plan.Subject.StripFinalizers && c.Plan.Converter(c.Contract) == nil {
		errs = append(errs, c.Set.Kill())
	}
	restart = restart || c.madeSomethingLasting(ctx)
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

func (c Cleaner) live(ctx context.Context) (live []testbed.Object, err error) {
	for _, cluster := range c.Bed.Fixed() {
		objects, err := cluster.Objects(ctx, c.Since)
		if err != nil {
			return nil, err
		}
		live = append(live, objects...)
	}
	return live, nil
}

// madeSomethingLasting is true if teardown is about to delete an object of another kind that belongs to
// nothing in the cell. The subject may have made it once and for all, and would not make it again.
func (c Cleaner) madeSomethingLasting(ctx context.Context) bool {
	live, _ := c.live(ctx) // Emptying reports any error.
	return slices.ContainsFunc(live, func(object testbed.Object) bool {
		inOwnNamespace := slices.ContainsFunc(live, func(other testbed.Object) bool {
			return other.GetKind() == "Namespace" && other.GetName() == object.GetNamespace()
		})
		return object.Unlisted && len(object.GetOwnerReferences()) == 0 && !inOwnNamespace
	})
}

func (c Cleaner) empty(ctx context.Context) error {
	budget := settle.ForCells(c.Plan.Subject.Budgets.Cleanup, c.Detector.Cells) + c.Plan.Subject.ReactsWithin
	for deadline, least := time.Now().Add(budget), math.MaxInt; ; {
		if err := c.Bed.Drain(ctx); err != nil {
			return err
		}
		live, err := c.live(ctx)
		if err != nil {
			return err
		}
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
func workLeft(live []testbed.Object) (work int) {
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
	live, err := cluster.Objects(ctx, c.Since)
	if err != nil {
		return err
	}
	protected, occupied, present := c.subjectFinalizers(recorded.Versions, cluster.HasControllers || cluster.Collects()), map[string]bool{}, map[string]bool{}
	for _, object := range live {
		occupied[object.GetNamespace()] = true
	}
	var listedRemain bool
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, object := range live {
		if i > 0 && object.GetKind() != live[i-1].GetKind() && group.Wait() != nil {
			break
		}
		kind := c.Contract.KindOf(object.Object)
		// The subject gets the chance to remove its other objects in its own way, as it lets the contract's go.
		if present[kind.Outlasts] || (object.Unlisted && listedRemain) {
			continue
		}
		if !object.Unlisted {
			present[kind.Kind], listedRemain = true, listedRemain || object.GetKind() != "Namespace"
		}
		group.Go(func() error {
			if err := remove(ctx, cluster, object, protected, occupied[object.GetName()]); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
				return fmt.Errorf("delete %s: %w", history.Describe(object.Unstructured), err)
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
	if err := c.Bed.Confirm(ctx); err != nil {
		return false, err
	}
	live, err := c.live(ctx)
	return len(live) == 0, err
}

func leftBehind(live []testbed.Object, budget time.Duration) error {
	lines := make([]string, len(live))
	for i, object := range live {
		lines[i] = fmt.Sprintf("  %s, finalizers %v", history.Describe(object.Unstructured), object.GetFinalizers())
	}
	return fmt.Errorf("%w after %s, and whatever they stand for may still exist; raise budgets.cleanup, or set stripFinalizers if they guard nothing:\n%s",
		ErrLeftBehind, budget, strings.Join(lines, "\n"))
}

// subjectFinalizers returns a test for the finalizers that only the subject may remove.
func (c Cleaner) subjectFinalizers(versions []history.Version, collected bool) func(types.UID, string) bool {
	authors := record.Authors{}
	for _, version := range versions {
		if version.Previous == nil || !slices.Equal(version.Previous.GetFinalizers(), version.Object.GetFinalizers()) {
			authors.Learn(version)
		}
	}
	return func(uid types.UID, finalizer string) bool {
		if record.IsControlPlaneFinalizer(finalizer) && !collected {
			return false
		}
		// One that nobody is known to have added may guard something real too.
		author := authors.Of(uid, "metadata.finalizers."+finalizer)
		bySubject := author == "" || slices.ContainsFunc(c.Processes, func(p *matrix.Process) bool { return p.Name == author })
		// The API server's own finalizer on a CRD removes its objects, which would otherwise come back with it.
		return (bySubject && !c.Plan.Subject.StripFinalizers) || finalizer == apiextensionsv1.CustomResourceCleanupFinalizer
	}
}
