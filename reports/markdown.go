package reports

import (
	"fmt"
	"regexp"
	"strings"
)

// Markdown renders the report for people.
func (r *Report) Markdown() string {
	m := &markdown{linked: map[string]bool{}}
	m.line("# Compliance report: %s %s\n", r.Subject.Name, r.Subject.Version)
	m.line("%s.\n", r.totalsLine())
	for _, notice := range r.notices() {
		m.line("**%s**\n", notice)
	}
	if r.Run.Error != "" {
		m.line("The run ended early:\n")
		m.code(r.Run.Error)
	}
	m.header("Contract", "Role", "Played by", "Verdict")
	for _, contract := range r.Contracts {
		if r.setAside(contract) {
			m.row(contract.Name, "", "", r.asideLine(contract))
			continue
		}
		for _, role := range contract.Roles {
			m.row(contract.label(), role.Name, role.player(), r.boundedVerdict(contract, role))
		}
	}
	for _, caution := range r.cautions() {
		m.line("\n%s", caution)
	}
	r.markdownReasons(m)
	r.markdownFailures(m)
	r.markdownGaps(m)
	for _, contract := range r.Contracts {
		r.markdownClauses(m, contract)
	}
	r.markdownRun(m)
	r.markdownCells(m)
	return withoutCommands(m.String())
}

func (r *Report) markdownReasons(m *markdown) {
	for _, contract := range r.Contracts {
		for _, role := range contract.Roles {
			reasons := r.reasons(contract, role)
			if len(reasons) == 0 || r.setAside(contract) {
				continue
			}
			m.line("\nRole %s of %s is **%s**:\n", role.Name, contract.label(), string(role.Verdict))
			for _, reason := range reasons {
				m.item(reason)
			}
		}
	}
}

func (r *Report) markdownFailures(m *markdown) {
	for _, result := range r.Results {
		if result.needsAttention() {
			m.targetAbove(cellAnchor(result.ID))
			m.line("\n## %s: %s\n", strings.ToUpper(string(result.Outcome)), result.ID)
			m.code(result.Explain())
		}
	}
}

func (r *Report) markdownGaps(m *markdown) {
	for _, gap := range r.openGaps() {
		m.targetAbove(gapAnchor(gap.ID))
		m.line("\n## KNOWN GAP: %s\n", gap.ID)
		m.line("Level: **%s** (%s)\n", gap.Level, strings.Join(gap.Clauses, ", "))
		m.line("Reason: %s\n", gap.Reason)
		if link := gap.webLink(); link != "" {
			fmt.Fprintf(&m.Builder, "See <%s>\n\n", link)
		} else if gap.Link != "" {
			m.line("See %s\n", gap.Link)
		}
		for _, result := range gap.cells {
			m.line("- %s", joinSome(result.ID, result.notChecked()))
		}
		m.line("")
		m.code(gap.cells[0].Explain())
	}
}

func (r *Report) markdownClauses(m *markdown, contract Contract) {
	m.line("\n## Clauses of %s: %s\n", contract.label(), contract.Title)
	if r.setAside(contract) {
		m.line("<details><summary>Not declared by the subject</summary>\n")
		defer m.line("\n</details>")
	}
	for _, level := range levels(contract.Clauses) {
		m.line("%s: %s.\n", level.Name, level.Counts())
	}
	m.header("Clause", "Level", "Verdict", "Promise", "Source")
	for _, clause := range contract.Clauses {
		m.targetRow(clauseAnchor(contract.Name, clause.ID), clause.ID, clause.Level, string(clause.Verdict), clause.Text, clause.Source)
	}
	if contract.recordsChecks() {
		m.line("")
		m.header("Invariant", "Clauses", "Writes judged")
	}
	for _, invariant := range contract.Invariants {
		m.row(invariant.Name, invariant.clauseList(), fmt.Sprint(invariant.Writes))
	}
}

func (r *Report) markdownRun(m *markdown) {
	m.line("\n## Run\n")
	m.header("What", "Value")
	for _, fact := range r.facts() {
		m.row(fact.Name, fact.Value)
	}
	m.line("\nTo repeat it:\n")
	m.code(r.Run.Command)
}

func (r *Report) markdownCells(m *markdown) {
	table := func(results []Result) {
		m.header("Cell", "Outcome", "Clauses", "Seconds", "Note")
		for _, result := range results {
			m.targetRow(cellAnchor(result.ID), result.ID, string(result.Outcome), strings.Join(result.Clauses, ", "), fmt.Sprintf("%.2f", result.DurationSeconds),
				joinSome(firstLine(result.Message), result.notChecked()))
		}
	}
	var shown, unclaimed []Result
	for _, result := range r.Results {
		if r.unclaimed(result) {
			unclaimed = append(unclaimed, result)
		} else if !r.inOtherShard(result) {
			shown = append(shown, result)
		}
	}
	m.line("## Cells\n")
	table(shown)
	if len(unclaimed) > 0 {
		m.line("\n<details><summary>%s of provisional contracts that the subject does not declare</summary>\n", plural(len(unclaimed), "cell"))
		table(unclaimed)
		m.line("\n</details>")
	}
}

// markdown escapes every value that it is given, so that users' text stays text.
type markdown struct {
	strings.Builder
	// linked holds the anchors that a link needs and that have not been written yet.
	linked map[string]bool
}

var (
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@]")
	spaces    = regexp.MustCompile(`[\s\p{Z}]+`)
	backticks = regexp.MustCompile("`+")
)

func escape(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(withoutControls(text)), " "), `\$0`)
}

func (m *markdown) line(format string, values ...string) {
	escaped := make([]any, len(values))
	for i, value := range values {
		escaped[i] = escape(value)
	}
	fmt.Fprintf(&m.Builder, format+"\n", escaped...)
}

func (m *markdown) row(cells ...string) { m.line(strings.Repeat("| %s ", len(cells))+"|", cells...) }

func (m *markdown) item(parts reason) {
	item := "- "
	for _, part := range parts {
		text := markup.ReplaceAllString(spaces.ReplaceAllString(withoutControls(part.Text), " "), `\$0`)
		if part.Anchor != "" {
			text, m.linked[part.Anchor] = "["+text+"](#"+part.Anchor+")", true
		}
		item += text
	}
	fmt.Fprintln(&m.Builder, item)
}

// target is empty unless a link leads to the anchor, so that the source stays readable.
func (m *markdown) target(anchor string) string {
	if !m.linked[anchor] {
		return ""
	}
	delete(m.linked, anchor)
	return `<a id="` + anchor + `"></a>`
}

func (m *markdown) targetAbove(anchor string) {
	if target := m.target(anchor); target != "" {
		fmt.Fprintf(&m.Builder, "\n%s\n", target)
	}
}

func (m *markdown) targetRow(anchor string, cells ...string) {
	m.line(strings.Repeat("| %s ", len(cells))+strings.ReplaceAll(m.target(anchor), "%", "%%")+"|", cells...)
}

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
	fmt.Fprintf(&m.Builder, "%stext\n%s\n%s\n\n", fence, strings.TrimRight(Printable(text), "\n"), fence)
}
