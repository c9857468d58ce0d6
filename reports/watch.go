package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// RejectShortWatches turns into an error each result that took a silence for rest when one of its
// roles was seen, in any cell of the contract, to act after a longer one. It leaves a failure as it
// is, since waiting longer would not undo that. It then summarizes the report, and may be called again.
func (r *Report) RejectShortWatches() {
	silences := r.longestSilences()
	for i := range r.Results {
		result := &r.Results[i]
		if !result.judged() || result.Outcome == Failed || result.WatchedSeconds <= 0 || len(result.Roles) == 0 {
			continue
		}
		longest := silences[result.Contract]
		role := slices.MaxFunc(result.Roles, func(a, b string) int { return cmp.Compare(longest[a], longest[b]) })
		if result.WatchedSeconds < longest[role] {
			result.Outcome = Error
			result.Message = fmt.Sprintf("the cell took %s of silence for rest, but role %s was seen to act after %s of silence; %s",
				secondsDown(result.WatchedSeconds), role, secondsUp(longest[role]), reactsWithinAdvice(longest[role]))
		}
	}
	r.Summarize()
}

// longestSilences returns seconds by contract and role.
func (r *Report) longestSilences() map[string]map[string]float64 {
	longest := map[string]map[string]float64{}
	for _, result := range r.Results {
		for role, silence := range result.Silences {
			if longest[result.Contract] == nil {
				longest[result.Contract] = map[string]float64{}
			}
			longest[result.Contract][role] = max(longest[result.Contract][role], silence)
		}
	}
	return longest
}

// watch is how far a role's cells, or those of several roles and reports, show that something does not happen.
type watch struct {
	// recorded and unrecorded tell whether any of the reports does, and does not, hold the times.
	recorded, unrecorded bool
	notThorough          bool
	// shortest is the least silence that passed for rest, or zero if no process ran.
	shortest float64
	// undeclared is the longest silence before an action, if that is more than the subject's reactsWithin.
	undeclared float64
}

func (r *Report) watchOf(contract Contract, role string) watch {
	w := watch{recorded: contract.recordsChecks(), unrecorded: !contract.recordsChecks(), notThorough: !r.Run.Thorough}
	declared := r.Subject.reactsWithin().Seconds()
	for _, result := range r.Results {
		if result.Contract != contract.Name {
			continue
		}
		if slices.Contains(result.Roles, role) {
			w.shortest = leastPositive(w.shortest, result.WatchedSeconds)
		}
		if silence := result.Silences[role]; silence > declared+roundingError {
			w.undeclared = max(w.undeclared, silence)
		}
	}
	return w
}

// reactsWithin is zero when the subject declares none.
func (s Subject) reactsWithin() (declared time.Duration) {
	if s.Config != nil {
		declared, _ = time.ParseDuration(s.Config.ReactsWithin)
	}
	return declared
}

// and keeps the weaker claim of the two.
func (w watch) and(other watch) watch {
	return watch{
		recorded: w.recorded || other.recorded, unrecorded: w.unrecorded || other.unrecorded, notThorough: w.notThorough || other.notThorough,
		shortest: leastPositive(w.shortest, other.shortest), undeclared: max(w.undeclared, other.undeclared),
	}
}

func leastPositive(a, b float64) float64 {
	if a <= 0 || b <= 0 {
		return max(a, b)
	}
	return min(a, b)
}

// bound qualifies the verdict conformant. It is empty for reports that do not hold the times.
func (w watch) bound() string {
	mode := "thorough"
	if w.notThorough {
		mode = "not thorough"
	}
	switch {
	case !w.recorded:
		return ""
	case w.unrecorded:
		return "absences watched for a time that not every report gives, " + mode
	case w.shortest == 0:
		return "no process ran, so no absence was watched, " + mode
	}
	return "absences watched for at least " + secondsDown(w.shortest) + ", " + mode
}

// advice is empty unless the subject should declare a longer reactsWithin.
func (w watch) advice() string {
	if w.undeclared == 0 {
		return ""
	}
	return "seen to act after " + secondsUp(w.undeclared) + " of silence; " + reactsWithinAdvice(w.undeclared)
}

// boundOf is empty for any verdict but conformant.
func (r *Report) boundOf(contract Contract, role Role) string {
	if role.Verdict != Conformant {
		return ""
	}
	return r.watchOf(contract, role.Name).bound()
}

// boundedVerdict is a role's verdict, followed by its bound if it has one.
func (r *Report) boundedVerdict(contract Contract, role Role) string {
	if bound := r.boundOf(contract, role); bound != "" {
		return fmt.Sprintf("%s (%s)", role.Verdict, bound)
	}
	return string(role.Verdict)
}

// roundingError keeps a product such as 1.5 times 0.2 from being rounded up to 0.4.
const roundingError = 1e-9

// reactsWithinAdvice leaves a margin, as the next run may be slower.
func reactsWithinAdvice(silence float64) string {
	const margin = 1.5
	return "declare reactsWithin: " + seconds(max(math.Ceil(silence*margin*10-roundingError), 1)/10)
}

// A watch is rounded down and a silence up, so that neither flatters the run and two that differ never look equal.
func secondsDown(value float64) string { return seconds(math.Floor(value*1000+roundingError) / 1000) }
func secondsUp(value float64) string   { return seconds(math.Ceil(value*1000-roundingError) / 1000) }

func seconds(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) + "s" }
