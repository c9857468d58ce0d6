package reports

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Markdown renders the report for people.
func (r *Report) Markdown() string {
	m := &markdown{}
	m.line("# Compliance report: %s %s\n", r.Subject.Name, r.Subject.Version)
	m.line("%s.\n", r.totalsLine())
	if r.Run.Partial {
		m.line("**%s**\n", partialNotice)
	}
	if r.Run.Error != "" {
		m.line("The run ended early:\n")
		m.code(r.Run.Error)
	}
	m.header("Contract", "Role", "Played by", "Verdict")
	for _, contract := range r.Contracts {
		for _, role := range contract.Roles {
			m.row(contract.Name, role.Name, role.player(), string(role.Verdict))
		}
	}
	r.markdownFailures(m)
	r.markdownGaps(m)
	for _, contract := range r.Contracts {
		m.line("\n## Clauses of %s: %s\n", contract.Name, contract.Title)
		m.header("Clause", "Level", "Verdict", "Promise", "Source")
		for _, clause := range contract.Clauses {
			m.row(clause.ID, clause.Level, string(clause.Verdict), clause.Text, clause.Source)
		}
	}
	r.markdownRun(m)
	m.line("## Cells\n")
	m.header("Cell", "Outcome", "Clauses", "Seconds", "Note")
	for _, result := range r.Results {
		note, _, _ := strings.Cut(result.Message, "\n")
		m.row(result.ID, string(result.Outcome), strings.Join(result.Clauses, ", "), fmt.Sprintf("%.2f", result.DurationSeconds), note)
	}
	return m.String()
}

func (r *Report) markdownFailures(m *markdown) {
	for _, result := range r.Results {
		if result.needsAttention() {
			m.line("\n## %s: %s\n", strings.ToUpper(string(result.Outcome)), result.ID)
			m.code(result.Explain())
		}
	}
}

func (r *Report) markdownGaps(m *markdown) {
	for _, gap := range r.openGaps() {
		m.line("\n## KNOWN GAP: %s\n", gap.ID)
		m.line("Reason: %s\n", gap.Reason)
		if link, err := url.Parse(gap.Link); err == nil && (link.Scheme == "https" || link.Scheme == "http") && !strings.ContainsAny(gap.Link, "<> \n") {
			fmt.Fprintf(&m.Builder, "See <%s>\n\n", link)
		} else {
			m.line("See %s\n", gap.Link)
		}
		for _, result := range gap.cells {
			m.line("- %s", result.ID)
		}
		m.line("")
		m.code(gap.cells[0].Explain())
	}
}

func (r *Report) markdownRun(m *markdown) {
	m.line("\n## Run\n")
	m.header("What", "Value")
	m.row("Harness", "fleetproof "+r.Run.HarnessVersion)
	m.row("Kubernetes", r.Run.KubernetesVersion+" on "+r.Run.Backend)
	m.row("Started", fmt.Sprintf("%s, and took %.1f s", r.Run.StartedAt.UTC().Format("2006-01-02 15:04:05 UTC"), r.Run.DurationSeconds))
	m.row("Mode", fmt.Sprintf("thorough: %t, faults: %t", r.Run.Thorough, r.Run.Faults))
	filter := r.Run.Filter
	narrowing := slices.Concat(filter.Contracts, []string{filter.Label}, filter.Cells, filter.Scenarios)
	m.row("Filter", cmp.Or(strings.TrimSpace(strings.Join(narrowing, " ")), "none"))
	for _, contract := range r.Contracts {
		m.row("Contract "+contract.Name, "version "+contract.Version+", CRDs "+contract.CRDDigest)
	}
	for _, binary := range r.Subject.Binaries {
		m.row("Process "+binary.Process, binary.File+" "+binary.Digest)
	}
	m.line("\nTo repeat it:\n")
	m.code(r.Run.Command)
}

// markdown escapes every value that it is given, so that users' text stays text.
type markdown struct{ strings.Builder }

var (
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@]")
	backticks = regexp.MustCompile("`+")
)

func escape(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(printable(text)), " "), `\$0`)
}

func (m *markdown) line(format string, values ...string) {
	escaped := make([]any, len(values))
	for i, value := range values {
		escaped[i] = escape(value)
	}
	fmt.Fprintf(&m.Builder, format+"\n", escaped...)
}

func (m *markdown) row(cells ...string) { m.line(strings.Repeat("| %s ", len(cells))+"|", cells...) }

func (m *markdown) header(titles ...string) {
	m.row(titles...)
	m.line(strings.Repeat("|---", len(titles)) + "|")
}

// code fences text with more backticks than it holds in a row.
func (m *markdown) code(text string) {
	length := 3
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	fence := strings.Repeat("`", length)
	fmt.Fprintf(&m.Builder, "%stext\n%s\n%s\n\n", fence, strings.TrimRight(printable(text), "\n"), fence)
}
