package placer

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// progress is why a stage has not ended, as the reason of the condition Progressing. It is empty once it has.
type progress string

const (
	updating progress = "Updating"
	waiting  progress = "Waiting"
	stopping progress = "Stopping"
	stopped  progress = "Stopped"
)

// takeStages works on the first stage that has not ended. The event of its status brings the run back for the next.
func (r *run) takeStages(ctx context.Context) error {
	stage, status := api.Stage{Before: r.Status.Strategy.DeleteStage.Before, MaxConcurrency: ptr.To(intstr.FromString("100%"))}, r.Status.DeleteStage
	if i := slices.IndexFunc(r.Status.Stages, func(s api.StageStatus) bool { return !succeeded(s.Conditions) }); i >= 0 {
		stage, status = r.Status.Strategy.Stages[i], &r.Status.Stages[i]
	}
	state, err := r.takeStage(ctx, stage, status)
	if err != nil {
		return err
	}
	r.report(&status.Conditions, state)
	if state == "" {
		if status.EndTime = ptr.To(metav1.Now()); status != r.Status.DeleteStage {
			state = updating
		}
	}
	r.report(&r.Status.Conditions, state)
	return nil
}

func succeeded(conditions []metav1.Condition) bool {
	return meta.IsStatusConditionTrue(conditions, api.ConditionSucceeded)
}

func (r *run) report(conditions *[]metav1.Condition, state progress) {
	progressing := condition(api.ConditionProgressing, state == updating, r.Generation, cmp.Or(string(state), "Ended"), "")
	if state == stopping {
		progressing.Status = metav1.ConditionUnknown
	}
	if meta.SetStatusCondition(conditions, progressing); state == "" {
		r.mark(conditions, api.ConditionSucceeded, true, "Ended", "")
	}
}

func (r *run) takeStage(ctx context.Context, stage api.Stage, status *api.StageStatus) (progress, error) {
	running := r.Spec.State == api.Run
	if running {
		if len(status.Clusters) == 0 {
			return "", nil
		} else if passed, err := r.pass(ctx, stage.Before, status.Before, status, "beforeStage"); !passed {
			return waiting, err
		}
		status.StartTime = cmp.Or(status.StartTime, ptr.To(metav1.Now()))
	}
	slots, _ := intstr.GetScaledValueFromIntOrPercent(stage.MaxConcurrency, len(status.Clusters), false) // The CRD checks it.
	var busy int
	for i := range status.Clusters {
		entry := &status.Clusters[i]
		started := meta.IsStatusConditionTrue(entry.Conditions, api.ConditionStarted)
		if succeeded(entry.Conditions) || (!started && (!running || busy >= max(slots, 1))) {
			continue
		}
		if err := r.takeCluster(ctx, entry, started); err != nil {
			return updating, err
		} else if !succeeded(entry.Conditions) {
			busy++
		}
	}
	switch {
	case !running && busy > 0:
		return stopping, nil
	case !running:
		return stopped, nil
	case busy > 0:
		return updating, nil
	}
	if passed, err := r.pass(ctx, stage.After, status.After, status, "afterStage"); !passed {
		return waiting, err
	}
	return "", nil
}

// takeCluster gives a cluster its Works, which in the delete stage are none, and then waits for its answer.
func (r *run) takeCluster(ctx context.Context, entry *api.StagedCluster, started bool) error {
	c := cmp.Or(r.cluster(entry.Name), &cluster{})
	// A cluster whose Works cannot be made keeps its place, as one does that cannot apply them.
	if c.invalid == nil {
		switch {
		case !started:
			if err := r.write(ctx, c); err != nil {
				return err
			}
		case !c.current() || (c.picked && c.works[0].Labels[api.LabelWorkIndex] != r.index):
			return abandon("something else has changed the Works of %s", entry.Name)
		case !c.picked || c.available():
			r.mark(&entry.Conditions, api.ConditionSucceeded, true, "Updated", "")
		}
	}
	r.mark(&entry.Conditions, api.ConditionStarted, true, "Started", "")
	return nil
}
