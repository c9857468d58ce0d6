package suites

import (
	"encoding/json"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Verify runs the cells of one role against a controller in this process, fails the test
// unless the run would exit 0, and returns the report. The request may be the zero value.
// With a *testing.T, each cell is a subtest, and a run in which go test leaves some out is partial.
//
// If the request names a subject file, that supplies settings, CRDs and known gaps, and
// the controller takes the place of the process that plays the role.
func Verify(t testing.TB, role string, controller framework.Controller, request Request) *reports.Report {
	t.Helper()
	if request.Out != "" {
		defer unlockOut(request.Out)
	}
	plan, err := request.begin(func() (*framework.Plan, error) {
		options, err := request.inProcess(t.Name(), role, controller)
		if err != nil {
			return nil, err
		}
		options.Command = func(cell string) string {
			// A cell that the sweep derives runs as part of its origin's subtest.
			cell, _, _ = strings.Cut(cell, "+")
			var levels []string
			for level := range strings.SplitSeq(strings.TrimSuffix(t.Name()+"/"+cell, "/"), "/") {
				levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
			}
			return shellescape.QuoteCommand([]string{"go", "test", "-run", strings.Join(levels, "/")})
		}
		return framework.NewPlan(options)
	})
	if err != nil {
		t.Fatal(err)
	}
	var report *reports.Report
	if parent, isTest := t.(*testing.T); isTest {
		report = runSubtests(parent, plan, max(request.Parallel, 1))
	} else {
		report = plan.Run(t.Context(), max(request.Parallel, 1), func(result reports.Result) { t.Log(result.Line()) })
	}
	if request.Out != "" {
		if err := report.Write(request.Out); err != nil {
			t.Error(err)
		}
	}
	if report.ExitCode() != reports.ExitOK {
		t.Error(report.Summary())
	}
	return report
}

// runSubtests runs only the cells whose subtests go test chooses. It says so only as it starts each, so then they run one at a time.
func runSubtests(t *testing.T, plan *framework.Plan, workers int) *reports.Report {
	t.Helper()
	pool := plan.Start(t.Context(), workers, nil)
	onDemand := strings.Contains(flag.Lookup("test.run").Value.String(), "/") || flag.Lookup("test.skip").Value.String() != ""
	if !onDemand {
		pool.Add(plan.Batches()...)
	}
	var chosen []string
	for _, c := range plan.Cases {
		t.Run(c.ID, func(t *testing.T) {
			if chosen = append(chosen, c.ID); onDemand {
				pool.Add([]*framework.Case{c})
			}
			switch result, err := pool.Await(c); {
			case err != nil:
				t.Error(reports.Printable(plan.Scrub(err.Error())))
			case result.Outcome == reports.Unsupported:
				t.Skip(reports.Printable(result.Message))
			case result.Outcome != reports.Passed && result.Outcome != reports.KnownGap:
				t.Errorf("%s %s", result.Outcome, result.Explain())
			}
		})
	}
	report := pool.Finish()
	if len(chosen) == 0 && len(plan.Cases) > 0 {
		// A report without cells could not say that it is partial.
		t.Fatalf("go test chose none of the cells, whose subtests have names like %s/%s", t.Name(), plan.Cases[0].ID)
	}
	if onDemand && len(chosen) < len(plan.Cases) {
		report.Run.Filter.Cells = chosen
		report.Results = slices.DeleteFunc(report.Results, func(result reports.Result) bool {
			return result.Outcome == reports.NotRun && !slices.Contains(chosen, result.ID)
		})
		report.Summarize()
	}
	return report
}

func (r Request) inProcess(name, role string, controller framework.Controller) (options framework.Options, err error) {
	// JSON is YAML, and these values can be marshalled.
	text, _ := json.Marshal(matrix.Object{
		"apiVersion": matrix.APIVersion, "kind": matrix.KindSubject, "name": name, "version": "in-process",
		"processes": []matrix.Object{{"roles": []string{role}, "command": []string{"in-process"}}},
	})
	file := subjectFile{File: matrix.File{Name: "suites.Verify", Text: text}}
	if r.Subject != "" {
		file, err = readSubject(r.Subject)
	}
	if err == nil {
		options, err = r.options(file, r.needs)
	}
	if err != nil {
		return options, err
	}
	var roles []string
	for _, process := range options.Subject.Processes {
		if roles = append(roles, process.Roles...); slices.Contains(process.Roles, role) {
			options.Subject.InProcess = map[string]framework.Controller{process.Name: controller}
		}
	}
	return options, options.Subject.At("processes").Known("role of this subject", role, roles)
}
