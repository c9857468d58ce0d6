package placement

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/framework/history"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// notTrackable holds the reasons with which a member says that it cannot tell whether a Work's objects are ready.
var notTrackable = []string{api.ReasonNotTrackable, "SomeManifestsAreNotAvailabilityTrackable"}

// holding is the Works of one placement on one cluster. Nil is one that has never had any.
type holding struct {
	works map[string]*work
	// rewritten is true if the controller made it so, by a change of content.
	rewritten bool
}

type work struct {
	generation int64
	index      string
	manifests  []*object
	// answers holds the conditions that are at the Work's generation.
	answers []metav1.Condition
	// readySince is zero unless it is available, or its diff is reported.
	readySince time.Time
}

func newWork(version history.Version, before *work) *work {
	w := &work{generation: version.Object.GetGeneration(), index: version.Object.GetLabels()[api.LabelWorkIndex]}
	manifests, _, _ := unstructured.NestedFieldNoCopy(version.Object.Object, "spec", "workload", "manifests")
	items, _ := manifests.([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		w.manifests = append(w.manifests, &object{Object: fields})
	}
	var status workv1beta1.WorkStatus
	fields, _ := version.Object.Object["status"].(map[string]any)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"conditions": fields["conditions"]}, &status) // The CRD has checked the types.
	w.answers = slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool { return c.ObservedGeneration != w.generation })
	if w.says(workv1beta1.ConditionAvailable) || w.says(workv1beta1.ConditionDiffReported) {
		if w.readySince = sent(version); before != nil && before.generation == w.generation && !before.readySince.IsZero() {
			w.readySince = before.readySince
		}
	}
	return w
}

func (w *work) says(conditionType string) bool {
	return meta.IsStatusConditionTrue(w.answers, conditionType)
}

func (w *work) untrackable() bool {
	return slices.ContainsFunc(w.answers, func(c metav1.Condition) bool { return slices.Contains(notTrackable, c.Reason) })
}

func (h *holding) live() bool { return h != nil && len(h.works) > 0 }

// every is true if there are Works, and each is so.
func (h *holding) every(is func(*work) bool) bool {
	for _, name := range h.names() {
		if !is(h.works[name]) {
			return false
		}
	}
	return h.live()
}

func (h *holding) names() []string {
	if h == nil {
		return nil
	}
	return sortedKeys(h.works)
}

// readyBy counts an untrackable Work only if it was answered by a given time.
func (h *holding) readyBy(answered time.Time) bool {
	return h.every(func(w *work) bool {
		return !w.readySince.IsZero() && (!w.untrackable() || !w.readySince.After(answered))
	})
}

func (h *holding) failed() bool {
	return h.live() && !h.every(func(w *work) bool {
		return all(w.answers, func(c metav1.Condition) bool { return c.Status != metav1.ConditionFalse })
	})
}

func (h *holding) manifests() (manifests []*object) {
	for _, name := range h.names() {
		manifests = append(manifests, h.works[name].manifests...)
	}
	return manifests
}

// Delivery says what a version of a Work gives its cluster.
func Delivery(version history.Version) *history.Delivery {
	if version.Kind != "Work" {
		return nil
	}
	w, labels := newWork(version, nil), version.Object.GetLabels()
	return &history.Delivery{
		Placement: path.Join(labels[api.LabelPlacementNamespace], labels[api.LabelPlacement]), Cluster: strings.TrimPrefix(version.Object.GetNamespace(), "fleet-member-"),
		Version: cmp.Or(w.index, "?"), Ready: w.says(workv1beta1.ConditionAvailable) || w.says(workv1beta1.ConditionDiffReported),
	}
}
