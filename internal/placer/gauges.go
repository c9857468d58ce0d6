package placer

import (
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// WriteMetrics works the gauges out from the caches, so that none outlasts its object or changes with a restart.
func (p *placer) WriteMetrics(out io.Writer) {
	if !p.rollouts {
		return
	}
	both := func(kind string) []object {
		return slices.Concat(p.objects[kind].List(), p.objects[api.Scoped(kind, "")].List())
	}
	gauge := func(name string, o object, labels string, c metav1.Condition) {
		_, _ = fmt.Fprintf(out, "%s{namespace=%q,name=%q,%s,status=%q,reason=%q} %d\n", name, o.GetNamespace(), o.GetName(), labels, c.Status, c.Reason, c.LastTransitionTime.Unix())
	}
	for _, o := range both(api.KindRun) {
		run := api.Typed[api.StagedUpdateRun](o)
		for _, name := range []string{api.ConditionSucceeded, api.ConditionProgressing, api.ConditionInitialized} {
			if c := meta.FindStatusCondition(run.Status.Conditions, name); c != nil {
				gauge("fleet_workload_update_run_status_last_timestamp_seconds", o, fmt.Sprintf("state=%q,condition=%q", run.Spec.State, name), *c)
				break
			}
		}
	}
	for _, o := range both(api.KindPlacement) {
		// The conditions end with the first that does not hold.
		if conditions := api.Typed[api.ResourcePlacement](o).Status.Conditions; len(conditions) > 0 {
			last := conditions[len(conditions)-1]
			if last.Status == metav1.ConditionTrue {
				last.Type, last.Reason = "Completed", "Completed"
			}
			gauge("fleet_workload_placement_status_last_timestamp_seconds", o, fmt.Sprintf(`generation="%d",conditionType=%q`, o.GetGeneration(), last.Type), last)
		}
	}
	for _, o := range p.objects[api.KindEviction].List() {
		if valid := meta.FindStatusCondition(api.Typed[api.ClusterResourcePlacementEviction](o).Status.Conditions, api.ConditionValid); valid != nil {
			_, _ = fmt.Fprintf(out, "fleet_workload_eviction_complete{name=%q,isCompleted=\"true\",isValid=\"%t\"} %d\n", o.GetName(), valid.Status == metav1.ConditionTrue, valid.LastTransitionTime.Unix())
		}
	}
}
