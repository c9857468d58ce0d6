package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/placementapi"
)

// AnswerKey is the annotation that gives a manifest an Answer on every member. That is how a test makes a bad version.
const AnswerKey = "fleetproof.dev/answer"

// Answer is what a member says of a manifest. The worse of the member's and the manifest's counts, and a Work gets that of its worst manifest.
type Answer string

// The answers, from best to worst.
const (
	// Healthy is applied and available, or under ReportDiff a diff that has been reported.
	Healthy Answer = "Healthy"
	// Untrackable is available, with the reason that the member cannot tell.
	Untrackable Answer = "Untrackable"
	// Unavailable is applied, but not available.
	Unavailable Answer = "Unavailable"
	// Fail could not be applied or compared.
	Fail Answer = "Fail"
	// Stall leaves the Work's status as it is.
	Stall Answer = "Stall"
)

// worse takes any unknown answer for Healthy.
func worse(answers ...Answer) Answer {
	order := []Answer{Healthy, Untrackable, Unavailable, Fail, Stall}
	return slices.MaxFunc(append([]Answer{Healthy}, answers...), func(a, b Answer) int { return cmp.Compare(slices.Index(order, a), slices.Index(order, b)) })
}

func (f *Fleet) answerAll(ctx context.Context, channel *clusterv1beta1.InternalMemberCluster) error {
	if channel == nil || channel.Spec.State != clusterv1beta1.StateJoin {
		return nil
	}
	for _, work := range f.works.Under(channel.Namespace) {
		_, err := loop.PatchStatus(ctx, f.client, work, func(work *workv1beta1.Work) { answer(work, Answer(channel.Annotations[AnswerKey])) })
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// answer keeps the status as it is unless the answer or the generation has changed, and then all its times are new.
func answer(work *workv1beta1.Work, member Answer) {
	status, whole := workv1beta1.WorkStatus{}, worse(member)
	for i, manifest := range work.Spec.Workload.Manifests {
		var object metav1.PartialObjectMetadata
		_ = json.Unmarshal(manifest.Raw, &object) // The API server has checked its metadata.
		own, kind := worse(member, Answer(object.Annotations[AnswerKey])), object.GroupVersionKind()
		status.ManifestConditions = append(status.ManifestConditions, workv1beta1.ManifestCondition{
			Identifier: workv1beta1.Identifier{Ordinal: i, Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Namespace: object.Namespace, Name: object.Name},
			Conditions: conditions(work, own),
		})
		whole = worse(whole, own)
	}
	status.Conditions = conditions(work, whole)
	same := func(a, b []metav1.Condition) bool {
		return slices.EqualFunc(a, b, func(a, b metav1.Condition) bool {
			return a.Reason == b.Reason && a.ObservedGeneration == b.ObservedGeneration
		})
	}
	unchanged := same(status.Conditions, work.Status.Conditions) && slices.EqualFunc(status.ManifestConditions, work.Status.ManifestConditions,
		func(a, b workv1beta1.ManifestCondition) bool { return same(a.Conditions, b.Conditions) })
	if whole != Stall && !unchanged {
		work.Status = status
	}
}

func conditions(work *workv1beta1.Work, answer Answer) (all []metav1.Condition) {
	set := func(conditionType string, status metav1.ConditionStatus, reason string) {
		meta.SetStatusCondition(&all, metav1.Condition{Type: conditionType, Status: status, Reason: reason, ObservedGeneration: work.Generation})
	}
	switch reportsDiff := work.Spec.ApplyStrategy != nil && work.Spec.ApplyStrategy.Type == workv1beta1.ReportDiff; {
	case reportsDiff && answer == Fail:
		set(workv1beta1.ConditionDiffReported, metav1.ConditionFalse, "SomeManifestsHaveNotReportedDiff")
	case reportsDiff:
		set(workv1beta1.ConditionDiffReported, metav1.ConditionTrue, "AllManifestsDiffReported")
	case answer == Fail:
		set(workv1beta1.ConditionApplied, metav1.ConditionFalse, "SomeManifestsAreNotApplied")
	default:
		set(workv1beta1.ConditionApplied, metav1.ConditionTrue, "AllManifestsApplied")
		switch answer {
		case Unavailable:
			set(workv1beta1.ConditionAvailable, metav1.ConditionFalse, "SomeManifestsAreNotAvailable")
		case Untrackable:
			set(workv1beta1.ConditionAvailable, metav1.ConditionTrue, placementapi.ReasonNotTrackable)
		default:
			set(workv1beta1.ConditionAvailable, metav1.ConditionTrue, "AllManifestsAvailable")
		}
	}
	return all
}
