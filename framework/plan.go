package framework

import (
	"cmp"
	"errors"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Options say what to run.
type Options struct {
	Subject   Subject
	Contracts []*Contract
	Backend   clusters.Backend
	// Topology names the clusters. Nil means a hub and two members.
	Topology *matrix.Topology
	// Filter narrows the run. When it names scenario files, Scenarios holds what they define.
	Filter    reports.Filter
	Scenarios []*matrix.Scenario
	// Thorough holds each check that something does not happen for at least two seconds.
	Thorough bool
	// Faults reruns each behavioural cell under every fault that its own run suggests.
	Faults bool
	// Slow runs the cells that wait for one of the subject's timers, however long that is.
	Slow bool
	// RequireComplete makes an unsupported cell fail the run.
	RequireComplete bool
	// MaxClusters bounds how many clusters the subject is led to build. Nil means no bound.
	MaxClusters *int
	// Repeat runs each cell that many times. Above one, the run is partial.
	Repeat int
	// Shuffle, if not zero, is the seed of a random order of cells.
	Shuffle uint64
	// Debugger, if set, makes the run interactive, and partial.
	Debugger *Debugger
	// Out is the folder for results and evidence. Empty keeps nothing.
	Out string
	// Command returns the command that runs one cell, or for "" the whole run.
	Command func(cell string) string
}

// Plan is a checked run that has not started: nothing about it needs a cluster.
type Plan struct {
	// Cases are ordered so that the subject's processes start as seldom as possible.
	Cases []*Case

	options Options
	// listed holds the cases of every shard, and batches those of this one in the groups that run at once.
	listed   []*Case
	batches  [][]*Case
	subject  reports.Subject
	defaults matrix.Settings
	crds     map[*Contract]CRDs
	// members is the most member clusters that a case of each contract needs, so that they can start together.
	members   map[*Contract]int
	setup     []manifest.Object
	manifests map[string]processManifests
	scrubber  scrubber
	budget    budget
	seen      observed
	started   time.Time
}

func newPlan(options Options) *Plan {
	options.Topology = cmp.Or(options.Topology, matrix.DefaultTopology())
	if options.Debugger != nil {
		const forEver = 24 * time.Hour
		subject := *options.Subject.Subject
		subject.Budgets.Start, subject.Budgets.Settle, subject.Budgets.Cleanup = forEver, forEver, forEver
		options.Subject.Subject = &subject
	}
	return &Plan{
		options: options, defaults: defaultSettings(options.Contracts), crds: map[*Contract]CRDs{}, members: map[*Contract]int{}, started: time.Now(), scrubber: options.Subject.scrubber(),
		budget: budget{limit: options.MaxClusters}, seen: observed{digests: map[string]string{}, access: map[string]reports.Access{}},
	}
}

// NewPlan checks the subject and the filter, and prepares each cell that applies.
func NewPlan(options Options) (*Plan, error) {
	p := newPlan(options)
	var names []string
	for _, contract := range options.Contracts {
		names = append(names, contract.Name)
	}
	for _, name := range options.Filter.Contracts {
		if !slices.Contains(names, name) {
			return nil, errors.New(suggest.Unknown("contract", name, names))
		}
	}
	// Hashing the subject's programs takes about as long as all the rest.
	var describing errgroup.Group
	describing.Go(func() (err error) {
		p.subject, err = options.Subject.describe(p.defaults.With(options.Subject.Settings))
		return err
	})
	var unchosen error
	faults := errors.Join(p.readManifests(), p.checkAttach())
	if faults == nil {
		unchosen = p.chooseCases()
	}
	if err := cmp.Or(errors.Join(describing.Wait(), faults), unchosen); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) chooseCases() (err error) {
	options := p.options
	var applicable []*Case
	for _, contract := range options.Contracts {
		chosen := len(options.Filter.Contracts) == 0 || slices.Contains(options.Filter.Contracts, contract.Name)
		if !chosen || !p.applies(contract) {
			continue
		}
		if p.crds[contract] = contract.CRDs; !p.undeclared(contract) {
			p.crds[contract], err = options.Subject.crdsFor(contract)
		}
		if err != nil {
			return err
		}
		applicable = append(applicable, p.outlines(contract)...)
	}
	if err := checkGaps(options.Subject.KnownGaps, applicable); err != nil {
		return err
	}
	if p.Cases, err = p.filter(applicable); err != nil {
		return err
	}
	for _, c := range p.Cases {
		if err := c.complete(); err != nil {
			return err
		}
	}
	return p.schedule()
}

func (p *Plan) checkAttach() error {
	if p.options.Debugger == nil || p.options.Debugger.Attach == "" {
		return nil
	}
	var names []string
	for _, process := range p.options.Subject.Processes {
		if len(process.Command) > 0 {
			names = append(names, process.Name)
		}
	}
	if !slices.Contains(names, p.options.Debugger.Attach) {
		return errors.New("--attach: " + suggest.Unknown("process", p.options.Debugger.Attach, names))
	}
	return nil
}

// applies reports whether a contract is part of the run. A subject of CRDs alone is held to each contract whose kinds it has.
func (p *Plan) applies(contract *Contract) bool {
	subject := p.options.Subject
	played := slices.ContainsFunc(contract.Roles, func(role matrix.Role) bool { return contract.Owes(role.Name) && subject.plays(role.Name) != nil })
	switch {
	case slices.Contains(subject.Contracts, contract.Name) || (contract.Provisional && played):
		return true
	case len(subject.Contracts) > 0 || contract.Provisional:
		return false
	case len(subject.Processes) > 0:
		return played
	}
	_, err := subject.crdsFor(contract)
	return contract.Owes(matrix.SchemaRole) && (err == nil || contract == p.options.Contracts[0])
}

func (p *Plan) undeclared(contract *Contract) bool {
	return contract.Provisional && !slices.Contains(p.options.Subject.Contracts, contract.Name)
}

// outlines returns one for each cell that tests a role of the subject.
func (p *Plan) outlines(contract *Contract) (cases []*Case) {
	for _, scenario := range contract.Scenarios {
		for _, cell := range scenario.Cells {
			if slices.ContainsFunc(cell.Roles(), p.isReal) {
				cases = append(cases, p.outline(contract, cell))
			}
		}
	}
	return cases
}

func (p *Plan) isReal(role string) bool {
	return p.options.Subject.plays(role) != nil || (role == matrix.SchemaRole && cmp.Or(p.options.Subject.CRDFolder, p.options.Subject.CRDs) != "")
}

// CleanupTime is how long a case may go on after its context has ended.
func (p *Plan) CleanupTime() time.Duration {
	subject := p.options.Subject
	return subject.Budgets.Cleanup + subject.Budgets.Settle + 3*subject.ReactsWithin + newClusterTime
}

// Scrub takes secrets and this machine's paths out of a text that is to go in a report.
func (p *Plan) Scrub(text string) string { return p.scrubber.replacer()(text) }

// checkGaps refuses a gap that could never be seen where it is said to be.
func checkGaps(gaps []matrix.Gap, cases []*Case) error {
	var faults []error
	for _, gap := range gaps {
		var checks []string
		for _, c := range cases {
			if !gap.Names(c.cell) {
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
				faults = append(faults, gap.Position.Known("step or invariant", check, slices.Compact(slices.Clone(checks))))
			}
		}
	}
	return errors.Join(faults...)
}

// Report returns the report of a run in which no cell has run yet.
func (p *Plan) Report() *reports.Report {
	report := &reports.Report{Subject: p.subject, Run: reports.Run{
		HarnessVersion: Version(), StartedAt: p.started.UTC().Truncate(time.Second), Backend: p.options.Backend.Name(),
		DurationSeconds: seconds(time.Since(p.started)), Thorough: p.options.Thorough, Faults: p.options.Faults,
		Filter: p.options.Filter, Command: p.command(""), RequireComplete: p.options.RequireComplete,
		Debug: p.options.Debugger != nil || p.options.Repeat > 1,
	}}
	for _, contract := range p.options.Contracts {
		crds, planned := p.crds[contract]
		if !planned {
			continue
		}
		entry := reports.Contract{
			Name: contract.Name, Version: contract.Version, Title: contract.Title, CRDDigest: digestCRDs(crds, contract.Kinds),
			Provisional: contract.Provisional, Undeclared: p.undeclared(contract),
		}
		for _, role := range contract.Roles {
			if contract.Owes(role.Name) {
				entry.Roles = append(entry.Roles, reports.Role{Name: role.Name, Real: p.isReal(role.Name)})
			}
		}
		for _, clause := range contract.Clauses {
			entry.Clauses = append(entry.Clauses, reports.Clause{ID: clause.ID, Role: clause.Role, Level: clause.Level, Source: clause.Source, Text: clause.Text})
		}
		report.Contracts = append(report.Contracts, entry)
	}
	for _, c := range p.listed {
		report.Results = append(report.Results, c.notRun())
	}
	p.seen.describe(report)
	report.Summarize()
	return report
}

func (p *Plan) command(cell string) string {
	if p.options.Command == nil {
		return ""
	}
	return p.options.Command(cell)
}

func seconds(duration time.Duration) float64 { return float64(duration.Milliseconds()) / 1000 }

// Version is the version of the fleetproof module in this program, or "devel" when the build has none.
func Version() string {
	const module = "github.com/fleetproof/fleetproof"
	if build, known := debug.ReadBuildInfo(); known {
		for _, candidate := range append(build.Deps, &build.Main) {
			if candidate.Path == module && strings.HasPrefix(candidate.Version, "v") {
				return candidate.Version
			}
		}
	}
	return "devel"
}
