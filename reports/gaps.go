package reports

import (
	"cmp"
	"slices"
)

// openGap is a known gap and the cells in which it was seen.
type openGap struct {
	Gap
	// Clauses are those that it breaks, and Level is that of the strongest.
	Clauses []string
	Level   string
	cells   []Result
}

// openGaps returns those that break a MUST first.
func (r *Report) openGaps() (gaps []openGap) {
	for _, result := range r.Results {
		for _, gap := range result.seenGaps() {
			gaps = addGap(gaps, gap, result)
		}
	}
	for i := range gaps {
		gap := &gaps[i]
		for _, cell := range gap.cells {
			broken := cell.brokenUnder(gap.ID)
			if gap.Clauses = union(gap.Clauses, broken); gap.Level != must {
				gap.Level = r.levelOf(cell.Contract, broken)
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b openGap) int { return cmp.Compare(a.Level, b.Level) })
	return gaps
}

func addGap(gaps []openGap, gap Gap, cell Result) []openGap {
	i := slices.IndexFunc(gaps, func(open openGap) bool { return open.ID == gap.ID })
	if i < 0 {
		i, gaps = len(gaps), append(gaps, openGap{Gap: gap})
	}
	gaps[i].cells = append(gaps[i].cells, cell)
	return gaps
}

// seenGaps leaves out the gaps that name the cell but explain none of its failures.
func (r Result) seenGaps() []Gap {
	return slices.DeleteFunc(slices.Clone(r.Gaps), func(gap Gap) bool { return len(r.brokenUnder(gap.ID)) == 0 })
}

// brokenUnder returns the clauses whose breach a gap explains or, given no id, that none explains.
func (r Result) brokenUnder(gap string) (clauses []string) {
	for _, failure := range r.Failures {
		if failure.Gap == gap && !slices.Contains(clauses, failure.Clause) {
			clauses = append(clauses, failure.Clause)
		}
	}
	return clauses
}
