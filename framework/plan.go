package framework

import (
	"cmp"
	"errors"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/internal/suggest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Options say what to run.
type Options struct {
	Subject   Subject
	Contracts []*Contract
	Backend   clusters.Backend
	// Filter narrows the run. When it names scenario files, Scenarios holds what they define.
	Filter    reports.Filter
	Scenarios []*matrix.Scenario
	// Thorough holds each check that something does not happen for at least two seconds.
	Thorough bool
	// Faults reruns each behavioural cell under every fault that its own run suggests.
	Faults bool
	// Slow runs the cells that wait for one of the subject's timers, however long that is.
	Slow bool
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
	subject reports.Subject
	crds    map[*Contract]CRDs
	started time.Time
}

// NewPlan checks the subject and the filter, and prepares each cell that applies.
func NewPlan(options Options) (*Plan, error) {
	p := &Plan{options: options, crds: map[*Contract]CRDs{}, started: time.Now()}
	var names []string
	settings := matrix.Settings{}
	for _, contract := range options.Contracts {
		names, settings = append(names, contract.Name), settings.With(contract.Settings)
	}
	for _, name := range options.Filter.Contracts {
		if !slices.Contains(names, name) {
			return nil, errors.New(suggest.Unknown("contract", name, names))
		}
	}
	var err error
	if p.subject, err = options.Subject.describe(settings.With(options.Subject.Settings)); err != nil {
		return nil, err
	}
	var applicable []*Case
	for _, contract := range options.Contracts {
		if len(options.Filter.Contracts) > 0 && !slices.Contains(options.Filter.Contracts, contract.Name) {
			continue
		}
		cases, err := p.casesOf(contract)
		if err == nil && len(cases) > 0 {
			p.crds[contract], err = options.Subject.crdsFor(contract)
		}
		if err != nil {
			return nil, err
		}
		applicable = append(applicable, cases...)
	}
	if err := checkGaps(options.Subject.KnownGaps, applicable); err != nil {
		return nil, err
	}
	p.Cases, err = p.filter(applicable)
	return p, err
}

func (p *Plan) casesOf(contract *Contract) (cases []*Case, err error) {
	for _, scenario := range contract.Scenarios {
		for _, cell := range scenario.Cells {
			if !slices.ContainsFunc(cell.Roles(), p.isReal) {
				continue
			}
			c, err := p.Case(contract, cell)
			if err != nil {
				return nil, err
			}
			cases = append(cases, c)
		}
	}
	slices.SortStableFunc(cases, func(a, b *Case) int { return cmp.Compare(a.lineUp(), b.lineUp()) })
	return cases, nil
}

func (p *Plan) isReal(role string) bool {
	return p.options.Subject.plays(role) != nil || (role == matrix.SchemaRole && cmp.Or(p.options.Subject.CRDFolder, p.options.Subject.CRDs) != "")
}

// checkGaps refuses a gap that could never be seen where it is said to be.
func checkGaps(gaps []matrix.Gap, cases []*Case) error {
	var faults []error
	for _, gap := range gaps {
		var checks []string
		for _, c := range cases {
			if gap.Names(c.cell) {
				checks = append(checks, c.checkNames()...)
			}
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
		Filter: p.options.Filter, Command: p.command(""),
	}}
	for _, contract := range p.options.Contracts {
		crds, planned := p.crds[contract]
		if !planned {
			continue
		}
		entry := reports.Contract{Name: contract.Name, Version: contract.Version, Title: contract.Title, CRDDigest: digestCRDs(crds, contract.Kinds)}
		for _, role := range contract.Roles {
			entry.Roles = append(entry.Roles, reports.Role{Name: role.Name, Real: p.isReal(role.Name)})
		}
		for _, clause := range contract.Clauses {
			entry.Clauses = append(entry.Clauses, reports.Clause{ID: clause.ID, Role: clause.Role, Level: clause.Level, Source: clause.Source, Text: clause.Text})
		}
		report.Contracts = append(report.Contracts, entry)
	}
	for _, c := range p.Cases {
		report.Results = append(report.Results, c.notRun())
	}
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
