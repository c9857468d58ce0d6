package placer

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// deleteStageLabel stands for the delete stage in a request's name and labels.
const deleteStageLabel = "delete-stage"

// pass takes each of a stage's tasks further, and reports whether all are done. One that is done stays so.
func (r *run) pass(ctx context.Context, tasks []api.Task, statuses []api.TaskStatus, stage *api.StageStatus, side string) (bool, error) {
	all := true
	for i, task := range tasks {
		status, done := &statuses[i], map[string]string{api.Approval: api.ConditionRequestApproved, api.TimedWait: api.ConditionWaitTimeElapsed}[task.Type]
		passed, err := meta.IsStatusConditionTrue(status.Conditions, done), error(nil)
		if !passed && task.Type == api.TimedWait {
			r.recheck = max(time.Until(finished(stage).Add(task.WaitTime.Duration)), 0)
			passed = r.recheck == 0
		} else if !passed {
			passed, err = r.approved(ctx, status, stage.Name, side)
		}
		if err != nil {
			return false, err
		} else if passed {
			r.mark(&status.Conditions, done, true, "Passed", "")
		}
		all = all && passed
	}
	return all, nil
}

// finished is when the last of a stage's clusters did.
func finished(stage *api.StageStatus) (last time.Time) {
	for _, entry := range stage.Clusters {
		if at := meta.FindStatusCondition(entry.Conditions, api.ConditionSucceeded).LastTransitionTime.Time; at.After(last) {
			last = at
		}
	}
	return last
}

// approved asks for an approval, or accepts one. It reads the request afresh, since a cache may still hold that of a deleted run.
func (r *run) approved(ctx context.Context, task *api.TaskStatus, stage, side string) (bool, error) {
	stored, _ := api.Empty(api.GroupVersion.WithKind(api.Scoped(api.KindRequest, r.Namespace)))
	err := r.loop.Client.Get(ctx, key{Namespace: r.Namespace, Name: task.Request}, stored)
	if apierrors.IsNotFound(err) {
		label := stage
		if stage == api.DeleteStageName {
			label = deleteStageLabel
		}
		stored.SetNamespace(r.Namespace)
		stored.SetName(task.Request)
		stored.SetLabels(map[string]string{api.LabelRun: r.Name, api.LabelStage: label, api.LabelTask: side, api.LabelLatestRequest: "true"})
		stored.Object["spec"] = map[string]any{"parentStageRollout": r.Name, "targetStage": stage}
		err = r.loop.Client.Create(ctx, stored)
	}
	if err != nil {
		return false, err
	}
	request := api.Typed[api.ApprovalRequest](stored)
	if request.Spec != (api.ApprovalSpec{Run: r.Name, Stage: stage}) {
		return false, abandon("request %s is for another run or stage", request.Name)
	}
	r.mark(&task.Conditions, api.ConditionRequestCreated, true, "Created", "")
	if meta.IsStatusConditionTrue(request.Status.Conditions, api.ConditionApprovalAccepted) {
		return true, nil
	}
	approval := meta.FindStatusCondition(request.Status.Conditions, api.ConditionApproved)
	if approval == nil || approval.Status != metav1.ConditionTrue || approval.ObservedGeneration != request.Generation {
		return false, nil
	}
	meta.SetStatusCondition(&request.Status.Conditions, condition(api.ConditionApprovalAccepted, true, request.Generation, "Accepted", ""))
	_, err = patchStatus(ctx, r.placer, stored, &request.Status)
	return err == nil, err
}
