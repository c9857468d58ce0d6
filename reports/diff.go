package reports

import (
	"cmp"
	"fmt"
	"slices"
)

// Diff is what changed from one report to another, cell by cell.
type Diff struct {
	older, newer                    *Report
	regressions, fixed, lost, added []change
	opened, closed                  []openGap
}

// change has a zero result on the side whose report lacks the cell.
type change struct{ before, after Result }

// Compare matches the cells of two summarized reports by id.
func Compare(older, newer *Report) *Diff {
	d := &Diff{older: older, newer: newer}
	oldIDs, before := older.byID()
	newIDs, after := newer.byID()
	for _, id := range newIDs {
		if previous, existed := before[id]; existed {
			d.compare(change{previous, after[id]})
		} else if !newer.inOtherShard(after[id]) {
			d.added = append(d.added, change{after: after[id]})
		}
	}
	for _, id := range oldIDs {
		if before[id].judged() && !after[id].judged() {
			d.lost = append(d.lost, change{before[id], after[id]})
		}
	}
	// A long list is cut short, so what did not pass goes first.
	slices.SortStableFunc(d.added, func(a, b change) int { return b.after.gravity() - a.after.gravity() })
	return d
}

// byID keeps the worst result of a cell that was repeated.
func (r *Report) byID() (ids []string, results map[string]Result) {
	results = map[string]Result{}
	for _, result := range r.Results {
		earlier, repeated := results[result.ID]
		if !repeated {
			ids = append(ids, result.ID)
		}
		if !repeated || result.gravity() > earlier.gravity() {
			results[result.ID] = result
		}
	}
	return ids, results
}

func (r Result) gravity() int {
	return slices.Index([]Outcome{Passed, Unsupported, NotRun, GapClosed, KnownGap, Error, Failed}, r.Outcome)
}

// judged reports whether the cell says anything about the subject.
func (r Result) judged() bool {
	return r.Outcome == Passed || r.Outcome == Failed || r.Outcome == KnownGap || r.Outcome == GapClosed
}

func (d *Diff) compare(c change) {
	before, after := c.before, c.after
	clean := after.Outcome == Passed || (after.Outcome == GapClosed && len(after.Failures) == 0)
	switch {
	case after.Outcome == Failed && (before.Outcome != Failed || !containsAll(before.brokenUnder(""), after.brokenUnder(""))):
		d.regressions = append(d.regressions, c)
	case before.Outcome == Failed && clean:
		d.fixed = append(d.fixed, c)
	case !before.judged() && clean:
		d.added = append(d.added, c)
	}
	// A gap that now excuses one more clause has opened too.
	for _, gap := range after.seenGaps() {
		if !containsAll(before.brokenUnder(gap.ID), after.brokenUnder(gap.ID)) {
			d.opened = addGap(d.opened, gap, after)
		}
	}
	// A cell that failed may have stopped short of where a gap shows.
	if !after.judged() || after.Outcome == Failed {
		return
	}
	for _, gap := range before.seenGaps() {
		if len(after.brokenUnder(gap.ID)) == 0 {
			d.closed = addGap(d.closed, gap, after)
		}
	}
}

func containsAll(list, items []string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(list, item) })
}

// ExitCode is ExitFailed for a regression or a gap opened. Otherwise it is ExitUnknown when the
// newer run had an error, or ended early, in a cell that the older one judged.
func (d *Diff) ExitCode() int {
	switch {
	case len(d.regressions)+len(d.opened) > 0:
		return ExitFailed
	case slices.ContainsFunc(d.lost, d.undecided):
		return ExitUnknown
	}
	return ExitOK
}

// LostCoverage returns a line for each cell that the older report judged and that is now unsupported,
// not run or absent, and for each clause that passed and is now untested, incomplete or absent.
func (d *Diff) LostCoverage() (lines []string) {
	for _, c := range d.lost {
		if c.after.Outcome != Error {
			lines = append(lines, fmt.Sprintf("cell %s was %s, and is %s", c.before.ID, c.before.Outcome, cmp.Or(c.after.Outcome, "absent")))
		}
	}
	for _, contract := range d.older.Contracts {
		now := map[string]Verdict{}
		for _, clause := range d.newer.contract(contract.Name).Clauses {
			now[clause.ID] = clause.Verdict
		}
		for _, clause := range contract.Clauses {
			if verdict := now[clause.ID]; clause.Verdict == Kept && (verdict == Untested || verdict == Incomplete || verdict == "") {
				lines = append(lines, fmt.Sprintf("clause %s of %s was passed, and is %s", clause.ID, contract.Name, cmp.Or(verdict, "absent")))
			}
		}
	}
	return lines
}

func (d *Diff) undecided(c change) bool {
	return c.after.Outcome == Error || (c.after.Outcome == NotRun && !d.newer.inOtherShard(c.after))
}
