package suites

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/internal/fakecmd"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/reports"
)

// Main is a TestMain for tests that use the bundled subjects. Those run `fake ROLE` of
// whichever program the harness is, so a test binary has to serve that command too.
func Main(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "fake" {
		os.Exit(m.Run())
	}
	ctx, stop := process.Interruptible(context.Background())
	command := fakecmd.New(nil)
	command.SetArgs(os.Args[2:])
	err := command.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(reports.ExitUnknown)
	}
}

// RunSpecs runs a request as a Ginkgo suite with one labelled spec for each cell, and writes the report to its Out.
// Ginkgo's own label filter stands in for the request's. Ginkgo allows one suite in a process.
func RunSpecs(t *testing.T, request Request) {
	t.Helper()
	config, _ := ginkgo.GinkgoConfiguration()
	request.Filter.Label = config.LabelFilter
	if request.Faults {
		t.Fatal("the fault sweep derives its cells as it goes, so it cannot be a Ginkgo suite: use fleetproof verify --faults")
	}
	begin := request.Plan
	if config.ParallelProcess == 1 && !config.DryRun {
		begin = request.Begin
	}
	plan, err := begin()
	if err != nil {
		t.Fatal(err)
	}
	s := &specs{plan: plan, out: request.Out, worker: plan.NewWorker()}
	// The empty first half makes every process wait until the first has cleared the folder.
	ginkgo.SynchronizedBeforeSuite(func() {}, func() { ginkgo.DeferCleanup(s.worker.Close) })
	ginkgo.Describe(plan.Report().Subject.Name, func() {
		for _, c := range plan.Cases {
			ginkgo.It(fmt.Sprintf("%s [%s]", c.Title, c.ID), ginkgo.Label(c.Labels...), ginkgo.GracePeriod(plan.CleanupTime()),
				func(ctx ginkgo.SpecContext) { s.run(ctx, c) })
		}
	})
	if !config.DryRun {
		ginkgo.ReportAfterSuite("compliance report", s.report)
	}
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, "fleetproof")
}

// Entries by which a spec tells the first process what its result does not hold.
const (
	versionEntry = "kubernetes version"
	fatalEntry   = "fatal error"
)

type specs struct {
	plan   *framework.Plan
	out    string
	worker *framework.Worker
}

func (s *specs) run(ctx context.Context, c *framework.Case) {
	result, err := s.worker.Run(ctx, c)
	ginkgo.AddReportEntry(versionEntry, s.worker.KubernetesVersion(), ginkgo.ReportEntryVisibilityNever)
	if err != nil {
		ginkgo.AddReportEntry(fatalEntry, err.Error(), ginkgo.ReportEntryVisibilityNever)
		ginkgo.AbortSuite(err.Error())
	}
	if result.Outcome == reports.Unsupported {
		ginkgo.Skip(result.Message)
	}
	gomega.Expect(result).To(KeepTheContract())
}

func (s *specs) report(suite ginkgo.Report) {
	report := s.plan.Report()
	err := report.Collect(s.out)
	for _, spec := range suite.SpecReports {
		for _, entry := range spec.ReportEntries {
			if text := entry.StringRepresentation(); entry.Name == fatalEntry {
				report.Run.Error = text
			} else if entry.Name == versionEntry && text != "" {
				report.Run.KubernetesVersion = text
			}
		}
		if spec.State == types.SpecStateInterrupted && report.Run.Error == "" {
			report.Run.Error = "interrupted"
		}
	}
	// Cells that --focus or --skip left out were not asked for, so they are a filter and no fault.
	if config := suite.SuiteConfig; report.Run.Error == "" && len(slices.Concat(config.FocusStrings, config.SkipStrings, config.FocusFiles, config.SkipFiles)) > 0 {
		report.Results = slices.DeleteFunc(report.Results, func(result reports.Result) bool { return result.Outcome == reports.NotRun })
		report.Run.Filter.Cells = nil
		for _, result := range report.Results {
			report.Run.Filter.Cells = append(report.Run.Filter.Cells, result.ID)
		}
	}
	gomega.Expect(errors.Join(err, report.Write(s.out))).To(gomega.Succeed())
	fmt.Printf("\n%sReport: %s\n", report.Summary(), filepath.Join(s.out, reports.MarkdownFile))
	if report.ExitCode() != reports.ExitOK && suite.SuiteSucceeded {
		ginkgo.Fail("no spec failed, but the run could not tell: see the summary above")
	}
}
