package reports

import (
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/reports/internal/grid"
)

// section is a contract as report.html shows it.
type section struct {
	Contract
	// Aside is the one line of a contract that the subject does not declare.
	Aside string
	// Bounds qualify the verdicts of the roles that conform, by name.
	Bounds    map[string]string
	Levels    []level
	Scenarios []*scenario
	Cells     int
}

type level struct {
	Name    string
	Kept    int
	Clauses []Clause
}

type scenario struct {
	ID, Title string
	Points    []string
	// Marks holds each point's cell, with those that rerun it under a fault.
	Marks map[string][]mark
	// Grid is nil for a scenario with fewer than two axes.
	Grid *grid.Table
	// Notes say why cells were unsupported or not run.
	Notes []string
}

// mark is a cell drawn as a square.
type mark struct {
	ID, Fault, Anchor, Keywords string
	Outcome                     Outcome
}

// Glyph tells outcomes apart without colour.
func (m mark) Glyph() string { return m.Outcome.glyph() }

// Glyph is the key to the squares.
func (t tally) Glyph() string { return t.Outcome.glyph() }

var glyphs = map[Outcome]string{Passed: "✓", Failed: "✕", KnownGap: "G", GapClosed: "C", Error: "!", Unsupported: "–", NotRun: "·"}

func (o Outcome) glyph() string { return glyphs[o] }

func (r *Report) section(contract Contract) section {
	s := section{Contract: contract, Levels: levels(contract.Clauses), Bounds: map[string]string{}}
	for _, role := range contract.Roles {
		s.Bounds[role.Name] = r.boundOf(contract, role)
	}
	if r.setAside(contract) {
		s.Aside = r.asideLine(contract)
	}
	byID := map[string]*scenario{}
	for index, result := range r.Results {
		if result.Contract != contract.Name || r.inOtherShard(result) {
			continue
		}
		id := grid.Parse(result.ID)
		if byID[id.Scenario] == nil {
			byID[id.Scenario] = &scenario{ID: id.Scenario, Title: result.plainTitle(), Marks: map[string][]mark{}}
			s.Scenarios = append(s.Scenarios, byID[id.Scenario])
		}
		byID[id.Scenario].add(id, result, index)
		s.Cells++
	}
	for _, scenario := range s.Scenarios {
		scenario.Grid = grid.New(scenario.Points)
	}
	return s
}

func (s *scenario) add(id grid.ID, result Result, index int) {
	m := mark{ID: result.ID, Fault: id.Fault, Outcome: result.Outcome, Keywords: result.keywords()}
	if result.plainTitle() != s.Title {
		m.Keywords += " " + result.plainTitle()
	}
	if result.hasFinding() {
		m.Anchor = anchor(index)
	} else if note := joinSome(result.Message, result.notChecked()); note != "" {
		s.Notes = union(s.Notes, []string{string(result.Outcome) + ": " + note})
	}
	if s.Marks[id.Point] == nil {
		s.Points = append(s.Points, id.Point)
	}
	s.Marks[id.Point] = append(s.Marks[id.Point], m)
}

// plainTitle can stand for a whole scenario, of which a gap may name only some cells.
func (r Result) plainTitle() string { return strings.TrimPrefix(r.Title, "KNOWN GAP: ") }

func levels(clauses []Clause) []level {
	all := []level{{Name: "MUST"}, {Name: "SHOULD"}}
	for _, clause := range clauses {
		i := slices.IndexFunc(all, func(l level) bool { return l.Name == clause.Level })
		if i < 0 {
			i, all = len(all), append(all, level{Name: clause.Level})
		}
		all[i].Clauses = append(all[i].Clauses, clause)
		if clause.Verdict == Kept {
			all[i].Kept++
		}
	}
	return slices.DeleteFunc(all, func(l level) bool { return len(l.Clauses) == 0 })
}
