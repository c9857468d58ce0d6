package e2e_test

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/fakes/issuer"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func TestScaleRunsOnlyOnRequestAndReportsLatencies(t *testing.T) {
	u := newUser(t)
	for filter, listed := range map[string]bool{"": false, "issuer": false, "!spike": false, "scale": true, "SCALE || issuer": true, "!scale || spike": false} {
		u.Expect(strings.Contains(u.run(0, binary, "list", "--contract", "claim", "--label-filter", filter), "claim/scale/")).To(Equal(listed), filter)
	}
	u.Expect(u.verify(0, "--cell", "claim/scale/size=100")).To(MatchRegexp(`Latency of withdrawal in claim/scale/size=100: p50 [\d.]+s, .* of 100 samples`))
	u.Expect(u.report().Results[0].Measurement).To(And(HaveField("Requests", BeNumerically(">", 600)), HaveField("Latencies", HaveExactElements(
		And(HaveField("Name", "issue"), HaveField("Samples", 100), HaveField("MaxSeconds", BeNumerically(">", 0))), HaveField("Name", "withdrawal")))))
}

func TestAMeasurementIsJudgedLikeAnyCell(t *testing.T) {
	u := newUser(t)
	scenarios := u.write("mine.yaml", scenarioHead+`
id: claim/early
title: The counts come right, but by withdrawals for clusters that have not joined
clauses: [ISSUER-9]
measures: [issue]
steps:
  - {create: {fixture: policy, with: {name: app-$(copy), region: r$(copy)}}, copies: 3}
  - eventually: {kind: ClusterClaim, count: 3}
  - {create: {fixture: cluster, with: {name: c$(copy), region: r$(copy)}}, copies: 3}
  - eventually: {kind: ClusterClaim, count: 0}
---
`+scenarioHead+`
id: claim/no-samples
title: Nothing is withdrawn
clauses: [ISSUER-3]
measures: [withdrawal]
steps:
  - given: {fixture: claimed}
---
`+scenarioHead+`
id: claim/fleeting
title: The count is right only until the issuer has acted
clauses: [ISSUER-9]
measures: [issue]
steps:
  - create: {fixture: policy}
  - eventually: {kind: ClusterClaim, count: 0}
`)
	subject := u.subject("issuer", fake("issuer, --raw-match, --claims-per-fleet=3"), "settings: {claimsPerFleet: 3}")
	u.Expect(u.verify(1, "--subject", subject, "--scenario", scenarios)).To(And(ContainSubstring("ISSUER-4 broken"), ContainSubstring("there was no withdrawal to measure")))
	u.Expect(u.outcomes()).To(Equal(map[string]reports.Outcome{"claim/early": reports.Failed, "claim/no-samples": reports.Error, "claim/fleeting": reports.Failed}))
}

func ownUsage(b *testing.B) (cpu time.Duration, peakMiB float64) {
	var usage syscall.Rusage
	NewWithT(b).Expect(syscall.Getrusage(syscall.RUSAGE_SELF, &usage)).To(Succeed())
	if peakMiB = float64(usage.Maxrss) / 1024; runtime.GOOS == "darwin" {
		peakMiB /= 1024
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), peakMiB
}

// BenchmarkScale runs the harness in this process, whose use of CPU and memory it reports.
// Without FLEETPROOF_SUBJECT, our own issuer runs in it too, and is counted.
func BenchmarkScale(b *testing.B) {
	g, subject := NewWithT(b), os.Getenv("FLEETPROOF_SUBJECT")
	b.Chdir(root)
	// The first cell takes the cost of starting, which would flatter the ratio.
	options, err := suites.Request{Subject: cmp.Or(subject, "hardened"), Filter: reports.Filter{Cells: []string{"claim/no-owner-reference", "claim/scale"}}}.Options()
	g.Expect(err).NotTo(HaveOccurred())
	if subject == "" {
		options.Subject.InProcess = map[string]framework.Controller{"issuer": func(ctx context.Context, config *rest.Config) error {
			fake, err := issuer.Start(ctx, config, issuer.Options{ClaimsPerFleet: 1000})
			if err == nil {
				<-fake.Done()
			}
			return err
		}}
	}
	for b.Loop() {
		plan, err := framework.NewPlan(options)
		g.Expect(err).NotTo(HaveOccurred())
		var spent time.Duration
		var perRequest []float64
		report := plan.Run(b.Context(), 1, func(result reports.Result) {
			cpu, _ := ownUsage(b)
			if m := result.Measurement; m != nil {
				perRequest = append(perRequest, (cpu-spent).Seconds()*1000/float64(m.Requests))
				b.Logf("%s: %d requests, %+v", result.Line(), m.Requests, m.Latencies)
			}
			spent = cpu
		})
		g.Expect(report.ExitCode()).To(BeZero(), report.Summary())
		g.Expect(report.Results[0].Measurement).To(BeNil())
		_, peak := ownUsage(b)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(perRequest[0], "CPU-ms/request-at-100")
		b.ReportMetric(perRequest[1], "CPU-ms/request-at-1000")
		b.ReportMetric(peak, "peak-MiB")
	}
}
