package framework

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// sweepSeparator parts a cell's id from the fault that the sweep added: crash-N-ROLE and
// lose-N-ROLE at a process's nth write, or hold-N-KIND-ROLE across the nth step. @member-N follows for a fault on a member.
const sweepSeparator = "+"

// sweepLabel is on each case that the fault sweep derives.
const sweepLabel = "sweep"

var sweptFault = regexp.MustCompile(`^(?:(crash|lose)-([1-9]\d{0,5})|hold-([1-9]\d{0,5})-(\w+))-([^@]+)(?:@(member-[1-9]))?$`)

func (t *trial) noteWatches() {
	for _, track := range t.tracks {
		track.watched = map[string][]string{}
		for _, p := range t.stage.worker.running() {
			if actor := p.links.on(track.site); actor != nil {
				for _, watch := range actor.Activity().Watches {
					track.watched[p.spec.Name] = append(track.watched[p.spec.Name], watch.Kind)
				}
			}
		}
	}
}

// sweep derives cases from a trial that passed. One that has faults of its own, builds real clusters or measures is left alone.
func (t *trial) sweep() (cases []*Case) {
	if t.cell.Needs.NewClusters || t.isMeasurement() || slices.ContainsFunc(t.script.Steps, func(step matrix.Step) bool { return step.Fault != nil }) {
		return nil
	}
	for _, spec := range t.processes {
		i := slices.IndexFunc(spec.Roles, func(role string) bool { return slices.Contains(t.cell.Roles(), role) })
		for _, track := range t.tracks[:1+t.members] {
			if i < 0 {
				break
			}
			for _, fault := range t.faultsFor(spec.Name, track) {
				derived, _ := t.under(strings.TrimSuffix(fault+"-"+spec.Roles[i]+"@"+track.place, "@"+matrix.Hub)) // These names are well formed.
				cases = append(cases, derived)
			}
		}
	}
	return cases
}

func (t *trial) faultsFor(process string, track *track) (names []string) {
	var writes int
	for _, request := range t.ownRequests(track) {
		if request.Actor == process && request.Kind != "" && request.Writes() && !request.DryRun {
			writes++
			names = append(names, fmt.Sprintf("crash-%d", writes), fmt.Sprintf("lose-%d", writes))
		}
	}
	for i, step := range t.script.Steps {
		for _, kind := range t.contract.Kinds {
			if step.Acts() && slices.Contains(track.watched[process], kind.Kind) && t.changedAfter(track, i, kind.Kind) {
				names = append(names, fmt.Sprintf("hold-%d-%s", i+1, kind.Kind))
			}
		}
	}
	return names
}

// changedAfter reports whether a kind changed between a step and the next that acts. If not, holding its watch holds nothing.
func (t *trial) changedAfter(track *track, step int, kind string) bool {
	from, until := track.stepRevisions[step], ^uint64(0)
	if next := slices.IndexFunc(t.script.Steps[step+1:], matrix.Step.Acts); next >= 0 {
		until = track.stepRevisions[step+1+next]
	}
	return slices.ContainsFunc(track.versions, func(version history.Version) bool {
		return version.Kind == kind && version.Revision > from && version.Revision <= until
	})
}

// under returns the case with one of the sweep's faults added.
func (c *Case) under(name string) (*Case, error) {
	parts := sweptFault.FindStringSubmatch(name)
	if parts == nil || c.process(parts[5]) == nil || matrix.MembersFor(parts[6]) > c.members {
		return nil, fmt.Errorf("%q is not crash-N-ROLE, lose-N-ROLE or hold-N-KIND-ROLE for a role that cell %s tests", name, c.ID)
	}
	number, _ := strconv.Atoi(parts[2] + parts[3])
	fault := &matrix.Fault{Name: "swept", Role: parts[5]}
	script, at := *c.script, c.cell.Position
	inject := matrix.Step{Name: "inject", Position: at, Cluster: parts[6], Fault: fault, Optional: true}
	switch steps := script.Steps; {
	case parts[1] != "":
		fault.Do, fault.Nth = map[string]matrix.Effect{"crash": matrix.Crash, "lose": matrix.LoseResponse}[parts[1]], number
		script.Steps = slices.Concat([]matrix.Step{inject}, steps)
	case number > len(steps) || !steps[number-1].Acts() || c.contract.Kind(parts[4]).Kind == "":
		return nil, fmt.Errorf("%q needs a step of %s that acts, and one of the contract's kinds", name, c.ID)
	default:
		fault.Do, fault.Kind = matrix.HoldWatch, parts[4]
		settle, lift := matrix.Step{Name: "settle", Position: at, Settle: &struct{}{}}, matrix.Step{Name: "lift", Position: at, Lift: fault.Name}
		script.Steps = slices.Concat(steps[:number-1], []matrix.Step{inject, steps[number-1], settle, lift}, steps[number:])
	}
	derived := *c
	derived.ID, derived.script, derived.swept = c.ID+sweepSeparator+name, &script, true
	derived.Labels = append(slices.Clip(c.Labels), sweepLabel)
	return &derived, nil
}
