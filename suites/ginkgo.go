package suites

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	request.Filter.Label, request.Out = config.LabelFilter, cmp.Or(request.Out, DefaultOut)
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
	// Ginkgo decides which specs a process gets, and in what order, only when it is asked to.
	s := &specs{plan: plan, out: request.Out}
	onDemand := config.ParallelTotal > 1 || config.RandomizeAllSpecs || isFocused(config)
	if config.ParallelTotal > 1 && request.Backend == backendExisting {
		t.Fatal("ginkgo -p gives each process a hub, and the backend existing has one")
	}
	// The empty first half makes every process wait until the first has cleared the folder.
	ginkgo.SynchronizedBeforeSuite(func() {}, func() { s.start(request.Workers(plan), onDemand) })
	ginkgo.SynchronizedAfterSuite(s.finish, func() {})
	ginkgo.Describe(plan.Report().Subject.Name, func() {
		for _, batch := range plan.Batches() {
			// An ordered container stays in one process.
			ginkgo.Context("", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
				for _, c := range batch {
					ginkgo.It(fmt.Sprintf("%s [%s]", c.Title, c.ID), ginkgo.Label(c.Labels...), ginkgo.GracePeriod(plan.CleanupTime()),
						func(ctx ginkgo.SpecContext) { s.await(ctx, batch, c) })
				}
			})
		}
	})
	if !config.DryRun {
		ginkgo.ReportAfterSuite("compliance report", s.report)
	}
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, "fleetproof")
}

// runEntry is how each process tells the first what its results do not hold.
const runEntry = "run"

type specs struct {
	plan *framework.Plan
	out  string
	pool *framework.Pool
	stop context.CancelCauseFunc
	// awaited holds the cases whose specs have run.
	awaited []*framework.Case
}

func isFocused(config types.SuiteConfig) bool {
	return len(slices.Concat(config.FocusStrings, config.SkipStrings, config.FocusFiles, config.SkipFiles)) > 0
}

func (s *specs) start(workers int, onDemand bool) {
	ctx, stop := context.WithCancelCause(context.Background())
	if s.stop = stop; onDemand {
		s.pool = s.plan.Start(ctx, 1, nil)
		return
	}
	s.pool = s.plan.Start(ctx, workers, nil)
	s.pool.Add(s.plan.Batches()...)
}

func (s *specs) await(ctx context.Context, batch []*framework.Case, c *framework.Case) {
	defer context.AfterFunc(ctx, func() { s.stop(errors.New("interrupted")) })()
	s.pool.Add(batch)
	s.awaited = append(s.awaited, c)
	result, err := s.pool.Await(c)
	if err != nil {
		ginkgo.AbortSuite(reports.Printable(s.plan.Scrub(err.Error())))
	}
	if result.Outcome == reports.Unsupported {
		ginkgo.Skip(reports.Printable(result.Message))
	}
	gomega.Expect(result).To(KeepTheContract())
}

// errSuiteEnded stops cells whose specs Ginkgo has skipped, as --fail-fast does.
var errSuiteEnded = errors.New("the suite has ended")

func (s *specs) finish(ctx ginkgo.SpecContext) {
	if s.pool == nil {
		return
	}
	// A later cell may have shown that one whose spec has passed needs to run again. The report has the last word on it.
	defer context.AfterFunc(ctx, func() { s.stop(errors.New("interrupted")) })()
	for _, c := range s.awaited {
		_, _ = s.pool.Await(c)
	}
	s.stop(errSuiteEnded)
	report := s.pool.Finish()
	report.Run.Error, report.Results = strings.TrimSpace(strings.TrimPrefix(report.Run.Error, errSuiteEnded.Error())), nil
	text, err := json.Marshal(report)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	ginkgo.AddReportEntry(runEntry, string(text), ginkgo.ReportEntryVisibilityNever)
}

func (s *specs) report(suite ginkgo.Report) {
	var ended string
	for _, spec := range suite.SpecReports {
		for _, entry := range spec.ReportEntries {
			var part reports.Report
			if entry.Name == runEntry && json.Unmarshal([]byte(entry.StringRepresentation()), &part) == nil {
				s.plan.Learn(&part)
				ended = cmp.Or(part.Run.Error, ended)
			}
		}
		if spec.State == types.SpecStateInterrupted {
			ended = cmp.Or(ended, "interrupted")
		}
	}
	report := s.plan.Report()
	err := report.Collect(s.out)
	// Cells that --focus or --skip left out were not asked for, so they are a filter and no fault.
	if report.Run.Error = ended; ended == "" && isFocused(suite.SuiteConfig) {
		report.Results = slices.DeleteFunc(report.Results, func(result reports.Result) bool { return result.Outcome == reports.NotRun })
		report.Run.Filter.Cells = nil
		for _, result := range report.Results {
			report.Run.Filter.Cells = append(report.Run.Filter.Cells, result.ID)
		}
	}
	gomega.Expect(errors.Join(err, report.Write(s.out))).To(gomega.Succeed())
	fmt.Printf("\n%sReport: %s\n", report.Summary(), filepath.Join(s.out, reports.HTMLFile))
	if report.ExitCode() != reports.ExitOK && suite.SuiteSucceeded {
		ginkgo.Fail("no spec failed, but the run has not passed: see the summary above")
	}
}
