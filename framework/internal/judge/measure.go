package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/reports"
)

// measure returns the scenario's figures, or nil if it asks for none. One that the history does not give is an error.
func (j *judgement) measure() *reports.Measurement {
	if len(j.Cell.Measures) == 0 {
		return nil
	}
	measurement := &reports.Measurement{}
	for _, cluster := range j.record.Clusters {
		measurement.Requests += cluster.Served
	}
	for _, name := range j.Cell.Measures {
		if samples := j.Contract.Latencies[name](j.history); len(samples) > 0 {
			measurement.Latencies = append(measurement.Latencies, summarizeLatency(name, samples))
		} else {
			j.cannotTell(fmt.Sprintf("there was no %s to measure", name))
		}
	}
	return measurement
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
