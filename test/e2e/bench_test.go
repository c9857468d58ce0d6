package e2e_test

import (
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/reports"
)

// timed runs the program to its end, and returns how long that took.
func timed(b *testing.B, arguments ...string) time.Duration {
	start := time.Now()
	output, err := exec.CommandContext(b.Context(), binary, arguments...).CombinedOutput()
	NewWithT(b).Expect(err).NotTo(HaveOccurred(), "%s", output)
	return time.Since(start)
}

func benchmarkVerify(b *testing.B, arguments ...string) {
	var all, inCells float64
	for out := b.TempDir(); b.Loop(); {
		all += timed(b, append([]string{"verify", "--out", out}, arguments...)...).Seconds()
		report, err := reports.Read(out + "/" + reports.JSONFile)
		NewWithT(b).Expect(err).NotTo(HaveOccurred())
		for _, result := range report.Results {
			inCells += result.DurationSeconds
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(all/float64(b.N), "s")
	// The sum says nothing when cells overlap.
	if inCells < all {
		b.ReportMetric(inCells/float64(b.N), "s-in-cells")
	}
}

// BenchmarkQuickStart compares a whole run of one cell with the start of a control plane alone.
func BenchmarkQuickStart(b *testing.B) {
	g := NewWithT(b)
	var bare, whole time.Duration
	for out := b.TempDir(); b.Loop(); {
		start := time.Now()
		cluster, err := clusters.Envtest{}.Create(b.Context(), "bare")
		bare += time.Since(start)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(cluster.Delete()).To(Succeed())
		whole += timed(b, "verify", "--out", out, "--cell", "claim/no-owner-reference")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bare.Seconds()/float64(b.N), "s-bare")
	b.ReportMetric(whole.Seconds()/bare.Seconds(), "times-bare")
}

func BenchmarkQuickSpike(b *testing.B) { benchmarkVerify(b, "--label-filter", "spike") }

func BenchmarkQuickWarmLabel(b *testing.B) {
	if !(clusters.Warm{}).Serving() {
		timed(b, "up")
		defer timed(b, "down")
	}
	// The first run installs the CRDs.
	timed(b, "verify", "--out", b.TempDir(), "--label-filter", "core")
	benchmarkVerify(b, "--label-filter", "core")
}

func BenchmarkWholeClaim(b *testing.B) { benchmarkVerify(b, "--contract", "claim") }

func BenchmarkWholeMatrix(b *testing.B) { benchmarkVerify(b, "--subject", "hardened") }
