package framework

import (
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// ErrClusterLimit ends a run before a cell that could take the subject past Options.MaxClusters.
var ErrClusterLimit = plan.ErrClusterLimit

// Plan is a checked run that has not started: nothing about it needs a cluster.
type Plan struct {
	// Cases are ordered so that the subject's processes start as seldom as possible.
	Cases []*Case

	inner   *plan.Plan
	batches [][]*Case
}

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

	inner *plan.Case
}

func wrap(c *plan.Case) *Case {
	return &Case{ID: c.ID, Title: c.Title, Labels: c.Labels, Unsupported: c.Unsupported, Builds: c.Builds, inner: c}
}

func unwrap(cases []*Case) (inner []*plan.Case) {
	for _, c := range cases {
		inner = append(inner, c.inner)
	}
	return inner
}

// NewPlan checks the subject and the filter, and prepares each cell that applies.
func NewPlan(options Options) (*Plan, error) {
	inner, err := plan.New(options)
	if err != nil {
		return nil, err
	}
	p, wrapped := &Plan{inner: inner, batches: make([][]*Case, len(inner.Batches))}, map[*plan.Case]*Case{}
	for _, c := range inner.Cases {
		wrapped[c] = wrap(c)
		p.Cases = append(p.Cases, wrapped[c])
	}
	for i, batch := range inner.Batches {
		for _, c := range batch {
			p.batches[i] = append(p.batches[i], wrapped[c])
		}
	}
	return p, nil
}

// Case prepares any cell of one of the plan's contracts, whether or not the filter chose it.
func (p *Plan) Case(contract *Contract, cell *matrix.Cell) (*Case, error) {
	c, err := p.inner.Case(contract, cell)
	return wrap(c), err
}

// Batches returns the cases in the groups that run at once.
func (p *Plan) Batches() [][]*Case { return p.batches }

// Parallel is how many workers the subject's file allows, or zero if it does not say.
func (p *Plan) Parallel() int { return p.inner.Subject.Parallel }

// CheckClusterLimit refuses a plan whose cases would take the subject past Options.MaxClusters, before any is built.
func (p *Plan) CheckClusterLimit() error { return p.inner.CheckClusterLimit() }

// CleanupTime is how long a case may go on after its context has ended.
func (p *Plan) CleanupTime() time.Duration { return p.inner.CleanupTime() }

// Scrub takes secrets and this machine's paths out of a text that is to go in a report.
func (p *Plan) Scrub(text string) string { return p.inner.Scrub(text) }

// Report returns the report of a run in which no cell has run yet.
func (p *Plan) Report() *reports.Report { return p.inner.Report() }

// Learn adds to the plan what another process saw while it ran the same plan.
func (p *Plan) Learn(report *reports.Report) { p.inner.Learn(report) }

// Builds is how many clusters the subject builds in those of the cases that can run.
func Builds(cases []*Case) (clusters int) {
	for _, c := range cases {
		if c.Unsupported == "" {
			clusters += c.Builds
		}
	}
	return clusters
}
