package workapplier

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

func (p *pass) report(ctx context.Context, items []*item) error {
	_, err := loop.PatchStatus(ctx, p.loop.Client, p.work, func(work *workv1beta1.Work) {
		earlier := work.Status.ManifestConditions
		work.Status.ManifestConditions = nil
		for _, it := range items {
			entry := workv1beta1.ManifestCondition{Identifier: it.id}
			if i := slices.IndexFunc(earlier, func(other workv1beta1.ManifestCondition) bool { return other.Identifier == it.id }); i >= 0 {
				entry = earlier[i]
			}
			p.describe(&entry, it)
			work.Status.ManifestConditions = append(work.Status.ManifestConditions, entry)
		}
		verdict := metav1.Condition{Status: metav1.ConditionTrue, Reason: p.either("AllManifestsApplied", "AllManifestsDiffReported"), ObservedGeneration: work.Generation}
		if slices.ContainsFunc(items, func(it *item) bool { return it.fault != "" }) {
			verdict.Status, verdict.Reason = metav1.ConditionFalse, p.either("SomeManifestsAreNotApplied", "SomeManifestsHaveNotReportedDiff")
		}
		p.setConditions(&work.Status.Conditions, verdict, "WorkNotTrackable")
	})
	return err
}

func (p *pass) either(applying, reporting string) string {
	if p.reportsOnly() {
		return reporting
	}
	return applying
}

// setConditions leaves DiffReported, or else Applied and, if that is True, Available.
func (p *pass) setConditions(conditions *[]metav1.Condition, verdict metav1.Condition, availableReason string) {
	verdict.Type = p.either(workv1beta1.ConditionApplied, workv1beta1.ConditionDiffReported)
	meta.SetStatusCondition(conditions, verdict)
	meta.RemoveStatusCondition(conditions, p.either(workv1beta1.ConditionDiffReported, workv1beta1.ConditionApplied))
	if p.reportsOnly() || verdict.Status != metav1.ConditionTrue {
		meta.RemoveStatusCondition(conditions, workv1beta1.ConditionAvailable)
		return
	}
	verdict.Type, verdict.Reason = workv1beta1.ConditionAvailable, availableReason
	meta.SetStatusCondition(conditions, verdict)
}

// describe moves an observation's time only when what was observed has changed, so that a pass that finds nothing new writes nothing.
func (p *pass) describe(entry *workv1beta1.ManifestCondition, it *item) {
	now, verdict := metav1.Now(), metav1.Condition{Status: metav1.ConditionTrue, Reason: p.either("Applied", "NoDiffFound"), Message: it.message}
	var generation *int64
	if it.live != nil {
		verdict.ObservedGeneration, generation = it.live.GetGeneration(), ptr.To(it.live.GetGeneration())
	}
	if it.fault != "" {
		verdict.Status, verdict.Reason = metav1.ConditionFalse, p.either(it.fault, "FailedToReportDiff")
	} else if len(it.diffs) > 0 {
		verdict.Reason = "FoundDiff"
	}
	p.setConditions(&entry.Conditions, verdict, "NotTrackable")

	if drifted := cmp.Or(entry.DriftDetails, &workv1beta1.DriftDetails{FirstDriftedObservedTime: now}); len(it.drifts) == 0 {
		entry.DriftDetails = nil
	} else if entry.DriftDetails = drifted; !slices.Equal(drifted.ObservedDrifts, it.drifts) {
		drifted.ObservationTime, drifted.ObservedInMemberClusterGeneration, drifted.ObservedDrifts = now, verdict.ObservedGeneration, it.drifts
	}
	if diffed := cmp.Or(entry.DiffDetails, &workv1beta1.DiffDetails{FirstDiffedObservedTime: now}); len(it.diffs) == 0 {
		entry.DiffDetails = nil
	} else if entry.DiffDetails = diffed; !slices.Equal(diffed.ObservedDiffs, it.diffs) {
		diffed.ObservationTime, diffed.ObservedInMemberClusterGeneration, diffed.ObservedDiffs = now, generation, it.diffs
	}
}
