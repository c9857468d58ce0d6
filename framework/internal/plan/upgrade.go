package plan

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

// HasPrevious reports whether a process starts the run's cells on an earlier release.
func (p *Plan) HasPrevious(process *matrix.Process) bool {
	return p.Upgrade && process.Previous != nil && p.Subject.InProcess[process.Name] == nil
}

func (p *Plan) readPrevious() (err error) {
	if !p.Upgrade {
		return nil
	}
	if !slices.ContainsFunc(p.Subject.Processes, func(process matrix.Process) bool { return p.HasPrevious(&process) }) {
		return p.Subject.At("processes").Errorf("--upgrade needs a process that names its release before this one, under previous")
	}
	p.previousCRDs, err = subject.PreviousCRDs(p.Subject)
	return err
}

// UpgradesCRDs reports whether the CRDs change with the processes.
func (p *Plan) UpgradesCRDs() bool { return len(p.previousCRDs) > 0 }

// FirstCRDs returns those that a contract's cells start on. A kind that the previous release does not serve is there from the start, so that it has a history.
func (p *Plan) FirstCRDs(definition *contract.Contract) contract.CRDs {
	crds := slices.Clone(p.CRDs[definition])
	for _, old := range p.previousCRDs {
		switch i := slices.IndexFunc(crds, named(old.Name)); {
		case i < 0:
			crds = append(crds, old)
		case len(contract.CRDsOf(definition.Contract, contract.CRDs{old})) == len(contract.CRDsOf(definition.Contract, crds[i:i+1])):
			crds[i] = old
		}
	}
	return crds
}

func named(name string) func(*apiextensionsv1.CustomResourceDefinition) bool {
	return func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Name == name }
}

// checkStoredVersions refuses an upgrade that no API server would take.
func (p *Plan) checkStoredVersions(crds contract.CRDs) error {
	var errs []error
	for _, old := range p.previousCRDs {
		stored, _ := apihelpers.GetCRDStorageVersion(old) // The API server refuses a CRD that has none.
		if i := slices.IndexFunc(crds, named(old.Name)); i >= 0 && !slices.ContainsFunc(crds[i].Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == stored }) {
			errs = append(errs, fmt.Errorf("CRD %s cannot be upgraded: the previous release stores version %s, which this one has dropped", old.Name, stored))
		}
	}
	return errors.Join(errs...)
}

// addUpgrade puts the switch between two rests before the last action, so that what it causes is not taken for that action's effect.
func (c *Case) addUpgrade() {
	steps, last := c.Script.Steps, len(c.Script.Steps)-1
	for last >= 0 && steps[last].Waits() {
		last--
	}
	upgraded := slices.IndexFunc(c.Processes, c.Plan.HasPrevious)
	switch {
	case upgraded < 0:
		c.markUnsupported("no process that runs in it has a previous release")
	case c.Cell.Needs.NewClusters || c.IsMeasurement() || slices.ContainsFunc(steps, func(step matrix.Step) bool { return step.ReadsMetric() || readsEvents(step.Expectation()) }):
		c.markUnsupported("it builds clusters, measures, or checks a metric or events, none of which outlasts an upgrade")
	case last < 0 || underWay(steps[:last]):
		c.markUnsupported("it has no rest before a last action, at which to upgrade")
	default:
		rest := matrix.Step{Name: "settle", Position: c.Cell.Position, Settle: &struct{}{}}
		upgrade := matrix.Step{Name: record.Upgrade, Position: c.Cell.Position, Restart: c.Processes[upgraded].Name}
		if c.Script.Steps = slices.Insert(steps, last, rest, upgrade, rest); c.Script.SweepFrom > last {
			c.Script.SweepFrom += 3
		}
	}
}

// underWay reports whether steps leave a fault that lasts, or a command in the background.
func underWay(steps []matrix.Step) bool {
	faults, commands := map[string]bool{}, map[string]bool{}
	for _, step := range steps {
		switch {
		case step.Fault != nil && step.Fault.Do.Lasts():
			faults[step.Fault.Name] = true
		case step.Lift != "":
			delete(faults, step.Lift)
		case step.Converge != nil:
			clear(faults)
		case step.Run != nil && step.Run.Background != "":
			commands[step.Run.Background] = true
		case step.Finish != nil:
			delete(commands, step.Finish.Of)
		}
	}
	return len(faults)+len(commands) > 0
}
