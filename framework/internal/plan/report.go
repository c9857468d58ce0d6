package plan

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

// Report returns the report of a run in which no cell has run yet.
func (p *Plan) Report() *reports.Report {
	report := &reports.Report{Subject: p.described, Run: reports.Run{
		HarnessVersion: Version(), HarnessCommit: Commit(), APIServer: p.Topology.APIServerFlags(), StartedAt: p.started.UTC().Truncate(time.Second), Backend: p.Backend.Name(),
		DurationSeconds: record.Seconds(time.Since(p.started)), Thorough: p.Thorough, Faults: p.Faults, Refusals: p.Refusals, Upgrade: p.Upgrade,
		Filter: p.Filter, Command: p.commandFor(""), RequireComplete: p.RequireComplete,
		Debug: p.Debugger != nil || p.Repeat > 1,
	}}
	var judged []*contract.Contract
	for _, definition := range p.Contracts {
		crds, planned := p.CRDs[definition]
		// A provisional contract that the subject does not declare has no cells, and is there to say that it exists.
		hasCells := slices.ContainsFunc(p.Listed, func(c *Case) bool { return c.Contract == definition })
		if !planned || (!hasCells && (!p.Undeclared(definition) || p.isFiltered())) {
			continue
		}
		entry := reports.Contract{
			Name: definition.Name, Version: definition.Version, Title: definition.Title, CRDDigest: contract.DigestCRDs(crds, definition.Kinds),
			Provisional: definition.Provisional, Undeclared: p.Undeclared(definition),
		}
		for _, role := range definition.Roles {
			if definition.Owes(role.Name) {
				entry.Roles = append(entry.Roles, reports.Role{Name: role.Name, Real: p.IsReal(role.Name)})
			}
		}
		for _, clause := range definition.Clauses {
			entry.Clauses = append(entry.Clauses, reports.Clause{ID: clause.ID, Role: clause.Role, Level: clause.Level, Source: clause.Source, Text: clause.Text})
		}
		swept := p.Faults || slices.ContainsFunc(p.Listed, func(c *Case) bool { return c.Swept })
		entry.Invariants = slices.DeleteFunc(contract.DescribeInvariants(definition), func(invariant reports.Invariant) bool { return invariant.Name == contract.SameEnd && !swept })
		report.Contracts = append(report.Contracts, entry)
		if !entry.Undeclared {
			judged = append(judged, definition)
		}
	}
	report.Subject.UncoveredCRDs = p.uncoveredCRDs(judged)
	for _, c := range p.Listed {
		report.Results = append(report.Results, c.NotRun())
	}
	p.Observed.describe(report)
	report.Summarize()
	return report
}

func (p *Plan) commandFor(cell string) string {
	if p.Command == nil {
		return ""
	}
	return p.Command(cell)
}

// Version is the version of the fleetproof module in this program, or "devel" when the build has none.
func Version() string {
	if build, known := debug.ReadBuildInfo(); known {
		for _, candidate := range append(build.Deps, &build.Main) {
			if candidate.Path == module && strings.HasPrefix(candidate.Version, "v") {
				return candidate.Version
			}
		}
	}
	return "devel"
}

// commit is set by the Makefile, because go test records none.
var commit string

// Commit is the one that fleetproof was built from, or "" when the build does not say. A module's version names its own.
func Commit() string {
	build, known := debug.ReadBuildInfo()
	if !known || build.Main.Path != module {
		return commit
	}
	settings := map[string]string{}
	for _, setting := range build.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["vcs.modified"] == "true" {
		return settings["vcs.revision"] + "-dirty"
	}
	return cmp.Or(settings["vcs.revision"], commit)
}

const module = "github.com/fleetproof/fleetproof"
