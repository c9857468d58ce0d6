package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/reports/internal/sequence"
)

// finding is a cell with something to explain. Without an Anchor it only links to where that is done.
type finding struct {
	Result
	Anchor, SeeAnchor string
	Gist, Keywords    string
	Open              bool
	// Position is the N of the #cell-N links that earlier releases made.
	Position int
	Diagram  *sequence.Diagram
}

type gapFindings struct {
	openGap
	URL string
	// Cells are shown at once, and More behind a fold.
	Cells, More []finding
}

func (r Result) hasFinding() bool { return r.needsAttention() || len(r.seenGaps()) > 0 }

// NotChecked names the checks that were left unmade.
func (f finding) NotChecked() string { return f.notChecked() }

// ChartView is nil for a cell without a chart.
func (f finding) ChartView() *chartView { return f.Chart.view() }

// TimelineCut says how much the timeline leaves out.
func (f finding) TimelineCut() string { return f.timelineCut() }

// refusal matches the detail of a request that failed with a message. Conflicts and missing objects are routine.
var refusal = regexp.MustCompile(`^(400|403|413|422|500): `)

// Refusals are often why an object that was expected is not there.
func (f finding) Refusals() (lines []string) {
	for _, event := range f.Timeline {
		if event.refused() && refusal.MatchString(event.Detail) {
			detail, _, _ := strings.Cut(event.Detail, " (and ")
			lines = union(lines, []string{event.Actor + " " + event.deed() + ": " + detail})
		}
	}
	return lines
}

func (e Event) refused() bool { return strings.HasPrefix(e.Action, "tried to ") }

var quotedLog = regexp.MustCompile(`^\S+ logged "`)

// Retold reports whether the failure quotes a line of a log that the message gives in a readable form.
func (f finding) Retold(failure Failure) bool { return f.retells(failure) }

func (r Result) retells(failure Failure) bool {
	return r.Message != "" && quotedLog.MatchString(failure.Seen)
}

// addFindings explains each cell once: as a failure, or else under the first gap seen in it.
func (p *page) addFindings() {
	// A gap can show in hundreds of cells whose diagrams are alike.
	const openFailures, diagramsPerGap = 3, 5
	for _, gap := range p.openGaps() {
		p.Gaps = append(p.Gaps, gapFindings{openGap: gap, URL: gap.webLink()})
	}
	for index, result := range p.Results {
		if !result.hasFinding() {
			continue
		}
		cell := finding{Result: result, Anchor: p.anchors[index], Position: index, Gist: result.gist(), Keywords: result.Title + " " + result.keywords()}
		if result.needsAttention() {
			cell.Diagram, cell.Open = diagram(result.Timeline), len(p.Failures) < openFailures
			p.Failures = append(p.Failures, cell)
			cell = cell.reference()
		}
		for _, seen := range result.seenGaps() {
			gap := &p.Gaps[slices.IndexFunc(p.Gaps, func(gap gapFindings) bool { return gap.ID == seen.ID })]
			if len(gap.Cells) < diagramsPerGap {
				if cell.Anchor != "" {
					cell.Diagram = diagram(result.Timeline)
				}
				gap.Cells = append(gap.Cells, cell)
			} else {
				gap.More = append(gap.More, cell)
			}
			cell = cell.reference()
		}
	}
}

func (f finding) reference() finding {
	f.SeeAnchor, f.Anchor = cmp.Or(f.Anchor, f.SeeAnchor), ""
	return f
}

// gist says in a line why a cell did not pass.
func (r Result) gist() string {
	i := slices.IndexFunc(r.Failures, func(failure Failure) bool { return failure.Gap == "" || r.Outcome == KnownGap })
	if i < 0 {
		return firstLine(r.Message)
	}
	seen := r.Failures[i].Seen
	if r.retells(r.Failures[i]) {
		seen = r.Message
	}
	return fmt.Sprintf("%s at %s: %s", r.Failures[i].Clause, r.Failures[i].Check, firstLine(seen))
}

// keywords are what the text filter matches besides the id and the title.
func (r Result) keywords() string {
	words := slices.Concat(r.Clauses, r.Labels)
	for _, failure := range r.Failures {
		words = union(words, []string{failure.Clause, failure.Gap})
	}
	return strings.Join(words, " ")
}

func diagram(timeline []Event) *sequence.Diagram {
	var steps []sequence.Step
	for _, event := range timeline {
		step := sequence.Step{
			Time: fmt.Sprintf("%.3fs", event.Seconds), Actor: event.Actor, Text: event.Actor + " " + event.deed(), Detail: event.Detail,
			Refused: event.refused(),
		}
		if step.Refused || slices.Contains([]string{"created", "updated", "deleted", "removed"}, event.Action) {
			// A role may be named hub too.
			step.Server = cmp.Or(event.Cluster, "hub") + " API"
		}
		steps = append(steps, step)
	}
	return sequence.New(steps)
}
