package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

// injectedFault is a fault and the index of the step that injected it.
type injectedFault struct {
	*tap.Fault
	step int
}

func (r *Run) inject(step matrix.Step) error {
	cluster := r.Bed.Cluster(cmp.Or(step.Cluster, matrix.Hub))
	if cluster == nil {
		return fmt.Errorf("there is no cluster %q", step.Cluster)
	}
	fault := &tap.Fault{Fault: *step.Fault, Actor: history.FakeName(step.Fault.Role)}
	if spec := r.Player(step.Fault.Role); spec != nil {
		fault.Actor = spec.Name
	}
	r.note("injects", string(fault.Do), words("for", fault.Actor, fault.Verb, fault.Kind))
	r.faults = append(r.faults, injectedFault{fault, len(r.cell.Steps)})
	cluster.Tap.Inject(fault)
	return nil
}

// words joins those that are not empty.
func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func (r *Run) restart(ctx context.Context, role string) error {
	spec := r.Player(role)
	r.Set.Crash(spec)
	// A process that cannot reach the API server cannot start.
	for _, fault := range r.faults {
		if fault.Actor == spec.Name && (fault.Do == matrix.Partition || fault.Met() != nil) {
			fault.Lift()
		}
	}
	_, err := r.Set.RestartCrashed(ctx)
	return err
}

func (r *Run) lift(name string) {
	r.note("lifts", name, "")
	for _, fault := range r.faults {
		if fault.Name == name {
			fault.Lift()
		}
	}
}

// liftLasting ends the faults that last. One that waits for a request may still meet it.
func (r *Run) liftLasting() {
	if r.Bed.FaultActive() {
		r.note("lifts", "every fault", "")
		defer r.restartSilence()
	}
	for _, fault := range r.faults {
		if fault.Do.Lasts() {
			fault.Lift()
		}
	}
}

// LiftAll ends every fault, for teardown.
func (r *Run) LiftAll() {
	for _, fault := range r.faults {
		fault.Lift()
		r.restartSilence()
	}
}

// awaitFault fails the step when the request never comes: a cell that missed its fault has proved nothing.
func (r *Run) awaitFault(ctx context.Context, step *record.Step) error {
	var fault injectedFault
	for _, candidate := range r.faults {
		if candidate.Name == step.Await {
			fault = candidate
		}
	}
	err := r.await(ctx, step.Step, r.Plan.Subject.Budgets.Patience, func() (bool, error) { return fault.Met() != nil, nil })
	if errors.Is(err, errCheckFailed) {
		step.Awaited = words("a request by", fault.Actor+":", fault.Verb, fault.Kind)
	}
	if err != nil {
		return err
	}
	request := fault.Met()
	r.saved[fault.Name] = matrix.Object{"kind": request.Kind, "namespace": request.Namespace, "name": request.Name}
	return nil
}

// LeavesBackoff reports whether a fault leaves a client backing off, which would slow the next cell.
func (r *Run) LeavesBackoff() bool {
	return slices.ContainsFunc(r.faults, func(fault injectedFault) bool {
		return fault.Do == matrix.CutWatch || fault.Do == matrix.ExpireWatch || fault.Do == matrix.Partition
	})
}

// hadLastingFault reports whether a fault may have made the same request fail again and again.
func (r *Run) hadLastingFault() bool {
	return slices.ContainsFunc(r.faults, func(fault injectedFault) bool { return fault.Do.Lasts() })
}
