package framework

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

func (t *trial) inject(step matrix.Step) error {
	site := t.stage.worker.site(cmp.Or(step.Cluster, matrix.Hub))
	if site == nil {
		return fmt.Errorf("there is no cluster %q", step.Cluster)
	}
	fault := &tap.Fault{Fault: *step.Fault, Actor: history.FakeName(step.Fault.Role)}
	if spec := t.process(step.Fault.Role); spec != nil {
		fault.Actor = spec.Name
	}
	if !step.Optional {
		t.required[fault] = step
	}
	t.note("injects", string(fault.Do), strings.Join(strings.Fields(fmt.Sprint("for ", fault.Actor, " ", fault.Verb, " ", fault.Kind)), " "))
	t.faults = append(t.faults, fault)
	site.tap.Inject(fault)
	return nil
}

func (t *trial) restart(ctx context.Context, role string) error {
	spec := t.process(role)
	for _, p := range t.stage.worker.running() {
		if p.spec == spec {
			p.crash()
		}
	}
	// A process that cannot reach the API server cannot start.
	for _, fault := range t.faults {
		if fault.Actor == spec.Name && (fault.Do == matrix.Partition || fault.Met() != nil) {
			fault.Lift()
		}
	}
	_, err := t.stage.tend(ctx)
	return err
}

// checkFaultsHit keeps a cell from passing as if it had been through a fault that never came.
func (t *trial) checkFaultsHit() error {
	for _, fault := range t.faults {
		if step, required := t.required[fault]; required && !fault.Hit() {
			return fmt.Errorf("%s (%s): the fault met no request or watch; if it need not, add optional: true", step.Name, step.Position)
		}
	}
	return nil
}

func (t *trial) lift(name string) {
	t.note("lifts", name, "")
	for _, fault := range t.faults {
		if fault.Name == name {
			fault.Lift()
		}
	}
}

// liftAll ends the faults that last. One that waits for a request may still meet it.
func (t *trial) liftAll() {
	if t.stage.impaired() {
		t.note("lifts", "every fault", "")
		defer t.stir()
	}
	for _, fault := range t.faults {
		if fault.Do.Lasts() {
			fault.Lift()
		}
	}
}

// awaitFault fails the step when the request never comes: a cell that missed its fault has proved nothing.
func (t *trial) awaitFault(ctx context.Context, step matrix.Step) error {
	var fault *tap.Fault
	for _, candidate := range t.faults {
		if candidate.Name == step.Await {
			fault = candidate
		}
	}
	met, err := t.await(ctx, step, t.subject().Budgets.Patience, func() (bool, error) { return fault.Met() != nil, nil })
	if err != nil {
		return err
	}
	if !met {
		return t.fail(step, strings.Join(strings.Fields(fmt.Sprint("a request by ", fault.Actor, ": ", fault.Verb, " ", fault.Kind)), " "), "it made none")
	}
	request := fault.Met()
	t.saved[fault.Name] = matrix.Object{"kind": request.Kind, "namespace": request.Namespace, "name": request.Name}
	return nil
}

// unsettles reports whether a fault leaves a client backing off, which would slow the next cell.
func (t *trial) unsettles() bool {
	return slices.ContainsFunc(t.faults, func(fault *tap.Fault) bool {
		return fault.Do == matrix.CutWatch || fault.Do == matrix.ExpireWatch || fault.Do == matrix.Partition
	})
}
