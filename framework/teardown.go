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

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

var errLeftBehind = errors.New("objects are left behind")

// tearDown deletes, settles and lists again until the hub is clean.
func (t *trial) tearDown(ctx context.Context) error {
	for _, fault := range t.faults {
		fault.Lift()
	}
	t.dismissFakes()
	t.blameTeardown()
	outcome, everything := t.result.Outcome, func(*program) bool { return true }
	spent := t.unsettles() || (outcome != reports.Passed && outcome != reports.KnownGap && !t.vacuous)
	if spent && t.subject().StripFinalizers {
		t.worker.stopPrograms(0, everything)
	}
	for _, p := range t.worker.programs {
		p.log.Reset()
		// One that has ended is started again, since only it may release its finalizers.
		if p.exit() != "" {
			p.crashed.Store(true)
		}
	}
	err := t.clean(ctx)
	if len(t.judgeUptime(nil)) > 0 {
		// Withdrawing everything at once is a fair test too.
		spent = true
		t.blameTeardown()
		t.worker.stopPrograms(0, everything)
		err = t.clean(ctx)
	}
	if spent {
		t.worker.stopPrograms(stopGrace, everything)
		err = cmp.Or(err, t.clean(ctx))
	}
	return err
}

// blameTeardown judges the cell again if an exit or a panic has come since it was judged.
func (t *trial) blameTeardown() {
	breaches := t.judgeUptime(nil)
	if len(breaches) == 0 || (t.result.Outcome != reports.Passed && t.result.Outcome != reports.KnownGap) ||
		slices.ContainsFunc(t.result.Failures, func(failure reports.Failure) bool { return failure.Check == staysUp }) {
		return
	}
	v := verdict{failures: t.result.Failures}
	for _, breach := range breaches {
		breach.Seen = "during teardown, " + breach.Seen
		v.add(describeBreach(t.uptimeInvariant(), breach, t.cell.Position), true, "")
	}
	t.result.Failures = nil
	v.conclude(&t.result, t.gaps, t.subject().KnownGaps)
	t.result.Timeline, t.evidence = t.timeline(), t.gatherEvidence()
}

func (t *trial) clean(ctx context.Context) error {
	budget := t.subject().Budgets.Cleanup + t.subject().ReactsWithin
	for deadline := time.Now().Add(budget); ; {
		changed := t.hub.recorder.Changed()
		cell, requests, err := t.snapshot(ctx)
		if err != nil {
			return err
		}
		live := t.hub.recorder.Live()
		if len(live) == 0 {
			if clean, err := t.staysClean(ctx); clean || err != nil {
				return err
			}
			continue
		}
		if time.Now().After(deadline) {
			return leftBehind(live, budget)
		}
		protected := t.subjectFinalizers(cell)
		for _, object := range live {
			if err := t.remove(ctx, object, protected, requests); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
				return fmt.Errorf("delete %s: %w", history.Describe(object), err)
			}
		}
		if err := t.tend(ctx); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(longSilence):
		}
	}
}

func (t *trial) staysClean(ctx context.Context) (bool, error) {
	t.rested = time.Time{}
	if err := t.settle(ctx, 0); err != nil {
		return false, err
	}
	err := t.hub.recorder.Confirm(ctx)
	return len(t.hub.recorder.Live()) == 0, err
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
func (t *trial) subjectFinalizers(cell *history.Cell) func(types.UID, string) bool {
	authors := authorship{}
	for _, version := range cell.Hub.Versions {
		authors.learn(version)
	}
	return func(uid types.UID, finalizer string) bool {
		author, known := authors[field{uid, "metadata.finalizers." + finalizer}]
		bySubject := !known || slices.ContainsFunc(t.processes, func(p *matrix.Process) bool { return p.Name == author })
		return bySubject && !t.subject().StripFinalizers
	}
}

// remove takes an object one step nearer to being gone.
func (t *trial) remove(ctx context.Context, object *unstructured.Unstructured, protected func(types.UID, string) bool, requests []tap.Request) error {
	api := t.hub.api(t.hub.cleaner, object.GetKind(), object.GetNamespace())
	if object.GetDeletionTimestamp() == nil {
		return api.Delete(ctx, object.GetName(), *metav1.NewPreconditionDeleteOptions(string(object.GetUID())))
	}
	kept := slices.DeleteFunc(object.GetFinalizers(), func(finalizer string) bool { return !protected(object.GetUID(), finalizer) })
	if len(kept) < len(object.GetFinalizers()) {
		patch, err := json.Marshal(matrix.Object{"metadata": matrix.Object{"resourceVersion": object.GetResourceVersion(), "finalizers": kept}})
		if err == nil {
			_, err = api.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
		}
		return err
	}
	if object.GetKind() == "Namespace" && len(kept) == 0 {
		return t.finalize(ctx, object, requests)
	}
	return nil
}

// finalize does the namespace controller's job, without its five-second delay: the tap has seen all that was put inside.
func (t *trial) finalize(ctx context.Context, namespace *unstructured.Unstructured, requests []tap.Request) error {
	if slices.ContainsFunc(t.hub.recorder.Live(), func(object *unstructured.Unstructured) bool { return object.GetNamespace() == namespace.GetName() }) {
		return nil
	}
	for _, request := range requests {
		if request.Status == http.StatusCreated && request.Applied() && request.Kind == "" && request.Subresource == "" && request.Namespace == namespace.GetName() {
			err := t.hub.cleaner.Resource(request.Resource).Namespace(request.Namespace).Delete(ctx, request.Name, metav1.DeleteOptions{})
			if err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	namespace = namespace.DeepCopy()
	unstructured.RemoveNestedField(namespace.Object, "spec", "finalizers")
	_, err := t.hub.api(t.hub.cleaner, "Namespace", "").Update(ctx, namespace, metav1.UpdateOptions{}, "finalize")
	return err
}
