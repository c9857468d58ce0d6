package reports

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"

	"github.com/fleetproof/fleetproof/reports/internal/sequence"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"join": strings.Join, "plural": plural}).ParseFS(templateFiles, "templates/*"))
})

func execute(name string, data any) ([]byte, error) {
	var text bytes.Buffer
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		return nil, err
	}
	// Control characters in users' text would be invalid in SVG, and would steer a terminal that is shown the page.
	return []byte(Printable(strings.ReplaceAll(text.String(), "\r\n", "\n"))), nil
}

// HTML renders a summarized report as one page that needs no other file.
func (r *Report) HTML() ([]byte, error) {
	p := page{Report: r, Platform: r.Run.platform(), TotalsLine: r.totalsLine(), Notices: r.notices(), Cautions: r.cautions(), Facts: r.facts()}
	for _, outcome := range outcomes {
		if count := r.count(func(result Result) bool { return result.Outcome == outcome && !r.inOtherShard(result) }); count > 0 {
			p.Outcomes = append(p.Outcomes, tally{outcome, count})
		}
	}
	p.addFindings()
	for _, contract := range r.Contracts {
		p.Sections = append(p.Sections, r.section(contract))
	}
	return execute("report.html", p)
}

// page is what report.html shows.
type page struct {
	*Report
	Platform, TotalsLine string
	Notices, Cautions    []string
	Facts                []fact
	Outcomes             []tally
	Failures             []finding
	Gaps                 []gapFindings
	Sections             []section
}

type tally struct {
	Outcome Outcome
	Count   int
}

// finding is a cell with something to explain. Without an Anchor it only links to where that is done.
type finding struct {
	Result
	Anchor, SeeAnchor string
	Gist, Keywords    string
	Open              bool
	Diagram           *sequence.Diagram
}

type gapFindings struct {
	Gap
	URL     string
	Clauses []string
	// Cells are shown at once, and More behind a fold.
	Cells, More []finding
}

func (r Result) hasFinding() bool { return r.needsAttention() || len(r.seenGaps()) > 0 }

// NotChecked names the checks that were left unmade.
func (f finding) NotChecked() string { return f.notChecked() }

// TimelineCut says how much the timeline leaves out.
func (f finding) TimelineCut() string { return f.timelineCut() }

func anchor(index int) string { return fmt.Sprintf("cell-%d", index) }

// addFindings explains each cell once: as a failure, or else under the first gap seen in it.
func (p *page) addFindings() {
	// A gap can show in hundreds of cells whose diagrams are alike.
	const openFailures, diagramsPerGap = 3, 5
	for index, result := range p.Results {
		cell := finding{Result: result, Anchor: anchor(index), Gist: result.gist(), Keywords: result.Title + " " + result.keywords()}
		if result.needsAttention() {
			cell.Diagram, cell.Open = diagram(result.Timeline), len(p.Failures) < openFailures
			p.Failures = append(p.Failures, cell)
			cell = cell.reference()
		}
		for _, seen := range result.seenGaps() {
			gap := p.gap(seen)
			gap.Clauses = union(gap.Clauses, result.brokenUnder(seen.ID))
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

func (p *page) gap(gap Gap) *gapFindings {
	i := slices.IndexFunc(p.Gaps, func(known gapFindings) bool { return known.ID == gap.ID })
	if i < 0 {
		i, p.Gaps = len(p.Gaps), append(p.Gaps, gapFindings{Gap: gap, URL: gap.webLink()})
	}
	return &p.Gaps[i]
}

// union appends what is not there yet.
func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// gist says in a line why a cell did not pass.
func (r Result) gist() string {
	i := slices.IndexFunc(r.Failures, func(failure Failure) bool { return failure.Gap == "" || r.Outcome == KnownGap })
	if i < 0 {
		return firstLine(r.Message)
	}
	return fmt.Sprintf("%s at %s: %s", r.Failures[i].Clause, r.Failures[i].Check, firstLine(r.Failures[i].Seen))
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
			Refused: strings.HasPrefix(event.Action, "tried to "),
		}
		if step.Refused || slices.Contains([]string{"created", "updated", "deleted", "removed"}, event.Action) {
			// A role may be named hub too.
			step.Server = cmp.Or(event.Cluster, "hub") + " API"
		}
		steps = append(steps, step)
	}
	return sequence.New(steps)
}
