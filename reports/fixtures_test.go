package reports_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// literal is the report of a real run: fleetproof verify --subject literal --label-filter spike.
const literal = "testdata/literal.json"

const hostile = `<img src=x onerror="window.hacked=1"></script></title>'"&|[a](b)` + "\x1b[2J\uffff"

// conformant is a whole, thorough run in which the real role conforms.
func conformant(name, version string) *reports.Report {
	report := sample(reports.Passed, reports.Passed)
	report.Subject = reports.Subject{Name: name, Version: version}
	report.Run = reports.Run{Backend: "envtest", Thorough: true, StartedAt: time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)}
	report.Summarize()
	return report
}

// withProposal adds a provisional contract, p, with two cells.
func withProposal(report *reports.Report, undeclared bool) *reports.Report {
	report.Contracts = append(report.Contracts, reports.Contract{
		Name: "p", Provisional: true, Undeclared: undeclared,
		Roles: []reports.Role{{Name: "real", Real: true}}, Clauses: []reports.Clause{{ID: "P", Role: "real", Level: "MUST"}},
	})
	for _, id := range []string{"p/one", "p/two"} {
		result := reports.Result{ID: id, Contract: "p", Clauses: []string{"P"}, Outcome: reports.Passed}
		if undeclared {
			result.Outcome, result.Message = reports.Unsupported, "not declared"
		}
		report.Results = append(report.Results, result)
	}
	report.Summarize()
	return report
}

// large is the real report with a failure across two clusters, an undeclared contract and scenarios of five axes.
func large(g Gomega, scenarios int) *reports.Report {
	report, err := reports.Read(literal)
	g.Expect(err).NotTo(HaveOccurred())
	failed := reports.Result{
		ID: "claim/delivery+crash-1-issuer", Title: "Work reaches its member", Contract: "claim", Clauses: []string{"ISSUER-1"}, Outcome: reports.Failed,
		Failures: []reports.Failure{{Clause: "ISSUER-1", Check: "applied", Expected: "1 ConfigMap", Seen: "found 0"}},
		Timeline: []reports.Event{
			{Seconds: 0.1, Actor: "hub", Action: "created", Object: "Work app"},
			{Seconds: 0.2, Actor: "scenario", Action: "restarts", Object: "member-agent"},
			{Seconds: 0.3, Actor: "member-agent", Cluster: "member-1", Action: "tried to create", Object: "ConfigMap app", Detail: "403"},
		},
	}
	gap := report.Results[slices.IndexFunc(report.Results, func(r reports.Result) bool { return r.Outcome == reports.KnownGap })]
	for scenario := range scenarios {
		for i := range 360 {
			result := reports.Result{Outcome: reports.Passed, Title: "Every selector meets every cluster", Contract: "claim", Clauses: []string{"ISSUER-4"}, Labels: []string{"must"}}
			if i%30 == 7 {
				result.Outcome, result.Failures, result.Gaps, result.Timeline = gap.Outcome, gap.Failures, gap.Gaps, gap.Timeline
			}
			result.ID = fmt.Sprintf("claim/wide-%d/kind=%s,term=%s,state=%s,join=%s,count=%s", scenario,
				[]string{"PlacementPolicy", "ClusterPlacementPolicy"}[i/180], []string{"label", "expression", "property", "both", "empty"}[i/36%5],
				[]string{"joined", "leaving", "stale", "tainted"}[i/9%4], []string{"Auto", "Manual", "Never"}[i/3%3], []string{"one", "several", "all"}[i%3])
			report.Results = append(report.Results, result)
		}
	}
	report.Results = append(report.Results, failed)
	return withProposal(report, true)
}

// save writes a report as it is, without summarizing it.
func save(g Gomega, report *reports.Report, path ...string) string {
	text, err := json.MarshalIndent(report, "", "  ")
	g.Expect(err).NotTo(HaveOccurred())
	return put(g, string(text), path...)
}

func put(g Gomega, text string, path ...string) string {
	name := filepath.Join(path...)
	g.Expect(os.MkdirAll(filepath.Dir(name), 0o750)).To(Succeed())
	g.Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
	return name
}

func contents(g Gomega, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	g.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// formats renders a report in each format, by name.
func formats(g Gomega, report *reports.Report) map[string]string {
	page, err := report.HTML()
	g.Expect(err).NotTo(HaveOccurred())
	junit, err := report.JUnit()
	g.Expect(err).NotTo(HaveOccurred())
	return map[string]string{"text": report.Summary(), "markdown": report.Markdown(), "html": string(page), "junit": string(junit)}
}
