package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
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

	Plan     *Plan
	Contract *contract.Contract
	Cell     *matrix.Cell
	Script   *matrix.Script
	Settings matrix.Settings
	// Processes are those of the subject that run in this cell: the ones that play a role under test.
	Processes []*matrix.Process
	Fakes     map[string]contract.StartFake
	// Members is how many member clusters the case needs, and Collected the places that need a garbage collector.
	Members   int
	Collected []string
	// Swept is true for a case that the fault sweep derived from another.
	Swept bool
	// Origin is that other case, and SameEnd the clause that requires this one to end as that does, if any.
	Origin  *Case
	SameEnd string
	// IsCalm is true for a run that only shows how a case ends. It is in no report.
	IsCalm bool
	// Mutant is set for a case in which the subject has one.
	Mutant *matrix.Mutant

	gaps []matrix.Gap
	// shard is the share that the case belongs to, in a run with shards.
	shard int
}

// Case prepares any cell of one of the plan's contracts, whether or not the filter chose it.
func (p *Plan) Case(definition *contract.Contract, cell *matrix.Cell) (*Case, error) {
	c := p.outline(definition, cell)
	return c, c.complete()
}

// outline is as much of a case as a filter needs. Completing it costs far more.
func (p *Plan) outline(definition *contract.Contract, cell *matrix.Cell) *Case {
	c := &Case{ID: cell.ID, Title: cell.Title, Plan: p, Contract: definition, Cell: cell, Fakes: map[string]contract.StartFake{}}
	for _, role := range slices.Concat(cell.Roles(), cell.Needs.Real) {
		if process := subject.Player(p.Subject, role); process != nil && !slices.Contains(c.Processes, process) {
			c.Processes = append(c.Processes, process)
		} else if process == nil && slices.Contains(cell.Needs.Real, role) {
			c.markUnsupported("it needs a real %s, which the subject does not play", role)
		}
	}
	// No object can be read or written without the converter, whatever the cell tests.
	if converter := p.Converter(definition); converter != nil && !slices.Contains(c.Processes, converter) {
		c.Processes = append(c.Processes, converter)
	}
	for i := range p.Subject.Processes {
		if helper := &p.Subject.Processes[i]; len(helper.Roles) == 0 && len(c.Processes) > 0 && !slices.Contains(c.Processes, helper) {
			c.Processes = append(c.Processes, helper)
		}
	}
	if slices.ContainsFunc(cell.Roles(), func(role string) bool { return definition.Role(role).Builds != "" && c.Player(role) != nil }) {
		c.Builds = cell.Builds
	}
	if p.Undeclared(definition) {
		c.markUnsupported("contract %s is provisional, and the subject does not list it under contracts", definition.Name)
	}
	c.Labels = labelsOf(cell)
	c.gaps = slices.DeleteFunc(slices.Clone(p.Subject.KnownGaps), func(gap matrix.Gap) bool { return !gap.Names(cell) })
	if len(c.gaps) > 0 {
		c.Title, c.Labels = "KNOWN GAP: "+c.Title, append(c.Labels, knownGapLabel)
	}
	slices.Sort(c.Labels)
	c.Labels = slices.Compact(c.Labels)
	return c
}

// complete writes out the case's steps and works out its needs, unless that has been done.
func (c *Case) complete() (err error) {
	if c.Script != nil {
		return nil
	}
	c.meetSettings()
	if c.Script, err = c.Cell.Script(c.Settings); err != nil {
		return err
	}
	c.meetField()
	err = errors.Join(c.chooseFakes(), c.checkScript())
	c.meetClusters()
	if c.Plan.Upgrade {
		c.addUpgrade()
	}
	return err
}

// Player returns the running process that plays a role, or nil if a fake plays it or nobody does.
func (c *Case) Player(role string) *matrix.Process {
	if process := subject.Player(c.Plan.Subject, role); slices.Contains(c.Processes, process) {
		return process
	}
	return nil
}

// chooseFakes picks a fake for each role that the cell needs and no running process plays.
func (c *Case) chooseFakes() error {
	roles := slices.DeleteFunc(c.Contract.RoleNames(), func(role string) bool {
		_, listed := c.Script.Fakes[role]
		return role == matrix.SchemaRole || (!listed && !slices.Contains(c.Cell.Roles(), role) && c.Player(role) == nil)
	})
	for _, role := range roles {
		options, listed := c.Script.Fakes[role]
		if process := c.Player(role); process != nil {
			told := slices.ContainsFunc(c.Script.Steps, func(step matrix.Step) bool { return step.Tell != nil && step.Tell.Role == role })
			if len(options.Values) > 0 || told {
				c.markUnsupported("it has to steer the %s, which the subject's process %s plays", role, process.Name)
			} else if !listed && !slices.Contains(c.Cell.Roles(), role) && c.Contract.Role(role).Intrudes {
				c.markUnsupported("it needs there to be no %s, which the subject's process %s also plays", role, process.Name)
			}
			continue
		}
		fake, exists := c.Contract.Fakes[role]
		if !exists && c.Contract.Role(role).Command {
			// Only a step that runs it needs it.
			continue
		} else if !exists {
			c.markUnsupported("it needs a %s, which has no fake", role)
			continue
		}
		var err error
		if c.Fakes[role], err = fake.Configure(options, contract.Company{Roles: roles, Settings: c.Settings}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Case) checkScript() error {
	errs := []error{contract.CheckSteps(c.Contract, c.Script, c.Plan.schemas(c.Contract))}
	for _, name := range c.Script.Breaks {
		errs = append(errs, c.Cell.Position.Known("invariant", name, contract.InvariantNames(c.Contract)))
	}
	for _, name := range c.Cell.Measures {
		errs = append(errs, c.Cell.Position.Known("latency", name, slices.Sorted(maps.Keys(c.Contract.Latencies))))
	}
	for _, step := range c.Script.Steps {
		if step.Tell != nil {
			_, err := c.ParseMessage(step)
			errs = append(errs, err)
		}
		if step.Converge != nil && !contract.HasConvergence(c.Contract) {
			errs = append(errs, step.Position.Errorf("contract %s does not say what it is to converge; give it rules under convergence", c.Contract.Name))
		}
		if step.Expectation() != nil && step.Expectation().Metric != "" && !slices.ContainsFunc(c.Processes, func(p *matrix.Process) bool { return p.Metrics != "" }) {
			c.markUnsupported("it reads the metric %s, and no process of the subject gives metrics", step.Expectation().Metric)
		}
		if step.Run != nil {
			if process := c.Player(step.Run.Role); process == nil || len(process.Command) == 0 || c.Plan.Subject.InProcess[process.Name] != nil {
				c.markUnsupported("it runs the %s, which the subject does not have as a command", step.Run.Role)
			}
		}
		if role := crashedRole(step); role != "" && c.Player(role) == nil {
			c.markUnsupported("it restarts the %s, which the subject does not play", role)
		}
	}
	return errors.Join(errs...)
}

func crashedRole(step matrix.Step) string {
	if step.Fault != nil && step.Fault.Do == matrix.Crash {
		return step.Fault.Role
	}
	return step.Restart
}

// ParseMessage returns what a tell step asks of its fake.
func (c *Case) ParseMessage(step matrix.Step) (contract.Command, error) {
	parse := c.Contract.Fakes[step.Tell.Role].Parse
	if parse == nil {
		return nil, step.Position.Errorf("the fake %s takes no messages", step.Tell.Role)
	}
	return parse(step.Tell.Do, matrix.Arguments{Values: step.Tell.With, Position: step.Position})
}

func (c *Case) checkNames() []string {
	names := contract.InvariantNames(c.Contract)
	for _, step := range c.Script.Steps {
		names = append(names, step.Name)
	}
	return names
}

// processSetKey is the same for cases that can share running processes.
func (c *Case) processSetKey() string {
	var parts []string
	for _, process := range c.Processes {
		parts = append(parts, c.ProcessKey(process))
	}
	return fmt.Sprint(c.Cell.Needs.NewClusters, c.Cell.Needs.WithoutSetup, c.Members, c.Collected, parts)
}

// batchKey is the same for cases that can share running fakes too, and empty for one that runs alone.
func (c *Case) batchKey() string {
	if !c.Script.Concurrent() || c.Unsupported != "" || c.Mutant != nil || c.Plan.Debugger != nil ||
		slices.ContainsFunc(c.Script.Steps, func(step matrix.Step) bool {
			return step.Tell != nil && !c.Contract.Role(step.Tell.Role).MessagesPerCell
		}) {
		return ""
	}
	key := fmt.Sprint(c.Contract.Name, c.processSetKey(), c.Settings)
	for _, role := range slices.Sorted(maps.Keys(c.Fakes)) {
		key += fmt.Sprint(role, c.Script.Fakes[role].Values)
	}
	return key
}

// ProcessKey differs between cases only when a setting that the process is given does.
func (c *Case) ProcessKey(process *matrix.Process) string {
	text, key := subject.TextOf(process), fmt.Sprint(process.Name, c.HomesOf(process))
	if mutant := c.MutantOf(process); mutant != nil {
		// Teardown lifts the mutant, so no two cases share its process.
		key += " " + c.ID
	} else if c.IsCalm {
		// What a process makes up as it starts has to be seen to vary, since a crash changes it.
		key += " " + c.ID
	} else if process.Metrics != "" && c.Script != nil && slices.ContainsFunc(c.Script.Steps, matrix.Step.ReadsMetric) {
		// What a process counted in an earlier cell could pass or fail this one.
		key += " " + c.ID
	}
	for _, name := range slices.Sorted(maps.Keys(c.Settings)) {
		if strings.Contains(text, "${setting."+name+"}") {
			key += " " + name + "=" + c.Settings.Text(name)
		}
	}
	return key
}

// NotRun returns the result of the case before it has run.
func (c *Case) NotRun() reports.Result {
	result := reports.Result{
		ID: c.ID, Title: c.Title, Contract: c.Contract.Name, Clauses: c.Cell.Clauses, Labels: c.Labels,
		Outcome: reports.NotRun, Source: c.Cell.Position.String(), Rerun: c.Plan.commandFor(repeatSuffix.ReplaceAllString(c.ID, "")), Shard: c.shard,
	}
	for _, gap := range c.gaps {
		result.Gaps = append(result.Gaps, contract.DescribeGap(gap))
	}
	return result
}

// IsMeasurement is true for a case that loads the subject, which need not come to rest under that.
func (c *Case) IsMeasurement() bool { return len(c.Cell.Measures) > 0 }

// Actors gives the roles of each process and fake. A helper gets the roles of the processes that it serves, so that its writes are judged as theirs.
func (c *Case) Actors() map[string][]string {
	actors := map[string][]string{}
	var served []string
	for _, spec := range c.Processes {
		served = append(served, spec.Roles...)
		if actors[spec.Name] = spec.Roles; len(spec.Roles) == 0 {
			actors[spec.Name] = slices.Clone(served)
		}
	}
	for role := range c.Fakes {
		actors[history.FakeName(role)] = []string{role}
	}
	return actors
}
