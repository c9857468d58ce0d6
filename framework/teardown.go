package framework

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

var errLeftBehind = errors.New("objects are left behind")

// tearDown deletes, settles and lists again until the clusters are clean.
func (s *stage) tearDown(ctx context.Context) error {
	for _, t := range s.trials {
		for _, fault := range t.faults {
			fault.Lift()
		}
	}
	faults := []error{s.dismissFakes()}
	var spent bool
	for _, t := range s.trials {
		t.blameTeardown()
		spent = spent || t.unsettles() || (t.result.Outcome != reports.Passed && t.result.Outcome != reports.KnownGap && !t.vacuous)
	}
	s.departed.Store(nil)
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
	for deadline := time.Now().Add(budget); ; {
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
		if time.Now().After(deadline) {
			return leftBehind(live, budget)
		}
		changed := s.fixedSites()[0].recorder.View("").Changed()
		for _, site := range s.fixedSites() {
			if err := s.sweepSite(ctx, site); err != nil {
				return err
			}
		}
		if _, err := s.tend(ctx); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(shortSilence):
		}
	}
}

// sweepSite takes each of a cluster's objects one step nearer to being gone, a kind at a time.
func (s *stage) sweepSite(ctx context.Context, site *site) error {
	const atOnce = 8
	versions, requests, err := s.historyOf(ctx, site, site.recorder.View(""))
	if err != nil {
		return err
	}
	protected, live := s.subjectFinalizers(versions), site.recorder.Live()
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, object := range live {
		if i > 0 && object.GetKind() != live[i-1].GetKind() && group.Wait() != nil {
			break
		}
		if first := s.contract.Kind(object.GetKind()).Outlasts; slices.ContainsFunc(live[:i], func(other *unstructured.Unstructured) bool { return other.GetKind() == first }) {
			continue
		}
		group.Go(func() error {
			if err := site.remove(ctx, object, protected, requests); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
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
		s.watchman.stir()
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

// remove takes an object one step nearer to being gone.
func (s *site) remove(ctx context.Context, object *unstructured.Unstructured, protected func(types.UID, string) bool, requests []tap.Request) error {
	api := s.api(s.cleaner, object.GetKind(), object.GetNamespace())
	if object.GetDeletionTimestamp() == nil {
		return api.Delete(ctx, object.GetName(), *metav1.NewPreconditionDeleteOptions(string(object.GetUID())))
	}
	kept := slices.DeleteFunc(object.GetFinalizers(), func(finalizer string) bool { return !protected(object.GetUID(), finalizer) })
	if len(kept) < len(object.GetFinalizers()) {
		patch, err := json.Marshal(matrix.Object{"metadata": matrix.Object{"resourceVersion": object.GetResourceVersion(), "finalizers": kept}})
		if err == nil {
			_, err = api.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
		}
		if status := (&apierrors.StatusError{}); errors.As(err, &status) && apierrors.IsNotFound(err) && status.ErrStatus.Details.Kind == "namespaces" {
			// Its namespace was let go too soon, and only in one can the object be written.
			home := s.complete(matrix.Object{"apiVersion": "v1", "kind": "Namespace", "metadata": matrix.Object{"name": object.GetNamespace()}})
			_, err = s.api(s.cleaner, "Namespace", "").Create(ctx, home, metav1.CreateOptions{})
			return client.IgnoreAlreadyExists(err)
		}
		return err
	}
	if object.GetKind() == "Namespace" && len(kept) == 0 {
		return s.finalize(ctx, object, requests)
	}
	return nil
}

// finalize does the namespace controller's job, without its five-second delay: the tap has seen all that was put inside.
// On a cluster with a controller of its own, which puts things there too, it waits for that.
func (s *site) finalize(ctx context.Context, namespace *unstructured.Unstructured, requests []tap.Request) error {
	finalizers, _, _ := unstructured.NestedStringSlice(namespace.Object, "spec", "finalizers")
	if (s.HasControllers && slices.Contains(finalizers, "kubernetes")) ||
		slices.ContainsFunc(s.recorder.Live(), func(object *unstructured.Unstructured) bool { return object.GetNamespace() == namespace.GetName() }) {
		return nil
	}
	for _, request := range requests {
		if request.Status == http.StatusCreated && request.Applied() && request.Kind == "" && request.Subresource == "" && request.Namespace == namespace.GetName() {
			err := s.cleaner.Resource(request.Resource).Namespace(request.Namespace).Delete(ctx, request.Name, metav1.DeleteOptions{})
			if err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	namespace = namespace.DeepCopy()
	unstructured.RemoveNestedField(namespace.Object, "spec", "finalizers")
	_, err := s.api(s.cleaner, "Namespace", "").Update(ctx, namespace, metav1.UpdateOptions{}, "finalize")
	return err
}
