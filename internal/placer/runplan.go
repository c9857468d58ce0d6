package placer

import (
	"cmp"
	"slices"
	"strconv"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// plan sorts the placement's present picks into stages. It returns the status of a run that has not begun.
func (r *run) plan(strategy *api.Stages) (status api.RunStatus, err error) {
	if r.placement == nil || r.placement.Spec.Strategy.Type != api.External {
		return status, abandon("there is no placement %s with the strategy External", r.Spec.Placement)
	}
	picks, snapshot := r.recordedPicks(r.placement)
	present := r.newRollout(r.placement, picks, version{})
	if snapshot == nil || present.picks != present.target() {
		return status, abandon("the placement is not fully scheduled")
	}
	status = api.RunStatus{
		PolicyIndex: snapshot.GetLabels()[api.LabelPolicyIndex], ClusterCount: present.picks, ApplyStrategy: r.placement.Spec.Strategy.ApplyStrategy, Strategy: strategy,
		DeleteStage: &api.StageStatus{Name: api.DeleteStageName, Clusters: []api.StagedCluster{}, Before: r.tasks(strategy.DeleteStage.Before, "before-"+deleteStageLabel)},
	}
	var picked []member
	for _, c := range present.clusters {
		if m := r.members.Get("", c.name); c.picked && m != nil {
			picked = append(picked, m)
		} else {
			status.DeleteStage.Clusters = append(status.DeleteStage.Clusters, api.StagedCluster{Name: c.name})
		}
	}
	stages := map[string]int{}
	for _, stage := range strategy.Stages {
		if slices.ContainsFunc(status.Stages, func(earlier api.StageStatus) bool { return earlier.Name == stage.Name }) {
			return status, abandon("two stages are named %s", stage.Name)
		}
		entry := api.StageStatus{Name: stage.Name, Before: r.tasks(stage.Before, "before-"+stage.Name), After: r.tasks(stage.After, "after-"+stage.Name)}
		if entry.Clusters, err = clustersOf(stage, picked); err != nil {
			return status, err
		}
		for _, c := range entry.Clusters {
			stages[c.Name]++
		}
		status.Stages = append(status.Stages, entry)
	}
	for _, m := range picked {
		if stages[m.Name] != 1 {
			return status, abandon("cluster %s is in %d stages", m.Name, stages[m.Name])
		}
	}
	return status, nil
}

// clustersOf takes the picked clusters in order of name.
func clustersOf(stage api.Stage, picked []member) ([]api.StagedCluster, error) {
	clusters, order := []api.StagedCluster{}, map[string]int{}
	for _, m := range picked {
		if stage.LabelSelector == nil || !hasLabels(stage.LabelSelector, m.Labels) {
			continue
		}
		number, err := strconv.Atoi(m.Labels[stage.SortingLabelKey])
		if err != nil && stage.SortingLabelKey != "" {
			return nil, abandon("cluster %s has no number under %s", m.Name, stage.SortingLabelKey)
		}
		clusters, order[m.Name] = append(clusters, api.StagedCluster{Name: m.Name}), number
	}
	slices.SortStableFunc(clusters, func(a, b api.StagedCluster) int { return cmp.Compare(order[a.Name], order[b.Name]) })
	return clusters, nil
}

func (r *run) tasks(tasks []api.Task, suffix string) (statuses []api.TaskStatus) {
	for i, task := range tasks {
		if statuses = append(statuses, api.TaskStatus{Type: task.Type}); task.Type == api.Approval {
			statuses[i].Request = r.Name + "-" + suffix
		}
	}
	return statuses
}
