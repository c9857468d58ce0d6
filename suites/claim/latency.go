package claim

import (
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// latency measures, for each claim event that counts, the time since its cause came about and stayed so.
// An event without that cause has no latency.
func latency(counts func(claimEvent) bool, cause func([]selection.Demand) bool) framework.Latency {
	return func(cell *history.Cell) (samples []time.Duration) {
		c := history.Derive(cell, readHistory)
		for _, t := range c.indexes {
			s := c.pick(t)
			for _, e := range s.claimEvents() {
				if !counts(e) {
					continue
				}
				if first := s.causedBy(e, cause); first < e.index {
					// Watches of different kinds overtake each other.
					samples = append(samples, max(e.At.Sub(s.entries[first].At), 0))
				}
			}
		}
		return samples
	}
}

// causedBy returns the index of the entry since which the claim's selectors have met a condition, or the event's own if they do not.
func (s *policyHistory) causedBy(e claimEvent, cause func([]selection.Demand) bool) int {
	c := s.entries[e.index].claim
	first := e.index
	for ; first > 0; first-- {
		w := s.states[first]
		p := w.policyOf(c)
		if p == nil || (e.before == nil && w.hasClaim(p)) {
			break
		}
		if demands, _ := demandsFor(c, p, w.fleet(), s.whole.gate(s.entries[first-1].At)); !cause(demands) {
			break
		}
	}
	return first
}

func wantsClaim(demands []selection.Demand) bool {
	return slices.ContainsFunc(demands, selection.Demand.WantsClaim)
}

func isSatisfied(demands []selection.Demand) bool {
	return slices.ContainsFunc(demands, selection.Demand.Satisfied)
}
