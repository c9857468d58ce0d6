package e2e_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/clusters"
)

// timing is one run, or the sum of several. inCells lasts from the start of the first cell to the end of the last.
type timing struct{ whole, toFirstCell, inCells time.Duration }

func (t *timing) add(other timing) {
	*t = timing{t.whole + other.whole, t.toFirstCell + other.toFirstCell, t.inCells + other.inCells}
}

var resultLine = regexp.MustCompile(`^(?:passed|known-gap) .* \(([\d.]+s)\)$`)

// timeVerify goes by when each result is printed, so it sees what a user does.
func timeVerify(b *testing.B, arguments ...string) timing {
	g, run := NewWithT(b), exec.CommandContext(b.Context(), binary, append([]string{"verify", "--out", b.TempDir()}, arguments...)...)
	stdout, err := run.StdoutPipe()
	start, first, last := time.Now(), time.Hour, time.Duration(0)
	g.Expect(run.Start(), err).To(Succeed())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if match := resultLine.FindStringSubmatch(lines.Text()); match != nil {
			took, _ := time.ParseDuration(match[1])
			last = time.Since(start)
			first = min(first, last-took)
		}
	}
	g.Expect(run.Wait()).To(Succeed())
	return timing{time.Since(start), first, last - first}
}

func reportMeans(b *testing.B, sums map[string]time.Duration) {
	b.ReportMetric(0, "ns/op")
	for unit, sum := range sums {
		b.ReportMetric(sum.Seconds()/float64(b.N), unit)
	}
}

func benchmarkVerify(b *testing.B, arguments ...string) {
	var sum timing
	for b.Loop() {
		sum.add(timeVerify(b, arguments...))
	}
	reportMeans(b, map[string]time.Duration{"s": sum.whole, "s-in-cells": sum.inCells})
}

func BenchmarkQuickStart(b *testing.B) {
	g := NewWithT(b)
	var bare, ours time.Duration
	for b.Loop() {
		start := time.Now()
		cluster, err := clusters.Envtest{}.Create(b.Context(), "bare")
		bare += time.Since(start)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(cluster.Delete()).To(Succeed())
		ours += timeVerify(b, "--cell", "claim/no-owner-reference").toFirstCell
	}
	reportMeans(b, map[string]time.Duration{"s-bare": bare, "s-to-first-cell": ours})
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "times-bare")
}

// timeUpstream runs the test binary of KubeFleet's own spike, which has to lie in the folder of its package.
func timeUpstream(b *testing.B, program string) timing {
	g, file := NewWithT(b), filepath.Join(b.TempDir(), "ginkgo.json")
	g.Expect(os.Getenv("KUBEBUILDER_ASSETS")).NotTo(BeEmpty(), "set KUBEBUILDER_ASSETS, so that both use the same binaries")
	run := exec.CommandContext(b.Context(), program, "-ginkgo.json-report", file)
	run.Dir = filepath.Dir(program)
	start := time.Now()
	output, err := run.CombinedOutput()
	took := timing{whole: time.Since(start)}
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	var suites []types.Report
	text, err := os.ReadFile(file)
	g.Expect(json.Unmarshal(text, &suites), err).To(Succeed())
	for _, spec := range suites[0].SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		took.inCells += spec.RunTime
	}
	return took
}

func BenchmarkQuickSpike(b *testing.B) {
	program := os.Getenv("KUBEFLEET_SPIKE")
	var usual, one, upstream timing
	for b.Loop() {
		usual.add(timeVerify(b, "--label-filter", "spike"))
		one.add(timeVerify(b, "--label-filter", "spike", "--parallel", "1"))
		if program != "" {
			upstream.add(timeUpstream(b, program))
		}
	}
	sums := map[string]time.Duration{"s": usual.whole, "s-in-cells": usual.inCells, "s/1-worker": one.whole, "s-in-cells/1-worker": one.inCells}
	if program != "" {
		sums["s/upstream"], sums["s-in-cells/upstream"] = upstream.whole, upstream.inCells
	}
	reportMeans(b, sums)
}

func BenchmarkQuickWarmLabel(b *testing.B) {
	// A cache of its own would lack the binaries, and a version of its own spares a developer's warm control plane.
	version := []string{"--kubernetes-version", "1.34"}
	for planes := 1; planes <= 2; planes++ {
		NewWithT(b).Expect(exec.CommandContext(b.Context(), binary, append([]string{"up", "--planes", strconv.Itoa(planes)}, version...)...).Run()).To(Succeed())
		for _, label := range []string{"core", "eligibility"} {
			b.Run(label+"/planes="+strconv.Itoa(planes), func(b *testing.B) {
				// The first run installs the CRDs.
				timeVerify(b, append(version, "--label-filter", label)...)
				benchmarkVerify(b, append(version, "--label-filter", label)...)
			})
		}
		NewWithT(b).Expect(exec.CommandContext(b.Context(), binary, append([]string{"down"}, version...)...).Run()).To(Succeed())
	}
}

// benchmarkMake leaves out compiling the suite, which it does first.
func benchmarkMake(b *testing.B, variables ...string) {
	verify := func(variables ...string) time.Duration {
		start := time.Now()
		output, err := exec.CommandContext(b.Context(), "make", append([]string{"-C", root, "verify-contract", "OUT=" + b.TempDir()}, variables...)...).CombinedOutput()
		NewWithT(b).Expect(err).NotTo(HaveOccurred(), "%s", output)
		return time.Since(start)
	}
	verify("CELL=claim/generation-stays")
	var sum time.Duration
	for b.Loop() {
		sum += verify(variables...)
	}
	reportMeans(b, map[string]time.Duration{"s": sum})
}

func BenchmarkWholeClaim(b *testing.B) { benchmarkMake(b, "CONTRACT=claim") }

func BenchmarkWholeDefault(b *testing.B) { benchmarkMake(b) }

func BenchmarkWholeHardened(b *testing.B) { benchmarkMake(b, "SUBJECT=hardened") }
