package reports

import (
	"bytes"
	"embed"
	"html/template"
	"slices"
	"strings"
	"sync"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"join": strings.Join, "plural": plural, "gapAnchor": gapAnchor, "clauseAnchor": clauseAnchor, "href": func(anchor string) string { return "#" + anchor },
	}).ParseFS(templateFiles, "templates/*"))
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
func (r *Report) HTML() ([]byte, error) { return r.html() }

// html links to the files that the caller knows to lie around the page.
func (r *Report) html(around ...siteLink) ([]byte, error) {
	p := page{Report: r, Around: around, anchors: r.cellAnchors(), Platform: r.Run.platform(), TotalsLine: r.totalsLine(), Notices: r.notices(), Cautions: r.cautions(), Facts: r.facts()}
	for _, outcome := range outcomes {
		if count := r.count(func(result Result) bool { return result.Outcome == outcome && !r.inOtherShard(result) }); count > 0 {
			p.Outcomes = append(p.Outcomes, tally{outcome, count})
		}
	}
	p.addFindings()
	for _, contract := range r.Contracts {
		p.Sections = append(p.Sections, p.section(contract))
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
	Around               []siteLink
	// anchors has one for each result.
	anchors []string
}

type tally struct {
	Outcome Outcome
	Count   int
}

// union appends what is not there yet.
func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
