package reports

import (
	"strings"

	"github.com/fleetproof/fleetproof/reports/internal/grid"
)

// section is a contract as report.html shows it.
type section struct {
	Contract
	// Aside is the one line of a contract that the subject does not declare.
	Aside string
	// Bounds qualify the verdicts of the roles that conform, by name.
	Bounds map[string]string
	// Reasons explain the verdicts, by the name of the role.
	Reasons   map[string][]reason
	Levels    []level
	Scenarios []*scenario
	Cells     int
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
	// Explained is true if the anchor is that of a finding. Otherwise it is the mark's own.
	Explained bool
}

// Glyph tells outcomes apart without colour.
func (m mark) Glyph() string { return m.Outcome.glyph() }

// Glyph is the key to the squares.
func (t tally) Glyph() string { return t.Outcome.glyph() }

var glyphs = map[Outcome]string{Passed: "✓", Failed: "✕", KnownGap: "G", GapClosed: "C", Error: "!", Unsupported: "–", NotRun: "·"}

func (o Outcome) glyph() string { return glyphs[o] }

func (p *page) section(contract Contract) section {
	s := section{Contract: contract, Levels: levels(contract.Clauses), Bounds: map[string]string{}, Reasons: map[string][]reason{}}
	for _, role := range contract.Roles {
		s.Bounds[role.Name], s.Reasons[role.Name] = p.boundOf(contract, role), p.reasons(contract, role)
	}
	if p.setAside(contract) {
		s.Aside = p.asideLine(contract)
	}
	byID := map[string]*scenario{}
	for index, result := range p.Results {
		if result.Contract != contract.Name || p.inOtherShard(result) {
			continue
		}
		id := grid.Parse(result.ID)
		if byID[id.Scenario] == nil {
			byID[id.Scenario] = &scenario{ID: id.Scenario, Title: result.plainTitle(), Marks: map[string][]mark{}}
			s.Scenarios = append(s.Scenarios, byID[id.Scenario])
		}
		byID[id.Scenario].add(id, result, p.anchors[index])
		s.Cells++
	}
	for _, scenario := range s.Scenarios {
		scenario.Grid = grid.New(scenario.Points)
	}
	return s
}

func (s *scenario) add(id grid.ID, result Result, anchor string) {
	m := mark{ID: result.ID, Fault: id.Fault, Outcome: result.Outcome, Keywords: result.keywords(), Anchor: anchor, Explained: result.hasFinding()}
	if result.plainTitle() != s.Title {
		m.Keywords += " " + result.plainTitle()
	}
	if note := joinSome(result.Message, result.notChecked()); note != "" && !m.Explained {
		s.Notes = union(s.Notes, []string{string(result.Outcome) + ": " + note})
	}
	if s.Marks[id.Point] == nil {
		s.Points = append(s.Points, id.Point)
	}
	s.Marks[id.Point] = append(s.Marks[id.Point], m)
}

// plainTitle can stand for a whole scenario, of which a gap may name only some cells.
func (r Result) plainTitle() string { return strings.TrimPrefix(r.Title, "KNOWN GAP: ") }
