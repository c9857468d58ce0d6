package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// sweepSeparator parts a cell's id from the fault that the sweep added: crash-N-ROLE, lose-N-ROLE,
// conflict-N-ROLE and error-N-ROLE at a process's nth write, or hold-N-KIND-ROLE across the nth step. @member-N follows for a fault on a member.
const sweepSeparator = "+"

// sweepLabel is on each case that the fault sweep derives.
const sweepLabel = "sweep"

// sweptFault lists the contract's kinds, because a group and a role may both have dashes in their names.
func (c *Case) sweptFault() *regexp.Regexp {
	kinds := `\w+`
	for _, kind := range c.Contract.Kinds {
		if strings.Contains(kind.Kind, ".") {
			kinds += "|" + regexp.QuoteMeta(kind.Kind)
		}
	}
	return regexp.MustCompile(`^(?:(crash|lose|conflict|error)-([1-9]\d{0,5})|hold-([1-9]\d{0,5})-(` + kinds + `))-([^@]+)(?:@(member-[1-9]))?$`)
}

// Sweep derives cases from the record of one that passed. One that has faults of its own, builds real clusters or measures is left alone.
// So is one that looks at metrics or events: a crash rightly loses those, and an error rightly adds to them.
// So is one with no action from its sweepFrom on.
func (c *Case) Sweep(cell *record.Cell) (cases []*Case) {
	unsuited := func(step matrix.Step) bool {
		return step.Fault != nil || step.ReadsMetric() || readsEvents(step.Expectation())
	}
	if c.Cell.Needs.NewClusters || c.Mutant != nil || c.IsMeasurement() || slices.ContainsFunc(c.Script.Steps, unsuited) {
		return nil
	}
	if from := c.Script.SweepFrom; from > 0 && !slices.ContainsFunc(c.Script.Steps[from:], func(step matrix.Step) bool { return !step.Waits() }) {
		return nil
	}
	for _, spec := range c.Processes {
		i := slices.IndexFunc(spec.Roles, func(role string) bool { return slices.Contains(c.Cell.Roles(), role) })
		// Nobody starts a command again, and it may rightly end on any error.
		for n := 0; i >= 0 && !contract.IsCommand(c.Contract, spec) && n <= c.Members; n++ {
			for _, fault := range c.faultsFor(spec.Name, cell, n) {
				derived, _ := c.under(strings.TrimSuffix(fault+"-"+spec.Roles[i]+"@"+matrix.Place(n), "@"+matrix.Hub)) // These names are well formed.
				cases = append(cases, derived)
			}
		}
	}
	return cases
}

func readsEvents(e *matrix.Expectation) bool {
	return e != nil && (e.About != "" || readsEvents(e.OnlyAfter))
}

func (c *Case) faultsFor(process string, cell *record.Cell, cluster int) (names []string) {
	var writes int
	from := c.Script.SweepFrom
	for _, request := range cell.Clusters[cluster].Requests {
		if from > 0 && request.Started.Before(cell.Steps[from].Began.At) {
			continue
		}
		if request.Actor == process && request.Kind != "" && request.Writes() && !request.DryRun && !c.Contract.Kind(request.Kind).Implicit {
			writes++
			names = append(names, fmt.Sprintf("crash-%d", writes), fmt.Sprintf("lose-%d", writes))
			if c.Plan.Refusals {
				names = append(names, fmt.Sprintf("conflict-%d", writes), fmt.Sprintf("error-%d", writes))
			}
		}
	}
	for i, step := range cell.Steps {
		for _, kind := range c.Contract.Kinds {
			if i >= from && step.Acts() && slices.Contains(cell.Clusters[cluster].Watched[process], kind.Kind) && changedAfter(cell, cluster, i, kind.Kind) {
				names = append(names, fmt.Sprintf("hold-%d-%s", i+1, kind.Kind))
			}
		}
	}
	return names
}

// changedAfter reports whether a kind changed between a step and the next that acts. If not, holding its watch holds nothing.
func changedAfter(cell *record.Cell, cluster, step int, kind string) bool {
	from, until := cell.Steps[step].Began.Revisions[cluster], ^uint64(0)
	if next := slices.IndexFunc(cell.Steps[step+1:], record.Step.Acts); next >= 0 {
		until = cell.Steps[step+1+next].Began.Revisions[cluster]
	}
	return slices.ContainsFunc(cell.Clusters[cluster].Versions, func(version history.Version) bool {
		return version.Kind == kind && version.Revision > from && version.Revision <= until
	})
}

// under returns the case with one of the sweep's faults added.
func (c *Case) under(name string) (*Case, error) {
	if id, isMutant := strings.CutPrefix(name, MutantPrefix); isMutant {
		return c.underMutant(id)
	}
	parts := c.sweptFault().FindStringSubmatch(name)
	if parts == nil || c.Player(parts[5]) == nil || matrix.MembersFor(parts[6]) > c.Members {
		return nil, fmt.Errorf("%q is not crash-N-ROLE, lose-N-ROLE, conflict-N-ROLE, error-N-ROLE or hold-N-KIND-ROLE for a role that cell %s tests", name, c.ID)
	}
	number, _ := strconv.Atoi(parts[2] + parts[3])
	fault := &matrix.Fault{Name: "swept", Role: parts[5]}
	script, at := *c.Script, c.Cell.Position
	inject := matrix.Step{Name: "inject", Position: at, Cluster: parts[6], Fault: fault, Optional: true}
	switch steps := script.Steps; {
	case parts[1] != "":
		fault.Do, fault.Nth = map[string]matrix.Effect{"crash": matrix.Crash, "lose": matrix.LoseResponse, "conflict": matrix.Conflict, "error": matrix.ServerError}[parts[1]], number
		script.Steps = slices.Concat(steps[:script.SweepFrom], []matrix.Step{inject}, steps[script.SweepFrom:])
	case number > len(steps) || !steps[number-1].Acts() || c.Contract.Kind(parts[4]).Kind == "":
		return nil, fmt.Errorf("%q needs a step of %s that acts, and one of the contract's kinds", name, c.ID)
	default:
		fault.Do, fault.Kind = matrix.HoldWatch, parts[4]
		settle, lift := matrix.Step{Name: "settle", Position: at, Settle: &struct{}{}}, matrix.Step{Name: "lift", Position: at, Lift: fault.Name}
		script.Steps = slices.Concat(steps[:number-1], []matrix.Step{inject, steps[number-1], settle, lift}, steps[number:])
	}
	derived := *c
	derived.ID, derived.Script, derived.Swept = c.ID+sweepSeparator+name, &script, true
	derived.Labels, derived.Origin = append(slices.Clip(c.Labels), sweepLabel), c
	// The fault is on a process, whichever of its roles the id names.
	for _, role := range append([]string{fault.Role}, c.Player(fault.Role).Roles...) {
		derived.SameEnd = cmp.Or(derived.SameEnd, c.Contract.Role(role).SameEnd)
	}
	return &derived, nil
}

// Calm returns the nth of the runs that show how the case ends without a fault.
func (c *Case) Calm(n int) *Case {
	calm := *c
	calm.ID, calm.IsCalm = fmt.Sprintf("%s%scalm-%d", c.ID, sweepSeparator, n), true
	return &calm
}
