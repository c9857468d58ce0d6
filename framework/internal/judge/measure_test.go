package judge

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestPercentilesAreByNearestRank(t *testing.T) {
	g := NewWithT(t)
	var samples []time.Duration
	for n := 150; n > 0; n-- {
		samples = append(samples, time.Duration(n)*time.Second)
	}
	g.Expect(summarizeLatency("a", samples)).To(Equal(reports.Latency{Name: "a", Samples: 150, P50Seconds: 75, P90Seconds: 135, P99Seconds: 149, MaxSeconds: 150}))
	g.Expect(summarizeLatency("b", []time.Duration{1234 * time.Microsecond})).
		To(Equal(reports.Latency{Name: "b", Samples: 1, P50Seconds: 0.0012, P90Seconds: 0.0012, P99Seconds: 0.0012, MaxSeconds: 0.0012}))
}
