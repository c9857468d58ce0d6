package suites

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Verify runs the cells of one role against a controller in this process, fails the test
// unless the run would exit 0, and returns the report. The request may be the zero value.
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
		options.Command = func(string) string { return "go test -run " + strings.SplitN(t.Name(), "/", 2)[0] }
		return framework.NewPlan(options)
	})
	if err != nil {
		t.Fatal(err)
	}
	report := plan.Run(t.Context(), max(request.Parallel, 1), func(result reports.Result) { t.Log(result.Line()) })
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
