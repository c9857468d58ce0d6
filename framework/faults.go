package framework

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

func (t *trial) inject(step matrix.Step) {
	fault := &tap.Fault{Fault: *step.Fault, Actor: t.actorName(step.Fault.Role)}
	if !step.Optional {
		t.required[fault] = step
	}
	t.note("injects", string(fault.Do), strings.Join(strings.Fields(fmt.Sprint("for ", fault.Actor, " ", fault.Verb, " ", fault.Kind)), " "))
	t.faults = append(t.faults, fault)
	t.hub.tap.Inject(fault)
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
	if t.hub.tap.Impaired() {
		t.note("lifts", "every fault", "")
		t.rested = time.Time{}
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
	met, err := t.await(ctx, t.subject().Budgets.Patience, func() (bool, error) { return fault.Met() != nil, nil })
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
