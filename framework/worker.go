package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/reports"
)

// Worker runs cases one at a time on a hub of its own. The hub starts with the first case,
// and the subject's processes stay up between cases. Cases may come from different plans.
type Worker struct {
	backend  clusters.Backend
	hub      *site
	crds     CRDs
	programs []*program
	version  string
}

// NewWorker returns a worker on the plan's backend that has started nothing yet. Close it when done.
func (p *Plan) NewWorker() *Worker { return &Worker{backend: p.options.Backend} }

// CleanupTime is how long a case may go on after its context has ended.
func (p *Plan) CleanupTime() time.Duration {
	subject := p.options.Subject
	return subject.Budgets.Cleanup + subject.Budgets.Settle + 3*subject.ReactsWithin
}

// KubernetesVersion is that of the hub, once there has been one.
func (w *Worker) KubernetesVersion() string { return w.version }

// Close stops the subject and deletes the hub.
func (w *Worker) Close() error {
	w.stopPrograms(stopGrace, func(*program) bool { return true })
	if w.hub == nil {
		return nil
	}
	defer func() { w.hub = nil }()
	return w.hub.close()
}

func (w *Worker) stopPrograms(grace time.Duration, chosen func(*program) bool) {
	w.programs = slices.DeleteFunc(w.programs, func(p *program) bool {
		stop := chosen(p)
		if stop {
			p.stop(grace)
		}
		return stop
	})
}

// Run runs one case, and saves its result if the plan has an output folder.
// An error means that no further case can be trusted on this worker.
func (w *Worker) Run(ctx context.Context, c *Case) (reports.Result, error) {
	result, _, err := w.run(ctx, c)
	return result, err
}

func (w *Worker) run(ctx context.Context, c *Case) (reports.Result, *trial, error) {
	t := &trial{Case: c, worker: w, result: c.notRun()}
	var fatal error
	if c.Unsupported != "" {
		t.result.Outcome, t.result.Message = reports.Unsupported, c.Unsupported
	} else if fatal = w.prepare(ctx, c); fatal == nil {
		fatal = t.run(ctx)
	}
	if fatal != nil && t.result.Outcome == reports.NotRun && ctx.Err() == nil {
		t.result.Outcome, t.result.Message = reports.Error, fatal.Error()
	}
	if out := c.plan.options.Out; out != "" && !t.vacuous {
		if len(t.evidence) > 0 {
			t.result.Evidence = reports.CellDir(c.ID)
		}
		if err := t.result.Save(out, t.evidence); err != nil {
			fatal = errors.Join(fatal, fmt.Errorf("save the result: %w", err))
		}
	}
	return t.result, t, fatal
}

// prepare leaves a hub with the case's CRDs, on which only processes that the case needs are running.
func (w *Worker) prepare(ctx context.Context, c *Case) (err error) {
	crds := c.plan.crds[c.contract]
	if w.hub != nil && w.hub.contract.Name != c.contract.Name {
		if err := w.Close(); err != nil {
			return err
		}
	}
	sameCRDs := slices.Equal(w.crds, crds)
	w.stopPrograms(stopGrace, func(p *program) bool {
		return !sameCRDs || !slices.Contains(c.processes, p.spec) || p.key != c.processKey(p.spec)
	})
	w.crds = crds
	if w.hub == nil {
		if w.hub, err = openSite(ctx, w.backend, hubName, c.contract, crds); err == nil {
			w.version = w.hub.version
		}
		return err
	}
	if !sameCRDs {
		return w.hub.install(ctx, crds)
	}
	return nil
}
