package framework

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// stopGrace is short because some controllers stop working on SIGTERM but never exit.
const stopGrace = 300 * time.Millisecond

// program is one running copy of a process of the subject. It may outlast a cell.
type program struct {
	spec *matrix.Process
	key  string
	home *site
	// links is empty for a program that bypasses the tap.
	links links
	log   *process.Log

	invocation
	runner
	// webhooks is set for a program that serves some.
	webhooks *webhooks
	// crashed is set when a fault kills the program, which is not the subject's doing.
	crashed, stopped atomic.Bool
	stopping         sync.Once
	stopErr          error
}

// runner is a program however it runs: as a process, in this one, in Pods or in a debugger.
type runner struct {
	// ended says how it ended, and is empty while it runs.
	ended func() string
	// unready says what it lacks before it can work, if the runner can tell. An error means that it never will.
	unready func(context.Context) (string, error)
	// logs returns its output, if that does not go to the program's log as it comes.
	logs func() string
	// blind says why the last calls of ended and logs could not see, where that can happen.
	blind func() error
	end   func(grace time.Duration) error
}

// launch starts a program and adds it to the worker's. The log may be that of an earlier one of the same cell, or nil.
func (s *stage) launch(ctx context.Context, spec *matrix.Process, home *site, log *process.Log) (_ *program, err error) {
	p := &program{spec: spec, key: s.processKey(spec), home: home, log: log}
	if log == nil {
		p.log = &process.Log{}
	}
	// A request can come before launch has returned.
	launched := make(chan struct{})
	defer close(launched)
	if !bypassesTap(spec, home.host) {
		reach := []*site{home}
		for _, place := range placesIn(spec) {
			reach = append(reach, s.siteFor(place, home))
		}
		p.links = join(spec.Name, reach...)
		forbidden := s.plan.seen.noteAccess(spec)
		for _, link := range p.links {
			link.Kill, link.ServiceAccount, link.Forbidden = func() { <-launched; p.crash() }, spec.ServiceAccount, forbidden
		}
	}
	switch controller := s.subject().InProcess[spec.Name]; {
	case controller != nil:
		p.runner = runInProcess(ctx, controller, p.links[0].Config(), s.plan.options.Debugger.stream(spec.Name, p.log))
	case len(spec.Manifests) > 0:
		p.runner, err = deploy(ctx, home, spec, s.plan.manifests[spec.Name].deployment)
	case len(p.links) == 0:
		p.runner = runner{ended: func() string { return "" }, end: func(time.Duration) error { return nil }}
	default:
		p.runner, err = s.runLocally(ctx, p)
	}
	if err != nil {
		p.links.leave()
		return nil, err
	}
	s.worker.mu.Lock()
	defer s.worker.mu.Unlock()
	s.worker.programs = append(s.worker.programs, p)
	return p, nil
}

// siteFor returns the cluster that a reference names. For a program that runs on a member, member-1 is its own.
func (s *stage) siteFor(place string, home *site) *site {
	if site := s.worker.site(place); site != nil && (home.place != matrix.OnMember || place == matrix.Hub) {
		return site
	}
	return home
}

func (p *program) stop(grace time.Duration) error {
	p.stopping.Do(func() {
		p.stopped.Store(true)
		p.stopErr = errors.Join(p.webhooks.remove(), p.end(grace))
		p.links.leave()
	})
	return p.stopErr
}

func (p *program) crash() {
	p.crashed.Store(true)
	p.links.leave()
	_ = p.end(0) // Stopping it, as the restart does, reports any error.
}

// exit says how the program ended by itself, and is empty if it has not.
func (p *program) exit() string {
	if exit := p.ended(); !p.crashed.Load() && !p.stopped.Load() {
		return exit
	}
	return ""
}

// output brings the program's log up to date, and returns it.
func (p *program) output() *process.Log {
	if p.logs == nil {
		return p.log
	}
	fetched := &process.Log{}
	_, _ = fetched.Write([]byte(p.logs())) // A Log takes every write.
	return fetched
}

// awaitReady returns once the program follows every kind that its roles read, so that a dead one passes nothing.
func (p *program) awaitReady(ctx context.Context, c *Case) error {
	subject := c.subject()
	budget := subject.Budgets.Start + subject.ReactsWithin
	if p.unready != nil {
		budget += podStart
	}
	for deadline := time.Now().Add(budget); !p.crashed.Load(); {
		lacking, err := p.lacks(ctx, c)
		switch {
		case err != nil:
			return p.spec.Position.Errorf("process %s cannot start: %w", p.spec.Name, err)
		case p.exit() != "":
			return p.spec.Position.Errorf("process %s ended while starting (%s).%s Its last output:\n%s", p.spec.Name, p.exit(), c.plan.seen.refusals(p.spec), p.output().Tail())
		case lacking == "":
			return p.webhooks.install(ctx)
		case time.Now().After(deadline):
			return p.spec.Position.Errorf("process %s %s after %s; if it needs longer, set budgets.start.%s Its last output:\n%s",
				p.spec.Name, lacking, budget, c.plan.seen.refusals(p.spec), p.output().Tail())
		}
		if err := pause(ctx, tick); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) lacks(ctx context.Context, c *Case) (string, error) {
	if p.unready != nil {
		return p.unready(ctx)
	}
	// A list may be the first half of a watch. Three of them are polling.
	listsNeeded := 3
	if c.subject().ReactsWithin > 0 {
		listsNeeded = 1
	}
	unwatched := p.unwatched(c)
	for _, kind := range slices.Sorted(maps.Keys(unwatched)) {
		if len(unwatched[kind]) < listsNeeded {
			return "neither watches nor polls " + kind, nil
		}
	}
	var lacking []string
	if p.readiness != "" {
		if _, err := fetch(ctx, p.readiness); err != nil {
			lacking = append(lacking, fmt.Sprintf("is not ready (%v)", err))
		}
	}
	if p.metrics != "" {
		if _, err := p.queued(ctx); err != nil {
			lacking = append(lacking, fmt.Sprintf("has no usable metrics (%v)", err))
		}
	}
	if !p.webhooks.listening(ctx) {
		lacking = append(lacking, "does not listen on ${webhook.address}")
	}
	return strings.Join(lacking, " and "), nil
}
