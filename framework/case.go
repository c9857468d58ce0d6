package framework

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// knownGapLabel is on each case that one of the subject's gaps names.
const knownGapLabel = "known-gap"

// Case is a cell made ready for one subject.
type Case struct {
	ID string
	// Title starts with "KNOWN GAP: " when a gap names the cell.
	Title string
	// Labels are the scenario's own, and the cell's contract, roles, clauses and levels.
	Labels []string
	// Unsupported says why the case cannot run, if it cannot.
	Unsupported string
	// Builds is how many clusters the subject builds in the case.
	Builds int

	plan     *Plan
	contract *Contract
	cell     *matrix.Cell
	script   *matrix.Script
	settings matrix.Settings
	// processes are those of the subject that run in this cell: the ones that play a role under test.
	processes []*matrix.Process
	fakes     map[string]StartFake
	gaps      []matrix.Gap
	// members is how many member clusters the case needs, and collected the places that need a garbage collector.
	members   int
	collected []string
	// shard is the share that the case belongs to, in a run with shards.
	shard int
	// swept is true for a case that the fault sweep derived from another.
	swept bool
}

// Case prepares any cell of one of the plan's contracts, whether or not the filter chose it.
func (p *Plan) Case(contract *Contract, cell *matrix.Cell) (*Case, error) {
	c := p.outline(contract, cell)
	return c, c.complete()
}

// outline is as much of a case as a filter needs. Completing it costs far more.
func (p *Plan) outline(contract *Contract, cell *matrix.Cell) *Case {
	subject := p.options.Subject
	c := &Case{ID: cell.ID, Title: cell.Title, plan: p, contract: contract, cell: cell, fakes: map[string]StartFake{}}
	for _, role := range slices.Concat(cell.Roles(), cell.Needs.Real) {
		if process := subject.plays(role); process != nil && !slices.Contains(c.processes, process) {
			c.processes = append(c.processes, process)
		} else if process == nil && slices.Contains(cell.Needs.Real, role) {
			c.lacks("it needs a real %s, which the subject does not play", role)
		}
	}
	for i := range subject.Processes {
		if helper := &subject.Processes[i]; len(helper.Roles) == 0 && len(c.processes) > 0 {
			c.processes = append(c.processes, helper)
		}
	}
	if slices.ContainsFunc(cell.Roles(), func(role string) bool { return contract.Role(role).Builds != "" && c.process(role) != nil }) {
		c.Builds = cell.Builds
	}
	if p.undeclared(contract) {
		c.lacks("contract %s is provisional, and the subject does not list it under contracts", contract.Name)
	}
	c.Labels = labelsOf(cell)
	c.gaps = slices.DeleteFunc(slices.Clone(subject.KnownGaps), func(gap matrix.Gap) bool { return !gap.Names(cell) })
	if len(c.gaps) > 0 {
		c.Title, c.Labels = "KNOWN GAP: "+c.Title, append(c.Labels, knownGapLabel)
	}
	slices.Sort(c.Labels)
	c.Labels = slices.Compact(c.Labels)
	return c
}

// complete writes out the case's steps and works out its needs, unless that has been done.
func (c *Case) complete() (err error) {
	if c.script != nil {
		return nil
	}
	c.meetSettings()
	if c.script, err = c.cell.Script(c.settings); err != nil {
		return err
	}
	err = errors.Join(c.cast(), c.checkScript())
	c.meetClusters()
	return err
}

func (c *Case) subject() Subject { return c.plan.options.Subject }

// process returns the running process that plays a role, or nil if a fake plays it or nobody does.
func (c *Case) process(role string) *matrix.Process {
	if process := c.plan.options.Subject.plays(role); slices.Contains(c.processes, process) {
		return process
	}
	return nil
}

// cast chooses a fake for each role that the cell needs and no running process plays.
func (c *Case) cast() error {
	roles := slices.DeleteFunc(c.contract.RoleNames(), func(role string) bool {
		_, listed := c.script.Fakes[role]
		return role == matrix.SchemaRole || (!listed && !slices.Contains(c.cell.Roles(), role) && c.process(role) == nil)
	})
	for _, role := range roles {
		options, listed := c.script.Fakes[role]
		if process := c.process(role); process != nil {
			told := slices.ContainsFunc(c.script.Steps, func(step matrix.Step) bool { return step.Tell != nil && step.Tell.Role == role })
			if len(options.Values) > 0 || told {
				c.lacks("it has to steer the %s, which the subject's process %s plays", role, process.Name)
			} else if !listed && !slices.Contains(c.cell.Roles(), role) && c.contract.Role(role).Intrudes {
				c.lacks("it needs there to be no %s, which the subject's process %s also plays", role, process.Name)
			}
			continue
		}
		fake, exists := c.contract.Fakes[role]
		if !exists {
			c.lacks("it needs a %s, which has no fake", role)
			continue
		}
		var err error
		if c.fakes[role], err = fake.Configure(options, Company{roles, c.settings}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Case) checkScript() error {
	var faults []error
	for _, name := range c.script.Breaks {
		faults = append(faults, c.cell.Position.Known("invariant", name, c.contract.invariantNames()))
	}
	for _, name := range c.cell.Measures {
		faults = append(faults, c.cell.Position.Known("latency", name, slices.Sorted(maps.Keys(c.contract.Latencies))))
	}
	for _, step := range c.script.Steps {
		if step.Tell != nil {
			_, err := c.parseMessage(step)
			faults = append(faults, err)
		}
		if expectation := step.Expectation(); expectation != nil {
			if _, version := findCRD(c.contract.CRDs, c.contract.Kind(expectation.Target.Kind)); version != nil {
				if err := match.Possible(expectation.Match, expectation.Where, version.Schema.OpenAPIV3Schema); err != nil {
					faults = append(faults, step.Position.Errorf("%w", err))
				}
			}
		}
		if step.Converge != nil && c.contract.Convergence.Judge == nil {
			faults = append(faults, step.Position.Errorf("contract %s does not say what it is to converge", c.contract.Name))
		}
		if role := crashedRole(step); role != "" && c.process(role) == nil {
			c.lacks("it restarts the %s, which the subject does not play", role)
		}
	}
	return errors.Join(faults...)
}

func crashedRole(step matrix.Step) string {
	if step.Fault != nil && step.Fault.Do == matrix.Crash {
		return step.Fault.Role
	}
	return step.Restart
}

func (c *Case) parseMessage(step matrix.Step) (Command, error) {
	parse := c.contract.Fakes[step.Tell.Role].Parse
	if parse == nil {
		return nil, step.Position.Errorf("the fake %s takes no messages", step.Tell.Role)
	}
	return parse(step.Tell.Do, matrix.Arguments{Values: step.Tell.With, Position: step.Position})
}

func (c *Case) checkNames() []string {
	names := c.contract.invariantNames()
	for _, step := range c.script.Steps {
		names = append(names, step.Name)
	}
	return names
}

// lineUp is the same for cases that can share running processes.
func (c *Case) lineUp() string {
	var parts []string
	for _, process := range c.processes {
		parts = append(parts, c.processKey(process))
	}
	return fmt.Sprint(c.cell.Needs.NewClusters, c.cell.Needs.WithoutSetup, c.members, c.collected, parts)
}

// company is the same for cases that can share running fakes too, and empty for one that runs alone.
func (c *Case) company() string {
	if !c.script.Concurrent() || c.Unsupported != "" || c.plan.options.Debugger != nil ||
		slices.ContainsFunc(c.script.Steps, func(step matrix.Step) bool { return step.Tell != nil }) {
		return ""
	}
	company := fmt.Sprint(c.contract.Name, c.lineUp(), c.settings)
	for _, role := range slices.Sorted(maps.Keys(c.fakes)) {
		company += fmt.Sprint(role, c.script.Fakes[role].Values)
	}
	return company
}

// processKey differs between cases only when a setting that the process is given does.
func (c *Case) processKey(process *matrix.Process) string {
	text, key := textOf(process), fmt.Sprint(process.Name, c.homesOf(process))
	for _, name := range slices.Sorted(maps.Keys(c.settings)) {
		if strings.Contains(text, "${setting."+name+"}") {
			key += " " + name + "=" + c.settings.Text(name)
		}
	}
	return key
}

func (c *Case) notRun() reports.Result {
	result := reports.Result{
		ID: c.ID, Title: c.Title, Contract: c.contract.Name, Clauses: c.cell.Clauses, Labels: c.Labels,
		Outcome: reports.NotRun, Source: c.cell.Position.String(), Rerun: c.plan.command(repeatSuffix.ReplaceAllString(c.ID, "")), Shard: c.shard,
	}
	for _, gap := range c.gaps {
		result.Gaps = append(result.Gaps, describeGap(gap))
	}
	return result
}

func describeGap(gap matrix.Gap) reports.Gap {
	return reports.Gap{ID: gap.ID, Reason: gap.Reason, Link: gap.Link}
}
