package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/reports"
)

const (
	// maxProbes bounds them for an operator that shows something new in each.
	maxProbes = 8
	// leastRest is the reactsWithin of the first probe.
	leastRest = 250 * time.Millisecond
	// noLag is the cell of the scenario successor in which no watch is held.
	noLag = "nothing"
)

// study fills in the draft.
func (s *session) study(ctx context.Context) error {
	s.ReactsWithin = leastRest
	s.say("Starting the operator.")
	idle, err := s.probe(ctx, "idle")
	if err != nil {
		return err
	}
	unlistable := s.madeAtStart(idle)
	for _, resource := range slices.Concat(workloads, usual) {
		if !slices.Contains(unlistable, resource.GroupResource()) {
			s.list(s.kindAt(resource))
		}
	}
	probes, err := s.probeUntilAlike(ctx, unlistable)
	if err == nil {
		err = s.learn(probes)
	}
	if err != nil {
		return err
	}
	if idle, err = s.probe(ctx, "idle"); err != nil {
		return err
	}
	for _, k := range s.Kinds {
		k.Read = slices.Contains(idle.hub().Watched[role], s.Ref(k))
	}
	return s.tryConventions(ctx)
}

// probeUntilAlike returns two probes in a row that called for no change to how they are run, or one that did not end well.
func (s *session) probeUntilAlike(ctx context.Context, unlistable []schema.GroupResource) (probes []probe, err error) {
	// restless is a probe with fakes in which the operator did not come to rest.
	var restless *probe
	for n := 1; len(probes) < 2; n++ {
		s.say("Watching it create, restart and delete (run %d).", n)
		p, err := s.probe(ctx, "life")
		if err != nil {
			return nil, err
		} else if err := p.refusal(); err != nil {
			return nil, err
		}
		changed := s.adapt(p, unlistable)
		switch hasFakes := s.NoFakes == "" && p.wasFaked(); {
		case hasFakes && p.talks() != "":
			s.NoFakes, probes = "it then talks to them, and nothing answers here: "+p.talks()+".", nil
		case changed && n < maxProbes:
			probes = nil
		case hasFakes && p.isRestless():
			s.NoFakes, probes, restless = "it then does not come to rest, as if it waited for them to answer: "+p.trouble(), nil, &p
		case restless != nil && p.isRestless():
			s.NoFakes = ""
			return []probe{*restless}, nil
		case p.Error != "":
			return []probe{p}, nil
		default:
			probes = append(probes, p)
		}
	}
	return probes, nil
}

// tryConventions runs the cells that an operator may rightly fail, and leaves out those that this one does.
func (s *session) tryConventions(ctx context.Context) error {
	s.say("Trying which conventions it keeps.")
	// If a deletion waits for no cache at all, there is no need to try each.
	var waits bool
	if len(s.Lags) > 0 && s.Has(partSuccessor) {
		all, err := s.probe(ctx, "lagging")
		if err != nil {
			return err
		}
		waits = all.result.Outcome != reports.Passed
	}
	p, err := s.plan(false)
	if err != nil {
		return err
	}
	for _, c := range p.Cases {
		scenario, axis, _ := strings.Cut(strings.TrimPrefix(c.ID, s.Name+"/"), "/")
		_, value, _ := strings.Cut(axis, "=")
		tried := scenario == partRestore || scenario == partPair || (scenario == partSuccessor && (waits || value == noLag))
		if !tried || !s.Has(scenario) {
			continue
		}
		result, _, err := s.run(ctx, c)
		if err != nil {
			return err
		}
		s.noteTrial(scenario, value, result)
	}
	if len(s.Children) > 0 && !slices.ContainsFunc(s.Children, func(c *child) bool { return c.Lost == "" }) {
		s.leaveOut(s.Children[0].Lost, partRestore)
	}
	return nil
}

// noteTrial takes in the result of a cell, by its scenario and the value of its axis.
func (d *draft) noteTrial(scenario, value string, result reports.Result) {
	failedAt := func(checks ...string) bool {
		return slices.ContainsFunc(result.Failures, func(failure reports.Failure) bool { return slices.Contains(checks, failure.Check) })
	}
	// No convention excuses a crash or a loop.
	if result.Outcome == reports.Passed || failedAt(contract.StaysUp, contract.ComesToRest) {
		return
	}
	seen := "in a trial, " + troubleIn(result)
	if scenario == partPair || (scenario == partSuccessor && value == noLag) {
		d.leaveOut(seen, scenario)
	}
	for _, c := range d.Children {
		if scenario == partRestore && c.Key == value {
			c.Lost = seen
			// Its stale cache makes children for the predecessor, and which of them the collector takes in time is a race.
			d.Lags = slices.DeleteFunc(d.Lags, func(l *lag) bool { return d.isOwner(l.Kind) })
		}
	}
	for _, l := range d.Lags {
		// A deletion may wait until the cache shows it. What goes wrong after that is for verify to report.
		if scenario == partSuccessor && d.Ref(l.Kind) == value && (failedAt("released", "cleaned-up") || result.Outcome != reports.Failed) {
			l.LeftOut = seen
		}
	}
}

func troubleIn(result reports.Result) string {
	if len(result.Failures) == 0 {
		return oneLine(result.Message)
	}
	return oneLine(fmt.Sprintf("expected: %s; seen: %s", result.Failures[0].Expected, result.Failures[0].Seen))
}
