package explore

import (
	"context"
	"slices"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// shrink removes runs of moves, halving their length, for as long as the same check still fails.
// A finding is returned even with an error, as far as it had been shrunk.
func (e *explorer) shrink(ctx context.Context, f field, draft matrix.Draft, result reports.Result) (*Finding, error) {
	target := result.Failures[slices.IndexFunc(result.Failures, func(failure reports.Failure) bool { return failure.Gap == "" })]
	draft.Title = "Explored: " + target.Expected
	if f.contract.Clause(target.Clause).Role == f.role {
		draft.Clause = target.Clause
	}
	finding := &Finding{Result: result, Steps: len(draft.Moves) + 1}
	var err error
	if finding.Scenario, _, err = f.contract.Write(draft); err != nil {
		return nil, err
	}
	fails := func(candidate matrix.Draft) bool {
		// A move may refer to an object that one of those which have gone had saved.
		if _, _, invalid := f.contract.Write(candidate); err != nil || invalid != nil {
			return false
		}
		var file matrix.File
		file, result, err = e.try(ctx, f, candidate)
		same := slices.ContainsFunc(result.Failures, func(failure reports.Failure) bool {
			return failure.Gap == "" && failure.Check == target.Check && failure.Clause == target.Clause
		})
		if same {
			draft, finding.Scenario, finding.Result, finding.Steps = candidate, file, result, len(candidate.Moves)+1
		}
		return same
	}
	if paced := draft; !paced.Paced {
		paced.Paced = true
		fails(paced)
	}
	for length := max(len(draft.Moves)/2, 1); length > 0 && err == nil; {
		before := len(draft.Moves)
		for end := len(draft.Moves); end >= length; end = min(end-length, len(draft.Moves)) {
			candidate := draft
			candidate.Moves = withoutStrayLifts(slices.Concat(draft.Moves[:end-length], draft.Moves[end:]))
			if fails(candidate) {
				e.say("shrunk to %d steps", finding.Steps)
			}
		}
		// Single moves are tried until none can go, since removing one may free another.
		if length > 1 || len(draft.Moves) == before {
			length /= 2
		}
	}
	for range Replays {
		if fails(draft) {
			finding.Reproduced++
		}
	}
	return finding, err
}
