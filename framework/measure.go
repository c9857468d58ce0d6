package framework

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/reports"
)

// isMeasurement is true for a case that loads the subject, which need not come to rest under that.
func (c *Case) isMeasurement() bool { return len(c.cell.Measures) > 0 }

// measure adds the scenario's figures to the result, and returns a doubt for each that the history does not give.
func (t *trial) measure() (doubts []string) {
	if !t.isMeasurement() {
		return nil
	}
	t.result.Measurement = &reports.Measurement{}
	for _, track := range t.tracks {
		t.result.Measurement.Requests += track.tap.Served()
	}
	for _, name := range t.cell.Measures {
		if samples := t.contract.Latencies[name](t.history); len(samples) > 0 {
			t.result.Measurement.Latencies = append(t.result.Measurement.Latencies, summarizeLatency(name, samples))
		} else {
			doubts = append(doubts, fmt.Sprintf("there was no %s to measure", name))
		}
	}
	return doubts
}

// summarizeLatency takes percentiles by nearest rank, so each is a time that was seen.
func summarizeLatency(name string, samples []time.Duration) reports.Latency {
	slices.Sort(samples)
	percentile := func(percent int) float64 {
		return float64(samples[(len(samples)*percent+99)/100-1].Round(100*time.Microsecond).Microseconds()) / 1e6
	}
	return reports.Latency{
		Name: name, Samples: len(samples),
		P50Seconds: percentile(50), P90Seconds: percentile(90), P99Seconds: percentile(99), MaxSeconds: percentile(100),
	}
}
