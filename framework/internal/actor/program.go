package actor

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

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// stopGrace is short because some controllers stop working on SIGTERM but never exit.
const stopGrace = 300 * time.Millisecond

// program is one running copy of a process of the subject. It may outlast a cell.
type program struct {
	spec *matrix.Process
	key  string
	home *testbed.Cluster
	// links is empty for a program that bypasses the tap.
	links links
	log   *process.Log
	// isCommand is true for a program that a step runs to its end, with further arguments.
	isCommand bool
	arguments []string
	polling   polling
	// showsQueues is true once its metrics have had those of work queues.
	showsQueues atomic.Bool

	subject.Invocation
	handle
	// webhooks is set for a program that serves some.
	webhooks *webhooks
	// crashed is set when a fault kills the program, which is not the subject's doing.
	crashed, stopped atomic.Bool
	stopping         sync.Once
	stopErr          error
}

// handle is a program however it runs: as a process, in this one, in Pods or in a debugger.
type handle struct {
	// ended says how it ended, and is empty while it runs.
	ended func() string
	// unready says what it lacks before it can work, if the handle can tell. An error means that it never will.
	unready func(context.Context) (string, error)
	// logs returns its output, if that does not go to the program's log as it comes.
	logs func() string
	// blind says why the last calls of ended and logs could not see, where that can happen.
	blind func() error
	// cpu and exitCode are set for a process on this machine.
	exitCode func() int
	cpu      func() time.Duration
	end      func(grace time.Duration) error
}

// launch starts a program and adds it to the set. The log may be that of an earlier one of the same cell, or nil.
func (s *Set) launch(ctx context.Context, spec *matrix.Process, home *testbed.Cluster, log *process.Log, arguments ...string) (_ *program, err error) {
	p := &program{spec: spec, key: s.current.ProcessKey(spec), home: home, log: log, arguments: arguments, isCommand: contract.IsCommand(s.current.Contract, spec)}
	if log == nil {
		p.log = &process.Log{}
	}
	// A request can come before launch has returned.
	launched := make(chan struct{})
	defer close(launched)
	if !home.Bypassed(spec) {
		reach := []*testbed.Cluster{home}
		for _, place := range subject.PlacesIn(spec) {
			reach = append(reach, s.clusterFor(place, home))
		}
		p.links = join(spec.Name, reach...)
		for _, link := range p.links {
			link.Kill = func() { <-launched; p.crash() }
			s.supervise(link.Actor, spec)
			if admit := link.Admit; p.isCommand {
				link.Admit = func(request record.Request) string { p.polling.note(request); return admit(request) }
			}
		}
	}
	switch controller := s.current.Plan.Subject.InProcess[spec.Name]; {
	case controller != nil:
		p.handle = runInProcess(ctx, controller, p.links[0].Config(), debug.Stream(s.current.Plan.Debugger, spec.Name, p.log))
	case len(spec.Manifests) > 0:
		p.handle, err = deploy(ctx, home, spec, s.current.Plan.Manifests[spec.Name].Deployment)
	case len(p.links) == 0:
		p.handle = handle{ended: func() string { return "" }, end: func(time.Duration) error { return nil }}
	default:
		p.handle, err = s.runLocally(ctx, p)
	}
	if err != nil {
		p.links.leave()
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.programs = append(s.programs, p)
	return p, nil
}

// supervise holds a process to its rights and its limits, and keeps for the report what it was refused and what else it wrote.
func (s *Set) supervise(link *tap.Actor, spec *matrix.Process) {
	observed := &s.current.Plan.Observed
	note := func(forbidden, otherWrites []string) {
		observed.NoteAccess(reports.Access{Process: spec.Name, ServiceAccount: spec.ServiceAccount, Forbidden: forbidden, OtherWrites: otherWrites})
	}
	if note(nil, nil); spec.ServiceAccount != "" {
		link.ServiceAccount, link.Forbidden = spec.ServiceAccount, func(request string) { note([]string{request}, nil) }
	}
	if mutant := s.current.MutantOf(spec); mutant != nil && !s.tearingDown() {
		link.Mutant = s.mutant(mutant)
	}
	link.Admit = func(request record.Request) string { return s.limits.Load().admit(request) }
	track := link.Wrote
	link.Wrote = func(request record.Request) {
		track(request)
		if s.limits.Load().wrote(request); request.Unlisted() != "" {
			note(nil, []string{request.Unlisted()})
		}
	}
}

// clusterFor returns the cluster that a reference names. For a program that runs on a member, member-1 is its own.
func (s *Set) clusterFor(place string, home *testbed.Cluster) *testbed.Cluster {
	if cluster := s.bed.Cluster(place); cluster != nil && (!home.Built() || place == matrix.Hub) {
		return cluster
	}
	return home
}

func (p *program) stop(grace time.Duration) error {
	p.stopping.Do(func() {
		p.stopped.Store(true)
		p.stopErr = errors.Join(p.webhooks.remove(), p.end(grace))
		p.links.leave()
		for _, link := range p.links {
			p.stopErr = errors.Join(p.stopErr, link.cluster.Release(link.Leases()))
		}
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
	if exit := p.ended(); !p.crashed.Load() && !p.stopped.Load() && !p.isCommand {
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
func (p *program) awaitReady(ctx context.Context, c *plan.Case) error {
	budget := c.Plan.Subject.Budgets.Start + c.Plan.Subject.ReactsWithin
	if p.unready != nil {
		budget += podStart
	}
	for deadline := time.Now().Add(budget); !p.crashed.Load(); {
		lacking, err := p.lacks(ctx, c)
		switch {
		case err != nil:
			return p.spec.Position.Errorf("process %s cannot start: %w", p.spec.Name, err)
		case p.exit() != "":
			return p.spec.Position.Errorf("process %s ended while starting (%s).%s Its last output:\n%s", p.spec.Name, p.exit(), c.Plan.Observed.Refusals(p.spec), p.output().Tail())
		case lacking == "":
			return p.webhooks.install(ctx)
		case time.Now().After(deadline):
			return p.spec.Position.Errorf("process %s %s after %s; if it needs longer, set budgets.start.%s Its last output:\n%s",
				p.spec.Name, lacking, budget, c.Plan.Observed.Refusals(p.spec), p.output().Tail())
		}
		if err := settle.Pause(ctx, settle.Tick); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) lacks(ctx context.Context, c *plan.Case) (string, error) {
	if p.unready != nil {
		return p.unready(ctx)
	}
	// A list may be the first half of a watch. Three of them are polling.
	listsNeeded := 3
	if c.Plan.Subject.ReactsWithin > 0 {
		listsNeeded = 1
	}
	unwatched := p.unwatched(c)
	for _, kind := range slices.Sorted(maps.Keys(unwatched)) {
		if len(unwatched[kind]) < listsNeeded {
			return "neither watches nor polls " + kind, nil
		}
	}
	var lacking []string
	if p.Readiness != "" {
		if _, err := fetch(ctx, p.Readiness); err != nil {
			lacking = append(lacking, fmt.Sprintf("is not ready (%v)", err))
		}
	}
	if p.Metrics != "" {
		if _, err := p.queued(ctx); err != nil && (!errors.Is(err, errNoQueues) || !c.Plan.ReadsMetrics()) {
			lacking = append(lacking, fmt.Sprintf("has no usable metrics (%v)", err))
		}
	}
	if !p.webhooks.listening(ctx) {
		lacking = append(lacking, "does not listen on ${webhook.address}")
	}
	return strings.Join(lacking, " and "), nil
}

// unwatched returns each kind that the program has to follow and does not watch, with when its last lists began.
func (p *program) unwatched(c *plan.Case) map[string][]time.Time {
	unwatched := map[string][]time.Time{}
	if len(p.links) == 0 || p.isCommand {
		return unwatched
	}
	for _, role := range p.spec.Roles {
		for _, kind := range c.Contract.Role(role).Reads {
			i := slices.IndexFunc(p.links, func(link link) bool { return !link.cluster.Built() && link.cluster.Has(c.Contract.Kind(kind)) })
			if activity := p.links[max(i, 0)].Activity(); !slices.ContainsFunc(activity.Watches, func(watch tap.Watch) bool { return watch.Kind == kind }) {
				unwatched[kind] = activity.Lists[kind]
			}
		}
	}
	return unwatched
}
