package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func (r *Run) mark() *record.Mark {
	mark := &record.Mark{At: time.Now(), Rested: r.rest.Length()}
	for _, cursor := range r.cursors {
		mark.Revisions = append(mark.Revisions, cursor.Recorder.Latest())
	}
	return mark
}

func (r *Run) event(at time.Time, action, object, detail string) reports.Event {
	return reports.Event{Seconds: record.Seconds(at.Sub(r.Began)), Actor: history.Scenario, Action: action, Object: object, Detail: detail}
}

func (r *Run) note(action, object, detail string) {
	r.cell.Notes = append(r.cell.Notes, r.event(time.Now(), action, object, detail))
}

// Record returns what has happened so far. An error means that a history cannot be trusted.
func (r *Run) Record(ctx context.Context) (*record.Cell, error) {
	cell := r.cell
	cell.Notes, cell.Taken = slices.Clone(cell.Notes), time.Now()
	for _, restart := range r.Set.Restarts() {
		cell.Notes = append(cell.Notes, r.event(restart.At, "restarts", restart.Process, ""))
	}
	for _, fault := range r.faults {
		cell.Faults = append(cell.Faults, record.Fault{Step: fault.step, Hit: fault.Hit()})
	}
	var err error
	cell.Clusters, err = r.Clusters(ctx)
	cell.Silences = r.Detector.Silences()
	return &cell, err
}

// Clusters returns each one's history so far.
func (r *Run) Clusters(ctx context.Context) (all []record.Cluster, err error) {
	for _, cursor := range r.cursors {
		cluster, err := r.Set.History(ctx, cursor.Cluster, cursor.view)
		if err != nil {
			return nil, fmt.Errorf("cluster %s failed, not the subject: %w", cursor.Name, err)
		}
		cluster.Place, cluster.Rests = cursor.Place, cursor.rests
		cluster.Requests, cluster.ForOthers = r.own(cluster.Requests)
		cluster.Bare, cluster.Collected = !cursor.HasControllers, cursor.Collects()
		cluster.Served, cluster.Watched = cursor.Tap.Served(), r.Set.Watched(cursor.Cluster)
		all = append(all, cluster)
	}
	return all, nil
}

// own leaves out the requests that concern the cells beside this one, and says only when those ended.
func (r *Run) own(requests []record.Request) (own []record.Request, others []time.Time) {
	for _, request := range requests {
		if owner := matrix.TokenOf(request.Namespace, request.Name); r.cell.Token == "" || owner == "" || owner == r.cell.Token {
			own = append(own, request)
		} else {
			others = append(others, request.Finished)
		}
	}
	return own, others
}
