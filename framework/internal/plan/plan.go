// Package plan chooses and orders the cases of a run. Nothing in it needs a cluster.
package plan

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/scrub"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Plan is a checked run that has not started.
type Plan struct {
	Options
	// Cases are ordered so that the subject's processes start as seldom as possible.
	Cases []*Case
	// Listed holds the cases of every shard, and Batches those of this one in the groups that run at once.
	Listed  []*Case
	Batches [][]*Case
	CRDs    map[*contract.Contract]contract.CRDs
	// Members is the most member clusters that a case of each contract needs, so that they can start together.
	Members map[*contract.Contract]int
	// Manifests holds those of each process, by its name.
	Manifests map[string]ProcessManifests
	Scrubber  *scrub.Scrubber
	// Quota, Timing, Observed and the Scrubber are the only parts that change once the run has begun.
	Quota    ClusterQuota
	Timing   Timing
	Observed Observed
	// Recorded, if set, is given each cell's record, with the actors' logs, and its result. Workers may call it at once.
	Recorded func(*Case, *record.Cell, reports.Result)

	described reports.Subject
	defaults  matrix.Settings
	setup     []manifest.Object
	started   time.Time
	// previousCRDs are those of the processes' previous releases, in a run that upgrades.
	previousCRDs contract.CRDs
}

// maxSteps bounds those of all cases together, each of which is kept in memory.
const maxSteps = 500_000

func newPlan(options Options) *Plan {
	options.Topology = cmp.Or(options.Topology, matrix.DefaultTopology())
	if options.Debugger != nil {
		const forEver = 24 * time.Hour
		patient := *options.Subject.Subject
		patient.Budgets.Start, patient.Budgets.Settle, patient.Budgets.Cleanup = forEver, forEver, forEver
		options.Subject.Subject = &patient
	}
	return &Plan{
		Options: options, CRDs: map[*contract.Contract]contract.CRDs{}, Members: map[*contract.Contract]int{}, Scrubber: subject.Scrubber(options.Subject),
		Quota: ClusterQuota{limit: options.MaxClusters}, Observed: Observed{digests: map[string]string{}, access: map[string]reports.Access{}},
		defaults: defaultSettings(options.Contracts), started: time.Now(),
	}
}

// New checks the subject and the filter, and prepares each cell that applies.
func New(options Options) (*Plan, error) {
	p := newPlan(options)
	var names []string
	for _, definition := range options.Contracts {
		names = append(names, definition.Name)
	}
	for _, name := range options.Filter.Contracts {
		if !slices.Contains(names, name) {
			return nil, errors.New(suggest.Unknown("contract", name, names))
		}
	}
	// Hashing the subject's programs takes about as long as all the rest.
	var describing errgroup.Group
	describing.Go(func() (err error) {
		p.described, err = subject.Describe(options.Subject, p.defaults.With(options.Subject.Settings), options.Upgrade)
		return err
	})
	var choosing error
	errs := errors.Join(p.readManifests(), p.checkAttach(), p.readPrevious())
	if errs == nil {
		choosing = p.chooseCases()
	}
	if err := cmp.Or(errors.Join(describing.Wait(), errs), choosing); err != nil {
		return nil, err
	}
	p.described.Config = subject.Config(p.Subject, p.Scrubber, p.Upgrade)
	p.Observed.Warn(p.Subject.Warnings...)
	for definition := range p.CRDs {
		p.Observed.Warn(definition.Warnings...)
	}
	p.Observed.Warn(stepWarnings(p.Cases)...)
	return p, nil
}

func (p *Plan) chooseCases() (err error) {
	options := p.Options
	var applicable []*Case
	for _, definition := range options.Contracts {
		chosen := len(options.Filter.Contracts) == 0 || slices.Contains(options.Filter.Contracts, definition.Name)
		if !chosen || !p.applies(definition) {
			continue
		}
		if p.CRDs[definition] = definition.CRDs; !p.Undeclared(definition) {
			p.CRDs[definition], err = subject.CRDsFor(options.Subject, definition)
		}
		if err != nil {
			return err
		}
		if err := errors.Join(contract.CheckFields(definition, p.schemas(definition)), p.checkStoredVersions(p.CRDs[definition])); err != nil {
			return err
		}
		applicable = append(applicable, p.outlines(definition)...)
	}
	if err := checkGaps(p.Subject.KnownGaps, applicable); err != nil {
		return err
	}
	if p.Cases, err = p.filter(applicable); err != nil {
		return err
	}
	var steps int
	for _, c := range p.Cases {
		if err := c.complete(); err != nil {
			return err
		}
		if steps += len(c.Script.Steps); steps > maxSteps {
			return c.Cell.Position.Errorf("with this scenario the run has more than %d steps; choose fewer cells", maxSteps)
		}
	}
	return p.schedule()
}

func (p *Plan) checkAttach() error {
	if p.Debugger == nil || p.Debugger.Attach == "" {
		return nil
	}
	var names []string
	for _, process := range p.Subject.Processes {
		if len(process.Command) > 0 {
			names = append(names, process.Name)
		}
	}
	if !slices.Contains(names, p.Debugger.Attach) {
		return errors.New("--attach: " + suggest.Unknown("process", p.Debugger.Attach, names))
	}
	return nil
}

// applies reports whether a contract is part of the run. A subject of CRDs alone is held to each contract whose kinds it has.
func (p *Plan) applies(definition *contract.Contract) bool {
	played := slices.ContainsFunc(definition.Roles, func(role matrix.Role) bool {
		return definition.Owes(role.Name) && subject.Player(p.Subject, role.Name) != nil
	})
	switch {
	case slices.Contains(p.Subject.Contracts, definition.Name) || (definition.Provisional && played):
		return true
	case len(p.Subject.Contracts) > 0 || definition.Provisional:
		return false
	case len(p.Subject.Processes) > 0:
		return played
	}
	_, err := subject.CRDsFor(p.Subject, definition)
	return definition.Owes(matrix.SchemaRole) && (err == nil || definition == p.Contracts[0])
}

// Undeclared is true for a provisional contract that the subject does not list.
func (p *Plan) Undeclared(definition *contract.Contract) bool {
	return definition.Provisional && !slices.Contains(p.Subject.Contracts, definition.Name)
}

// outlines returns one for each cell that tests a role of the subject.
func (p *Plan) outlines(definition *contract.Contract) (cases []*Case) {
	for _, scenario := range definition.Scenarios {
		for _, cell := range scenario.Cells {
			if slices.ContainsFunc(cell.Roles(), p.IsReal) {
				cases = append(cases, p.outline(definition, cell))
			}
		}
	}
	return cases
}

// IsReal reports whether the subject plays a role.
func (p *Plan) IsReal(role string) bool {
	return subject.Player(p.Subject, role) != nil || (role == matrix.SchemaRole && cmp.Or(p.Subject.CRDFolder, p.Subject.CRDs) != "")
}

// CleanupTime is how long a case may go on after its context has ended.
func (p *Plan) CleanupTime() time.Duration {
	return p.Subject.Budgets.Cleanup + p.Subject.Budgets.Settle + 3*p.Subject.ReactsWithin + NewClusterTime
}

// Scrub takes secrets and this machine's paths out of a text that is to go in a report.
func (p *Plan) Scrub(text string) string { return p.Scrubber.Replacer()(text) }

// checkGaps refuses a gap that could never be seen where it is said to be.
func checkGaps(gaps []matrix.Gap, cases []*Case) error {
	var errs []error
	for _, gap := range gaps {
		var checks []string
		for _, c := range cases {
			if !gap.Names(c.Cell) {
				continue
			}
			if err := c.complete(); err != nil {
				return err
			}
			checks = append(checks, c.checkNames()...)
		}
		slices.Sort(checks)
		for _, check := range slices.Sorted(maps.Keys(gap.Fails)) {
			if len(checks) > 0 {
				errs = append(errs, gap.Position.Known("step or invariant", check, slices.Compact(slices.Clone(checks))))
			}
		}
	}
	return errors.Join(errs...)
}

// NewClusterTime is added to the time for which actors may stay busy, in a cell that brings up clusters.
const NewClusterTime = 5 * time.Minute

// schemas knows the custom kinds. Those that are built in can be checked only once an API server describes them.
func (p *Plan) schemas(definition *contract.Contract) contract.Schemas {
	return contract.SchemasIn(definition, slices.Concat(definition.CRDs, p.CRDs[definition]))
}

// ReadsMetrics reports whether a scenario of the run does, so that a process's metrics need not be those of work queues.
func (p *Plan) ReadsMetrics() bool {
	for definition := range p.CRDs {
		if definition.ReadsMetrics() {
			return true
		}
	}
	return false
}
